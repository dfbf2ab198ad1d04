/* builtin.c - which of cstat's own tables, in pmu-events/tables/, suit this machine.
 * Intel's are chosen by the kernel's events, so that models to come get theirs too. */
#include "metrics/set.h"
#include "pmu-events/catalog.h"
#include "stat/perf/access.h"
#include "util/file.h"
#include "util/text.h"

#define GOLDEN_COVE_SERVERS "GenuineIntel-6-(8F|CF|AD|AE)"
#define ANY_THREAD_CYCLES 0x20003c

/* The first rule that fits a core PMU gives its tables. */
static const struct rule {
    char event[28];    /* in sysfs; or empty */
    char encoding[24]; /* how that event starts */
    char cpuid[64];    /* as in mapfile.csv; or empty */
    char tables[3][24];
} rules[] = {
    {"topdown-heavy-ops",
     "",
     "GenuineIntel-6-(BD|C5|C6)",
     {"intel/lioncove", "intel/goldencove", "intel/slots"}},
    {"topdown-heavy-ops", "", "", {"intel/goldencove", "intel/slots"}},
    {"topdown-retiring", "event=0x00,umask=0x80", "", {"intel/icelake", "intel/slots"}},
    {"topdown-fe-bound",
     "",
     "GenuineIntel-6-(97|9A|B7|BA|BE|BF)",
     {"intel/gracemont", "intel/atom"}},
    {"topdown-retiring", "event=0x72", "", {"intel/crestmont", "intel/atom"}},
    {"topdown-fe-bound", "", "", {"intel/atom"}},
    {"topdown-recovery-bubbles", "event=0xd,umask=0x1", "", {"intel/skylake", "intel/four-wide"}},
    {"topdown-recovery-bubbles",
     "event=0xd,umask=0x3",
     "",
     {"intel/sandybridge", "intel/four-wide"}},
    /* A guest's sysfs has no topdown events, from Linux 6.11 on. */
    {"", "", GOLDEN_COVE_SERVERS, {"intel/goldencove", "intel/slots"}},
    {"", "", "GenuineIntel-6-(6A|6C|7D|7E|8C|8D|A7)", {"intel/icelake", "intel/slots"}},
    {"", "", "GenuineIntel-6-(4E|5E|55|8E|9E|A5|A6)", {"intel/skylake", "intel/four-wide"}},
    {"", "", "AuthenticAMD-23-([12][0-9A-F]|[0-9A-F])", {"amd/zen1"}},
    {"", "", "HygonGenuine-24-[[:xdigit:]]+", {"amd/zen1"}},
    {"", "", "AuthenticAMD-23-[[:xdigit:]]+", {"amd/zen2"}},
    {"", "", "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]])", {"amd/zen2"}},
    {"", "", "AuthenticAMD-25-[[:xdigit:]]+", {"amd/zen4", "amd/pipeline"}},
    {"", "", "AuthenticAMD-26-[[:xdigit:]]+", {"amd/zen5", "amd/pipeline"}},
    /* An Arm core that lacks an event counts it as 0, and small cloud instances lack many. So what
     * the kernel vouches for comes first. */
    {"stall_slot", "", "0x410fd400", {"arm/v1", "arm/slots"}},
    {"stall_slot", "", "0x410fd490", {"arm/slots"}},
    {"stall_slot", "", "0x410fd4f0", {"arm/slots"}},
    {"stall_slot", "", "0x410fd840", {"arm/flush", "arm/slots"}},
    {"stall_slot", "", "0x410fd8e0", {"arm/flush", "arm/slots"}},
    {"stall_frontend", "event=0x0023", "", {"arm/stalls"}},
    {"", "", "0x410fd400", {"arm/v1", "arm/slots"}},
    {"", "", "0x410fd490", {"arm/slots"}},
    {"", "", "0x410fd4f0", {"arm/slots"}},
    {"", "", "0x410fd0c0", {"arm/stalls"}},
};

static void choose(struct metric_set *set, const char *name, const char *pmu)
{
    *VEC_PUSH(&set->tables) = (struct table_choice){name, pmu};
}

static bool fits(const struct rule *rule, const struct pmu *core, const char *cpuid)
{
    if (*rule->cpuid && !cpuid_matches(rule->cpuid, cpuid))
        return false;
    AUTO_FREE char *encoding =
        *rule->event ? file_read_text("%s/events/%s", core->directory, rule->event) : xstrdup("");
    return encoding && text_starts_with(encoding, rule->encoding);
}

static bool has_table(const struct rule *rule, const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(rule->tables); i++)
        if (text_equal(rule->tables[i], name))
            return true;
    return false;
}

/* KVM's guests have neither AnyThread nor `slots`, whatever their sysfs says. AnyThread also takes
 * the right to count whole CPUs. */
static void choose_stand_ins(struct metric_set *set, const struct rule *rule,
                             const struct pmu *core, const char *cpuid, const char *pmu)
{
    if (has_table(rule, "intel/four-wide") && perf_try_event(core->type, ANY_THREAD_CYCLES) &&
        !perf_try_access(ACCESS_USER_SPACE))
        choose(set, "intel/own-thread", pmu);
    if (!has_table(rule, "intel/slots"))
        return;
    const int refusal = pmu_has_slots(core) ? perf_try_event(core->type, SLOTS_CONFIG) : ENOENT;
    if (!refusal || perf_is_denial(refusal))
        return;
    choose(set, "intel/no-slots", pmu);
    if (cpuid_matches(GOLDEN_COVE_SERVERS, cpuid))
        choose(set, "intel/no-slots-goldencove", pmu);
}

static void choose_for_core(struct metric_set *set, const struct pmu *core, const char *pmu)
{
    AUTO_FREE char *cpuid = cpuid_read(core->cpus.length ? core->cpus.items[0] : 0);
    for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
        if (!fits(rule, core, cpuid))
            continue;
        choose_stand_ins(set, rule, core, cpuid, pmu);
        for (size_t i = 0; i < ARRAY_SIZE(rule->tables) && *rule->tables[i]; i++)
            choose(set, rule->tables[i], pmu);
        return;
    }
}

void builtin_choose_tables(struct metric_set *set)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    if (set->tables.length)
        return;
    if (!set_is_replayed(set))
        pmu_find_cores(&set->config->catalog.pmus, &cores);
    VEC_EACH (core, &cores)
        choose_for_core(set, *core, cores.length > 1 ? (*core)->name : NULL);
    choose(set, "generic", NULL);
    choose(set, "system", NULL);
    choose(set, "groups", NULL);
}
