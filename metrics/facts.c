/* facts.c - what expressions ask about the machine. Answers are kept, and saved in recordings. */
#include <math.h>
#include <strings.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "metrics/set.h"
#include "pmu-events/catalog.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define CPUS "%s/devices/system/cpu"

static double count_units(struct metric_set *set, enum cpu_level level)
{
    struct machine *machine = &set->config->machine;
    if (machine_load_topology(machine, &(struct error){0}) < 0 || !machine->topology.length)
        return NAN;
    size_t units = 0;
    VEC_EACH (cpu, &machine->online) {
        const int32_t *first = machine->online.items;
        while (!machine_cpus_share(machine, level, *first, *cpu))
            first++;
        units += first == cpu;
    }
    return units ? (double)units : NAN;
}

bool facts_smt_is_on(void)
{
    return file_read_number(0, CPUS "/smt/active", sysfs_root()) > 0;
}

static double smt_on(struct metric_set *set)
{
    return facts_smt_is_on();
}

/* As in perf, -C without -a never counts as whole cores. */
static double core_wide(struct metric_set *set)
{
    const struct target_request *target = &set->target;
    struct machine *machine = &set->config->machine;
    AUTO(cpu_list_free) cpu_list chosen = {0};
    struct error ignored;
    if (target->pids || target->tids || set->config->options.rows_by)
        return 0;
    if (!target->cpus)
        return target_request_is_system_wide(target);
    if (!target->all_cpus || cpu_list_parse(target->cpus, &chosen, &ignored) < 0 ||
        machine_load_topology(machine, &ignored) < 0)
        return 0;
    VEC_EACH (cpu, &chosen)
        VEC_EACH (other, &machine->online)
            if (machine_cpus_share(machine, LEVEL_CORE, *cpu, *other) &&
                !cpu_list_has(&chosen, *other))
                return 0;
    return 1;
}

static double present_cpus(struct metric_set *set)
{
    AUTO(cpu_list_free) cpu_list present = {0};
    AUTO_FREE char *directory = xasprintf(CPUS, sysfs_root());
    return cpu_list_read(&present, directory, "present") ? present.items[present.length - 1] + 1.0
                                                         : NAN;
}

/* KVM hides the register that tells the width, so a guest must go by the model. */
static const struct {
    char cpuid[12];
    uint8_t slots;
} arm_widths[] = {
    {"0x410fd400", 8},  /* Neoverse V1 */
    {"0x410fd4f0", 8},  /* V2 */
    {"0x410fd840", 10}, /* V3 */
    {"0x410fd490", 5},  /* N2 */
    {"0x410fd8e0", 5},  /* N3 */
};

static double slots_per_cycle(struct metric_set *set)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    pmu_find_cores(&set->config->catalog.pmus, &cores);
    AUTO_FREE char *text =
        cores.length ? file_read_text("%s/caps/slots", cores.items[0]->directory) : NULL;
    uint64_t slots = 0;
    if (text && number_parse_u64(text, 0, &slots) && slots)
        return (double)slots;
    for (size_t i = 0; i < ARRAY_SIZE(arm_widths); i++)
        if (cpuid_matches(arm_widths[i].cpuid, facts_cpuid(set)))
            return arm_widths[i].slots;
    return NAN;
}

static double has_pmem(struct metric_set *set)
{
    return file_exists("%s/firmware/acpi/tables/NFIT", sysfs_root());
}

static double tsc_frequency(struct metric_set *set)
{
    if (!text_starts_with(facts_cpuid(set), "GenuineIntel"))
        return 0;
#if defined(__x86_64__)
    unsigned denominator = 0, numerator = 0, crystal_hz = 0, unused = 0;
    if (__get_cpuid(0x15, &denominator, &numerator, &crystal_hz, &unused) && denominator &&
        numerator && crystal_hz)
        return (double)crystal_hz * numerator / denominator;
#endif
    machine_load_identity(&set->config->machine);
    const char *model = set->config->machine.cpu_model, *at = model ? strchr(model, '@') : NULL;
    return at && strstr(at, "GHz") ? strtod(at + 1, NULL) * 1e9 : NAN;
}

