#include "stat/sources/proc_usage.h"

#include <sys/param.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

/* The sum of some columns, counted from 0, of a line of numbers. */
static uint64_t sum_columns(const char *line, uint32_t columns, uint64_t unit)
{
    if (!line)
        return PROC_UNKNOWN;
    uint64_t sum = 0;
    for (; columns; columns >>= 1) {
        line += strspn(line, " ");
        if (columns & 1)
            sum += strtoull(line, NULL, 10);
        line += strcspn(line, " ");
    }
    return sum * unit;
}

static uint64_t sum_ticks(const char *line, uint32_t columns)
{
    return sum_columns(line, columns, NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static uint64_t field_number(const char *text, const char *key, uint64_t unit)
{
    AUTO_FREE char *field = file_find_field(text, key);
    return field ? strtoull(field, NULL, 10) * unit : PROC_UNKNOWN;
}

static struct usage read_cpu(const char *stat, int32_t cpu)
{
    enum { USER = 1 << 0, NICE = 1 << 1, SYSTEM = 1 << 2 };
    AUTO_FREE char *key = xasprintf("cpu%d ", cpu);
    AUTO_FREE char *line = file_find_field(stat, key);
    return (struct usage){.user_ns = sum_ticks(line, USER | NICE),
                          .system_ns = sum_ticks(line, SYSTEM)};
}

static struct usage read_task(pid_t id, bool is_thread)
{
    /* Columns after the name. A process also has those of the children that it waited for. */
    enum { MINOR = 1 << 7, CHILD_MINOR = 1 << 8, MAJOR = 1 << 9, CHILD_MAJOR = 1 << 10 };
    enum { USER = 1 << 11, SYSTEM = 1 << 12, CHILD_USER = 1 << 13, CHILD_SYSTEM = 1 << 14 };
    AUTO_FREE char *directory =
        is_thread ? xasprintf("/proc/%d/task/%d", id, id) : xasprintf("/proc/%d", id);
    AUTO_FREE char *stat = file_read_text("%s/stat", directory);
    AUTO_FREE char *status = file_read_text("%s/status", directory);
    AUTO_FREE char *io = file_read_text("%s/io", directory);
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    const char *columns = name_end ? name_end + 1 : NULL;
    return (struct usage){
        .user_ns = sum_ticks(columns, is_thread ? USER : USER | CHILD_USER),
        .system_ns = sum_ticks(columns, is_thread ? SYSTEM : SYSTEM | CHILD_SYSTEM),
        .max_rss_bytes = field_number(status, "VmHWM:", 1024),
        .minor_faults = sum_columns(columns, is_thread ? MINOR : MINOR | CHILD_MINOR, 1),
        .major_faults = sum_columns(columns, is_thread ? MAJOR : MAJOR | CHILD_MAJOR, 1),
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

static bool list_children(pid_t pid, pid_t tid, pid_list *children)
{
    AUTO_FREE char *text = file_read_text("/proc/%d/task/%d/children", pid, tid);
    for (char *at = text, *end = NULL; at; at = end) {
        const pid_t child = (pid_t)strtol(at, &end, 10);
        if (end == at)
            break;
        *VEC_PUSH(children) = child;
    }
    return text != NULL;
}

bool proc_list_own_children(pid_list *children)
{
    return file_exists("/proc/self/task/%d", getpid()) &&
           list_children(getpid(), getpid(), children);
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
            list_children(pid, tid, family);
        }
        usage_add(total, &usage);
    }
}
