#include "stat/usage.h"

#include <sys/param.h>

#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

static uint64_t field_number(const char *text, const char *key, uint64_t unit)
{
    AUTO_FREE char *field = file_find_field(text, key);
    return field ? strtoull(field, NULL, 10) * unit : PROC_UNKNOWN;
}

static struct usage read_cpu(const char *stat, int32_t cpu)
{
    AUTO_FREE char *key = xasprintf("cpu%d ", cpu);
    AUTO_FREE char *line = file_find_field(stat, key);
    if (!line)
        return (struct usage){.user_ns = PROC_UNKNOWN, .system_ns = PROC_UNKNOWN};
    char *at = line;
    const uint64_t user = strtoull(at, &at, 10), nice = strtoull(at, &at, 10);
    return (struct usage){.user_ns = proc_ticks_to_ns(user + nice),
                          .system_ns = proc_ticks_to_ns(strtoull(at, &at, 10))};
}

/* A process also has the usage of the children that it waited for. */
static struct usage read_task(pid_t id, bool is_thread)
{
    AUTO_FREE char *directory =
        is_thread ? xasprintf("/proc/%d/task/%d", id, id) : xasprintf("/proc/%d", id);
    uint64_t stat[PROC_STAT_FIELDS];
    const bool has_stat = proc_read_stat(id, is_thread, stat);
    AUTO_FREE char *status = file_read_text("%s/status", directory);
    AUTO_FREE char *io = file_read_text("%s/io", directory);
#define WITH_CHILDREN(field) (stat[PROC_##field] + (is_thread ? 0 : stat[PROC_CHILD_##field]))
    return (struct usage){
        .user_ns = has_stat ? proc_ticks_to_ns(WITH_CHILDREN(USER_TIME)) : PROC_UNKNOWN,
        .system_ns = has_stat ? proc_ticks_to_ns(WITH_CHILDREN(SYSTEM_TIME)) : PROC_UNKNOWN,
        .max_rss_bytes = field_number(status, "VmHWM:", 1024),
        .minor_faults = has_stat ? WITH_CHILDREN(MINOR_FAULTS) : PROC_UNKNOWN,
        .major_faults = has_stat ? WITH_CHILDREN(MAJOR_FAULTS) : PROC_UNKNOWN,
        .read_bytes = field_number(io, "read_bytes:", 1),
        .write_bytes = field_number(io, "write_bytes:", 1),
    };
}

void proc_usage_update(struct proc_usage *usage, const struct target *target)
{
    const bool of_cpus = target->kind == TARGET_CPUS;
    AUTO_FREE char *stat = of_cpus ? file_read_text("/proc/stat") : NULL;
    VEC_RESIZE(&usage->samples, of_cpus ? target->cpus.length : target->ids.length);
    for (size_t i = 0; i < usage->samples.length; i++) {
        struct proc_sample *sample = &usage->samples.items[i];
        sample->id = of_cpus ? target->cpus.items[i] : target->ids.items[i];
        sample->before = sample->now;
        sample->now = of_cpus ? read_cpu(stat, sample->id)
                              : read_task(sample->id, target->kind == TARGET_THREADS);
    }
}

void proc_usage_free(struct proc_usage *usage)
{
    VEC_FREE(&usage->samples);
}

static uint64_t known(uint64_t value)
{
    return value == PROC_UNKNOWN ? 0 : value;
}

void usage_add(struct usage *total, const struct usage *part)
{
    total->user_ns += known(part->user_ns);
    total->system_ns += known(part->system_ns);
    total->max_rss_bytes = MAX(total->max_rss_bytes, known(part->max_rss_bytes));
    total->minor_faults += known(part->minor_faults);
    total->major_faults += known(part->major_faults);
    total->context_switches += known(part->context_switches);
    total->read_bytes += known(part->read_bytes);
    total->write_bytes += known(part->write_bytes);
}

bool proc_list_own_children(pid_list *children)
{
    return file_exists("/proc/self/task/%d", getpid()) &&
           pid_list_add_children(children, getpid(), getpid());
}

static uint64_t read_switches(pid_t pid, pid_t tid)
{
    AUTO_FREE char *status = file_read_text("/proc/%d/task/%d/status", pid, tid);
    return known(field_number(status, "voluntary_ctxt_switches:", 1)) +
           known(field_number(status, "nonvoluntary_ctxt_switches:", 1));
}

/* Parents come first, so a child that is reaped meanwhile may be missed but never counts twice. */
void proc_add_family_usage(struct usage *total, pid_list *family)
{
    for (size_t i = 0; i < family->length; i++) {
        const pid_t pid = family->items[i];
        struct usage usage = read_task(pid, false);
        AUTO(string_list_free) string_list threads = {0};
        file_list_directory(&threads, "/proc/%d/task", pid);
        VEC_EACH (name, &threads) {
            const pid_t tid = (pid_t)strtol(*name, NULL, 10);
            usage.context_switches += read_switches(pid, tid);
            pid_list_add_children(family, pid, tid);
        }
        usage_add(total, &usage);
    }
}

bool usage_value_of(const struct counter *counter, const struct usage *usage, uint64_t *value)
{
    const struct event_encoding *encoding = &counter->encoding;
    if (encoding_is_clock(encoding)) {
        *value = usage->user_ns + usage->system_ns;
        return true;
    }
    /* The accounting does not tell user from kernel. */
    if (encoding->type != PERF_TYPE_SOFTWARE || counter->modifiers.flags & MODIFIER_LEVELS)
        return false;
    const struct {
        uint64_t config, value;
    } known[] = {
        {PERF_COUNT_SW_CONTEXT_SWITCHES, usage->context_switches},
        {PERF_COUNT_SW_PAGE_FAULTS, usage->minor_faults + usage->major_faults},
        {PERF_COUNT_SW_PAGE_FAULTS_MIN, usage->minor_faults},
        {PERF_COUNT_SW_PAGE_FAULTS_MAJ, usage->major_faults},
    };
    for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
        if (known[i].config == encoding->config[0]) {
            *value = known[i].value;
            return true;
        }
    }
    return false;
}