static double knows_tsc_frequency(struct metric_set *set)
{
    return tsc_frequency(set) > 0;
}

/* Those without `read` count a level of the topology, which every recording has. */
static const struct literal {
    char name[20];
    enum cpu_level level;
    double (*read)(struct metric_set *set);
} literals[] = {
    {"#num_packages", LEVEL_SOCKET},
    {"#num_dies", LEVEL_DIE},
    {"#num_cores", LEVEL_CORE},
    {"#num_cpus_online", LEVEL_CPU},
    {"#num_cpus", .read = present_cpus},
    {"#smt_on", .read = smt_on},
    {"#core_wide", .read = core_wide},
    {"#slots", .read = slots_per_cycle},
    {"#has_pmem", .read = has_pmem},
    {"#system_tsc_freq", .read = tsc_frequency},
    {"#knows_tsc_freq", .read = knows_tsc_frequency},
};

const char *facts_cpuid(struct metric_set *set)
{
    if (!set->cpuid && !set_is_replayed(set))
        set->cpuid = cpuid_read(0);
    return set->cpuid;
}

static int refuse_unrecorded(const char *question, struct error *err)
{
    return error_set(err, ENOENT, "the recording does not tell %s", question);
}

static int read_literal(struct metric_set *set, const char *name, double *answer, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct literal *literal = literals; literal < literals + ARRAY_SIZE(literals);
         literal++) {
        suggestion_offer(&suggestion, literal->name);
        if (strcasecmp(literal->name, name) != 0)
            continue;
        if (literal->read && set_is_replayed(set))
            return refuse_unrecorded(name, err);
        *answer = literal->read ? literal->read(set) : count_units(set, literal->level);
        return 0;
    }
    error_format(err, EINVAL, false, "unknown literal '%s'", name);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -EINVAL;
}

static int find_out(struct metric_set *set, const struct expr_step *step, const char *pmu,
                    double *answer, struct error *err)
{
    if (step->op == EXPR_LITERAL)
        return read_literal(set, step->name, answer, err);
    if (step->op == EXPR_CPUID) {
        if (!facts_cpuid(set))
            return refuse_unrecorded("the model of the CPU", err);
        *answer = cpuid_matches(step->name, facts_cpuid(set));
        return 0;
    }
    const int sources = trial_count_sources(set, step->name, pmu, err);
    *answer = step->op == EXPR_HAS_EVENT ? sources > 0 : sources;
    return step->op == EXPR_HAS_EVENT && sources == -ENOENT ? 0 : sources;
}

static char *phrase_question(const struct expr_step *step, const char *pmu)
{
    if (step->op == EXPR_LITERAL)
        return xstrdup(step->name);
    const char *function = step->op == EXPR_HAS_EVENT ? "has_event" : "source_count";
    return xasprintf("%s(%s)%s%s", step->op == EXPR_CPUID ? "strcmp_cpuid_str" : function,
                     step->name, pmu ? " on " : "", pmu ? pmu : "");
}

int facts_answer(struct metric_set *set, const struct expr_step *step, const char *pmu,
                 double *answer, struct error *err)
{
    /* Not kept, since a report may have other rows than the run had. */
    if (step->op == EXPR_LITERAL && strcasecmp(step->name, "#row_packages") == 0) {
        const bool is_split =
            set->config->options.aggregation != AGGR_GLOBAL && !set->config->options.rows_by;
        *answer = 1;
        return is_split ? 0 : read_literal(set, "#num_packages", answer, err);
    }
    AUTO_FREE char *question = phrase_question(step, pmu);
    VEC_EACH (fact, &set->facts) {
        if (strcasecmp(fact->question, question) == 0) {
            *answer = fact->answer;
            return 0;
        }
    }
    TRY(find_out(set, step, pmu, answer, err));
    *VEC_PUSH(&set->facts) = (struct fact){xstrdup(question), *answer};
    return 0;
}

void facts_learn_literals(struct metric_set *set)
{
    for (size_t i = 0; i < ARRAY_SIZE(literals); i++) {
        const struct expr_step step = {.op = EXPR_LITERAL, .name = (char *)literals[i].name};
        facts_answer(set, &step, NULL, &(double){0}, &(struct error){0});
    }
}
