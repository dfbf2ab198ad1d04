#include "stat/target/machine.h"

#include <sys/utsname.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define CPUS "%s/devices/system/cpu"
#define NODES "%s/devices/system/node"

static const struct cpu_topology unknown_cpu = {-1, -1, -1, -1, -1, {-1, -1, -1, -1}};

int machine_read_online(cpu_list *online, struct error *err)
{
    AUTO_FREE char *directory = xasprintf(CPUS, sysfs_root());
    if (!cpu_list_read(online, directory, "online"))
        return error_set(err, ENOENT, "cannot read the list of CPUs in %s/online", directory);
    return 0;
}

int machine_load_cpus(struct machine *machine, struct error *err)
{
    if (machine->is_recorded || machine->online.length)
        return 0;
    return machine_read_online(&machine->online, err);
}

/* A level that the kernel lacks, or gives as -1, has the one member 0. */
static int32_t read_id(int32_t cpu, const char *name)
{
    const int64_t id = file_read_number(0, CPUS "/cpu%d/topology/%s", sysfs_root(), cpu, name);
    return id < 0 ? 0 : (int32_t)id;
}

static void read_caches(int32_t cpu, struct cpu_topology *topology)
{
    for (int index = 0;; index++) {
        AUTO_FREE char *directory =
            xasprintf(CPUS "/cpu%d/cache/index%d", sysfs_root(), cpu, index);
        AUTO(cpu_list_free) cpu_list sharers = {0};
        const int64_t level = file_read_number(0, "%s/level", directory);
        if (level < 1)
            return;
        if (level <= CACHE_LEVELS && topology->cache[level - 1] < 0 &&
            cpu_list_read(&sharers, directory, "shared_cpu_list"))
            topology->cache[level - 1] = sharers.items[0];
    }
}

static void read_nodes(struct machine *machine)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, NODES, sysfs_root());
    VEC_EACH (name, &names) {
        AUTO_FREE char *directory = xasprintf(NODES "/%s", sysfs_root(), *name);
        AUTO(cpu_list_free) cpu_list cpus = {0};
        uint64_t node = 0;
        if (!text_starts_with(*name, "node") || !number_parse_u64(*name + 4, 10, &node) ||
            !cpu_list_read(&cpus, directory, "cpulist"))
            continue;
        VEC_EACH (cpu, &cpus)
            if ((size_t)*cpu < machine->topology.length)
                machine->topology.items[*cpu].node = (int32_t)node;
    }
}

int machine_load_topology(struct machine *machine, struct error *err)
{
    if (machine->is_recorded || machine->topology.length)
        return 0;
    TRY(machine_load_cpus(machine, err));
    VEC_EACH (cpu, &machine->online) {
        while (machine->topology.length <= (size_t)*cpu)
            *VEC_PUSH(&machine->topology) = unknown_cpu;
        struct cpu_topology *topology = &machine->topology.items[*cpu];
        topology->socket = read_id(*cpu, "physical_package_id");
        topology->die = read_id(*cpu, "die_id");
        topology->cluster = read_id(*cpu, "cluster_id");
        topology->core = read_id(*cpu, "core_id");
        topology->node = 0;
        read_caches(*cpu, topology);
    }
    read_nodes(machine);
    return 0;
}

void machine_load_identity(struct machine *machine)
{
    struct utsname names;
    struct error ignored;
    if (machine->is_recorded || machine->hostname || uname(&names) < 0)
        return;
    machine->hostname = xstrdup(names.nodename);
    machine->kernel = xstrdup(names.release);
    machine->architecture = xstrdup(names.machine);
    /* All of /proc/cpuinfo is slow to make on a large machine; the first CPU's part will do. */
    AUTO_BUFFER struct buffer start = {0};
    file_read_all("/proc/cpuinfo", 4096, &start);
    machine->cpu_model = file_find_field(buffer_text(&start), "model name");
    machine_load_cpus(machine, &ignored);
}

struct cpu_topology machine_cpu(const struct machine *machine, int32_t cpu)
{
    const bool known = cpu >= 0 && (size_t)cpu < machine->topology.length;
    return known ? machine->topology.items[cpu] : unknown_cpu;
}

bool machine_cpus_share(const struct machine *machine, enum cpu_level level, int32_t a, int32_t b)
{
    const struct cpu_topology first = machine_cpu(machine, a), second = machine_cpu(machine, b);
    if (level == LEVEL_NODE)
        return first.node == second.node;
    return first.socket == second.socket && (level < LEVEL_DIE || first.die == second.die) &&
           (level < LEVEL_CORE || (first.cluster == second.cluster && first.core == second.core)) &&
           (level < LEVEL_CPU || a == b);
}

int32_t machine_last_cache_level(const struct machine *machine)
{
    for (int32_t level = CACHE_LEVELS; level > 0; level--)
        VEC_EACH (cpu, &machine->topology)
            if (cpu->cache[level - 1] >= 0)
                return level;
    return 0;
}

void machine_free(struct machine *machine)
{
    free(machine->hostname);
    free(machine->kernel);
    free(machine->architecture);
    free(machine->cpu_model);
    cpu_list_free(&machine->online);
    VEC_FREE(&machine->topology);
}
