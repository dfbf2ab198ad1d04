/* rules.c - which events the simulated kernel opens, and with what errno it refuses the others. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/model.h"

struct machine sim_machine;
struct rules sim_rules = {.intel_version = 5, .extended_type = 1, .ticks = 1000};

static FILE *open_part(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", getenv("SIM_MACHINE"), name);
    FILE *file = fopen(path, "re");
    if (!file) {
        perror(path);
        abort();
    }
    return file;
}

static int64_t read_sysctl(const char *name)
{
    char text[32] = "";
    FILE *file = open_part(name);
    const int64_t value = fgets(text, sizeof(text), file) ? strtoll(text, NULL, 0) : 0;
    fclose(file);
    return value;
}

static void take_rule(char *line)
{
    static size_t filtered, constraints;
    const struct {
        const char *name;
        int64_t *value;
    } numbers[] = {
        {"strict", &sim_rules.strict},
        {"general", &sim_rules.general},
        {"intel_version", &sim_rules.intel_version},
        {"extended_type", &sim_rules.extended_type},
        {"held", &sim_rules.held},
        {"ticks", &sim_rules.ticks},
    };
    char *rest = line;
    const char *name = strsep(&rest, " \n");
    const uint64_t first = rest ? strtoull(rest, &rest, 0) : 0;
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
        if (strcmp(name, numbers[i].name) == 0) {
            *numbers[i].value = (int64_t)first;
            return;
        }
    }
    if (strcmp(name, "filtered") == 0 && filtered < MOST_LISTED) {
        sim_rules.filtered[filtered++] = first;
    } else if (strcmp(name, "constraint") == 0 && rest && constraints < MOST_LISTED) {
        sim_rules.constraints[constraints++] = (struct constraint){first, strtoull(rest, NULL, 0)};
    } else if (*name) {
        fprintf(stderr, "the simulated kernel has no rule '%s'\n", name);
        abort();
    }
}

void sim_load(void)
{
    if (sim_machine.enabled_ns)
        return;
    FILE *file = open_part("counts");
    if (!fread(&sim_machine, 1, sizeof(sim_machine), file))
        abort();
    fclose(file);
    file = open_part("rules");
    for (char line[80]; fgets(line, sizeof(line), file);)
        take_rule(line);
    fclose(file);
    sim_rules.paranoid = read_sysctl("proc/sys/kernel/perf_event_paranoid");
    sim_rules.watchdog = read_sysctl("proc/sys/kernel/nmi_watchdog");
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* A generic or raw event that names no PMU goes to the first core PMU. */
static const struct pmu *find_pmu(const struct perf_event_attr *attr)
{
    const uint64_t type = is_generic(attr) ? attr->config >> 32 : attr->type;
    if (is_generic(attr) && type && !sim_rules.extended_type)
        return NULL;
    for (const struct pmu *pmu = sim_machine.pmus; pmu->type; pmu++)
        if (pmu->type == type)
            return pmu;
    for (const struct pmu *pmu = sim_machine.pmus; pmu->type; pmu++)
        if (is_core(pmu) && (!type || (type == PERF_TYPE_RAW && sim_rules.strict)))
            return pmu;
    return NULL;
}

static bool is_filtered(const struct perf_event_attr *attr)
{
    for (size_t i = 0; i < MOST_LISTED && sim_rules.filtered[i]; i++)
        if (sim_rules.filtered[i] == attr->config && !is_generic(attr))
            return true;
    return false;
}

static bool find_event(const struct perf_event_attr *attr, const struct pmu *pmu,
                       struct event *found)
{
    const uint64_t type = is_generic(attr) ? attr->type : pmu->type;
    *found = (struct event){.task_permille = pmu->cpus ? 1000 : 0, .cpu_permille = 1000};
    if (!pmu->cpus || (is_core(pmu) && is_filtered(attr)))
        return true;
    for (const struct event *event = sim_machine.events; event->cpu_permille; event++) {
        if (event->type == type && event->config == attr->config &&
            event->config1 == attr->config1) {
            *found = *event;
            return true;
        }
    }
    /* No driver checks a raw code. */
    if (!getenv("SIM_ANY_EVENT"))
        return sim_rules.strict && is_core(pmu) && !is_generic(attr);
    found->task = 1000000 + attr->config % 9973 * 1000;
    for (int cpu = 0; cpu < CPU_PATTERN; cpu++)
        found->cpu[cpu] = found->task;
    return true;
}

