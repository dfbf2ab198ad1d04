#include "util/proc.h"

#include <string.h>

#include "util/clock.h"
#include "util/file.h"

static char *path_of(pid_t tid, const char *file)
{
    return tid == PROC_SELF ? xasprintf("/proc/self/%s", file)
                            : xasprintf("/proc/%d/%s", tid, file);
}

static char *read_text(pid_t tid, const char *file)
{
    AUTO_FREE char *path = path_of(tid, file);
    return file_read_text("%s", path);
}

char *proc_status_field(pid_t tid, const char *key)
{
    AUTO_FREE char *status = read_text(tid, "status");
    return file_find_field(status, key);
}

char *proc_name(pid_t tid)
{
    return read_text(tid, "comm");
}

pid_t proc_process_of(pid_t tid)
{
    AUTO_FREE char *process = proc_status_field(tid, "Tgid:");
    return process ? (pid_t)strtol(process, NULL, 10) : 0;
}

bool proc_has_ended(pid_t tid)
{
    AUTO_FREE char *state = proc_status_field(tid, "State:");
    return !state || *state == 'Z' || *state == 'X';
}

uint32_t proc_pid_namespace(pid_t tid)
{
    AUTO_FREE char *path = path_of(tid, "ns/pid");
    struct stat link;
    return stat(path, &link) == 0 ? (uint32_t)link.st_ino : 0;
}

bool proc_read_stat(pid_t id, bool of_thread, uint64_t fields[PROC_STAT_FIELDS])
{
    AUTO_FREE char *text =
        of_thread ? file_read_text("/proc/%d/task/%d/stat", id, id) : read_text(id, "stat");
    /* The name may hold any character, and is followed by the letter of the state. */
    char *at = text ? strrchr(text, ')') : NULL;
    if (!at || strlen(at) < strlen(") S"))
        return false;
    at += strlen(") S");
    for (size_t i = PROC_PARENT; i < PROC_STAT_FIELDS; i++)
        fields[i] = strtoull(at, &at, 10);
    return true;
}

uint64_t proc_ticks_to_ns(uint64_t ticks)
{
    return ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}
