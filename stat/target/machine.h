/* machine.h - the machine that is measured: read from sysfs on first need, or from a recording. */
#pragma once

#include "util/cpu_list.h"

#define CACHE_LEVELS 4

/* Ids are the kernel's, so a core's is unique within its cluster only. A cache's is its lowest CPU.
 */
struct cpu_topology {
    int32_t socket, die, cluster, core, node;
    int32_t cache[CACHE_LEVELS]; /* from L1; -1 if absent */
};

struct machine {
    bool is_recorded; /* so nothing may be read from the machine at hand */

    /* NULL while unknown. */
    char *hostname, *kernel, *architecture, *cpu_model;

    cpu_list online;
    VEC(struct cpu_topology) topology; /* by CPU number; empty while unknown */
};

/* Each does nothing the second time, or for a recorded machine. */
int machine_load_cpus(struct machine *machine, struct error *err);
int machine_load_topology(struct machine *machine, struct error *err);
void machine_load_identity(struct machine *machine);

/* The CPUs that are online at this moment. */
int machine_read_online(cpu_list *online, struct error *err);

/* Every id is -1 for a CPU that the description lacks. */
struct cpu_topology machine_cpu(const struct machine *machine, int32_t cpu);
enum cpu_level { LEVEL_SOCKET, LEVEL_DIE, LEVEL_CORE, LEVEL_CPU, LEVEL_NODE };
/* Whether two CPUs lie in one socket, one die and so on. */
bool machine_cpus_share(const struct machine *machine, enum cpu_level level, int32_t a, int32_t b);
/* 0 if no cache is known. */
int32_t machine_last_cache_level(const struct machine *machine);

void machine_free(struct machine *machine);
