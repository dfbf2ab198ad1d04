/* model.h - the simulated machine and its open counters. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum { CPU_PATTERN = 8, MOST_PMUS = 64, MOST_EVENTS = 1024, MOST_FDS = 65536, MOST_MEMBERS = 64 };
enum { MOST_LISTED = 32 };
enum { SLOTS = 0x400, FIRST_PSEUDO = 0x8000, LAST_PSEUDO = 0x8700, ANY_THREAD = 1 << 21 };
enum pmu_kind { PMU_OTHER, PMU_UNCORE, PMU_AMD_CORE, PMU_INTEL_CORE, PMU_ARM_CORE, PMU_APPLE_CORE };

/* machine.py writes these three, so all their members have one width. */
struct pmu {
    uint64_t type, kind, counters;
    uint64_t cpus; /* a bit for each CPU of the pattern, which larger machines repeat */
};

struct event {
    uint64_t type, config, config1;
    uint64_t task_permille, cpu_permille;
    uint64_t task, cpu[CPU_PATTERN];
};

struct machine {
    uint64_t enabled_ns, elapsed_ns, user_ns, system_ns;
    struct pmu pmus[MOST_PMUS];
    struct event events[MOST_EVENTS];
};

/* The machine's `rules` file, which README.md describes, and its sysctls. */
struct rules {
    int64_t strict, general, intel_version, extended_type, held, ticks;
    int64_t paranoid, watchdog;
    uint64_t filtered[MOST_LISTED];
    struct constraint {
        uint64_t config, counters;
    } constraints[MOST_LISTED];
};

struct counter {
    bool is_open, leads;
    bool is_dormant; /* disabled, and no exec would enable it */
    int pid, cpu;
    int next_member; /* a descriptor, or 0 */
    const struct pmu *pmu;
    uint64_t
        choices; /* a bit for each of the PMU's counters that could take it; 0 if it needs none */
    uint64_t config, read_format, count, permille, reads;
};

extern struct machine sim_machine;
extern struct rules sim_rules;
extern struct counter sim_counters[MOST_FDS];
extern int sim_highest_fd;

static inline bool is_core(const struct pmu *pmu)
{
    return pmu->kind >= PMU_AMD_CORE;
}

/* rules.c */
void sim_load(void);
/* Fill in a counter from the machine. Returns 0, or the negative errno of the kernel's refusal. */
int sim_admit(const struct perf_event_attr *attr, int leader, struct counter *counter);

/* schedule.c */
uint64_t sim_choices(const struct pmu *pmu, const struct perf_event_attr *attr);
/* Whether the kernel's check on an empty PMU lets the counter join the group. */
bool sim_validates(const struct counter *counter, int leader);
/* The part of the time, in thousandths, for which a group gets the counters that it needs. */
uint64_t sim_turns_permille(int leader);
