/* builtin.c - which of cstat's own tables, in pmu-events/tables/, suit this machine.
 * Intel's are chosen by the kernel's events, so that models to come get theirs too. */
#include "metrics/set.h"
#include "pmu-events/catalog.h"
#include "util/file.h"
#include "util/text.h"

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
    {"", "", "AuthenticAMD-23-([12][0-9A-F]|[0-9A-F])", {"amd/zen1"}},
    {"", "", "HygonGenuine-24-[[:xdigit:]]+", {"amd/zen1"}},
    {"", "", "AuthenticAMD-23-[[:xdigit:]]+", {"amd/zen2"}},
    {"", "", "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]])", {"amd/zen2"}},
    {"", "", "AuthenticAMD-25-[[:xdigit:]]+", {"amd/zen4", "amd/pipeline"}},
    {"", "", "AuthenticAMD-26-[[:xdigit:]]+", {"amd/zen5", "amd/pipeline"}},
    {"", "", "0x410fd400", {"arm/v1", "arm/slots"}},
    {"", "", "0x410fd490", {"arm/slots"}},
    {"", "", "0x410fd4f0", {"arm/slots"}},
    {"", "", "0x410fd0c0", {"arm/stalls"}},
    /* An Arm core that lacks an event counts it as 0, so the kernel must vouch for it. */
    {"stall_frontend", "event=0x0023", "", {"arm/stalls"}},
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

/* An event that counts for both threads of a core needs the right to count whole CPUs. */
static bool may_count_siblings(void)
{
    return geteuid() == 0 || file_read_number(2, "/proc/sys/kernel/perf_event_paranoid") <= 0;
}

static void choose_for_core(struct metric_set *set, const struct pmu *core, const char *pmu)
{
    AUTO_FREE char *cpuid = cpuid_read(core->cpus.length ? core->cpus.items[0] : 0);
    for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
        if (!fits(rule, core, cpuid))
            continue;
        if (text_equal(rule->tables[1], "intel/four-wide") && !may_count_siblings())
            choose(set, "intel/own-thread", pmu);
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