static bool is_pseudo_event(const struct counter *counter)
{
    return counter->pmu->kind == PMU_INTEL_CORE && counter->config >= FIRST_PSEUDO &&
           counter->config <= LAST_PSEUDO && !(counter->config & 0xff);
}

static int check_intel(const struct perf_event_attr *attr, const struct counter *counter,
                       int leader)
{
    if (is_generic(attr))
        return 0;
    if (attr->config & ANY_THREAD && sim_rules.intel_version < 3)
        return -EINVAL;
    if (attr->config & ANY_THREAD && sim_rules.paranoid > 0)
        return -EACCES;
    if ((attr->config == SLOTS || is_pseudo_event(counter)) && sim_rules.intel_version < 5)
        return -EINVAL;
    if (!is_pseudo_event(counter))
        return 0;
    for (int fd = leader; fd > 0; fd = sim_counters[fd].next_member)
        if (sim_counters[fd].config == counter->config)
            return -EINVAL;
    return leader >= 0 && sim_counters[leader].config == SLOTS ? 0 : -EINVAL;
}

static int check_driver(const struct perf_event_attr *attr, const struct counter *counter,
                        int leader)
{
    const bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
                          attr->exclude_idle || attr->exclude_guest || attr->exclude_host;
    switch (counter->pmu->kind) {
    case PMU_INTEL_CORE:
        return check_intel(attr, counter, leader);
    case PMU_ARM_CORE:
        return attr->exclude_idle ? -EOPNOTSUPP : 0;
    case PMU_APPLE_CORE:
        return attr->exclude_guest ? 0 : -EOPNOTSUPP;
    case PMU_AMD_CORE:
        return 0;
    default:
        if (counter->pmu->kind == PMU_UNCORE && counter->cpu < 0)
            return -EINVAL;
        return sim_rules.strict && excludes && attr->type >= PERF_TYPE_MAX ? -EINVAL : 0;
    }
}

/* The simulated user has no capability, whatever the user id. */
static bool is_allowed(const struct perf_event_attr *attr, int cpu)
{
    return sim_rules.paranoid <= (cpu >= 0 ? 0 : (attr->exclude_kernel ? 2 : 1));
}

static uint64_t visible_part(const struct perf_event_attr *attr, uint64_t count)
{
    return (attr->exclude_kernel ? 0 : count / 8) + (attr->exclude_user ? 0 : count - count / 8);
}

int sim_admit(const struct perf_event_attr *attr, int leader, struct counter *counter)
{
    struct event event;
    const int cpu = counter->cpu;
    if (!is_allowed(attr, cpu))
        return -EACCES;
    const struct pmu *pmu = counter->pmu = find_pmu(attr);
    if (!pmu || !find_event(attr, pmu, &event) ||
        (cpu >= 0 && !(pmu->cpus >> cpu % CPU_PATTERN & 1)))
        return -ENOENT;
    counter->is_dormant = attr->disabled && !attr->enable_on_exec;
    counter->config = attr->config;
    counter->read_format = attr->read_format;
    counter->count = visible_part(attr, cpu < 0 ? event.task : event.cpu[cpu % CPU_PATTERN]);
    counter->permille = cpu < 0 ? event.task_permille : event.cpu_permille;
    counter->choices = is_pseudo_event(counter) ? 0 : sim_choices(pmu, attr);
    const int refusal = check_driver(attr, counter, leader);
    if (refusal)
        return refusal;
    return sim_validates(counter, leader) ? 0 : -EINVAL;
}
