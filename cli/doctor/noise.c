/* noise.c - what will make measurements on this machine vary. */
#include "cli/doctor/findings.h"
#include "stat/perf/fit.h"
#include "util/file.h"
#include "util/text.h"

#define CPUS "%s/devices/system/cpu"

static struct finding look_at_governor(struct perf_stat_config *config)
{
    const cpu_list *online = &config->machine.online;
    bool is_known = false;
    VEC_EACH (cpu, online) {
        AUTO_FREE char *governor =
            file_read_text(CPUS "/cpu%d/cpufreq/scaling_governor", sysfs_root(), *cpu);
        if (governor && !text_equal(governor, "performance"))
            return finding_new(FINDING_NOISY, "cpupower frequency-set -g performance",
                               "the governor of CPU %d is %s, so its speed follows the load", *cpu,
                               governor);
        is_known |= governor != NULL;
    }
    return is_known ? finding_new(FINDING_OK, NULL, "performance on every CPU")
                    : finding_new(FINDING_UNKNOWN, NULL, "the kernel does not set the frequency");
}

static struct finding look_at_turbo(struct perf_stat_config *config)
{
    static const struct {
        const char *file;
        int64_t off;
    } switches[] = {{"intel_pstate/no_turbo", 1}, {"cpufreq/boost", 0}};
    for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
        const int64_t value = file_read_number(-1, CPUS "/%s", sysfs_root(), switches[i].file);
        AUTO_FREE char *fix = xasprintf("echo %d > " CPUS "/%s", (int)switches[i].off, sysfs_root(),
                                        switches[i].file);
        if (value == switches[i].off)
            return finding_new(FINDING_OK, NULL, "off");
        if (value >= 0)
            return finding_new(FINDING_NOISY, fix, "on, so the speed follows heat and load");
    }
    return finding_new(FINDING_UNKNOWN, NULL, "the kernel has no switch for it");
}

static struct finding look_at_smt(struct perf_stat_config *config)
{
    const int64_t active = file_read_number(-1, CPUS "/smt/active", sysfs_root());
    if (active < 0)
        return finding_new(FINDING_UNKNOWN, NULL, "the kernel does not say");
    return active ? finding_new(FINDING_NOISY, "keep the sibling CPU idle, or boot with nosmt",
                                "on, so a core's two threads slow each other")
                  : finding_new(FINDING_OK, NULL, "off");
}

static struct finding look_at_load(struct perf_stat_config *config)
{
    const double busy_share = 0.25;
    const size_t cpus = config->machine.online.length;
    double load = 0;
    if (!cpus || getloadavg(&load, 1) < 1)
        return finding_new(FINDING_UNKNOWN, NULL, "the kernel does not say");
    const bool is_busy = load > busy_share * (double)cpus;
    return finding_new(is_busy ? FINDING_NOISY : FINDING_OK,
                       is_busy ? "stop other work, or use cstat compare, which interleaves" : NULL,
                       "%.2f over the last minute, on %zu CPUs", load, cpus);
}

static struct finding look_at_watchdog(struct perf_stat_config *config)
{
    if (perf_watchdog_is_on())
        return finding_new(FINDING_NOISY, "sysctl kernel.nmi_watchdog=0",
                           "on; it holds a hardware counter, so events take turns sooner");
    return finding_new(FINDING_OK, NULL, "off");
}

const struct check noise_checks[] = {
    {"governor", look_at_governor}, {"turbo", look_at_turbo},           {"smt", look_at_smt},
    {"load", look_at_load},         {"nmi-watchdog", look_at_watchdog}, {0},
};
