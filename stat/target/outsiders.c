/* outsiders.c - the descendants that the processes of -p had before cstat came. No counter is
 * inherited by those, so a server whose workers do its work would read as idle. */
#include "stat/target/outsiders.h"

#include "util/proc.h"

/* With that of its children, so that a worker's own short-lived helpers show. 0 if it is gone. */
static uint64_t cpu_ticks_of(pid_t pid)
{
    uint64_t stat[PROC_STAT_FIELDS];
    if (!proc_read_stat(pid, false, stat))
        return 0;
    return stat[PROC_USER_TIME] + stat[PROC_SYSTEM_TIME] + stat[PROC_CHILD_USER_TIME] +
           stat[PROC_CHILD_SYSTEM_TIME];
}

void outsiders_find(struct outsiders *outsiders, const struct target *target)
{
    AUTO(pid_list_free) pid_list family = {0};
    target_list_family(target, &(pid_list){0}, &family);
    VEC_EACH (pid, &family)
        if (!pid_list_has(&target->ids, *pid) && !proc_has_ended(*pid))
            *VEC_PUSH(&outsiders->all) = (struct outsider){*pid, cpu_ticks_of(*pid)};
}

void outsiders_note(struct outsiders *outsiders, bool even_if_idle, note_list *notes)
{
    const size_t count = outsiders->all.length;
    size_t busy = 0;
    VEC_EACH (outsider, &outsiders->all)
        busy += cpu_ticks_of(outsider->pid) != outsider->cpu_ticks;
    if (!count || (!busy && !even_if_idle))
        return;
    AUTO_FREE char *fact =
        xasprintf("the target had %zu %s before cstat attached, which %s not counted", count,
                  count == 1 ? "child process" : "child processes", count == 1 ? "is" : "are");
    if (busy)
        note_alert(notes, "%s, and %zu ran meanwhile; --children counts them too", fact, busy);
    else
        note_add(notes, NOTE_WARNING, 0, "%s; --children counts them too", fact);
    outsiders->all.length = 0;
}

void outsiders_free(struct outsiders *outsiders)
{
    VEC_FREE(&outsiders->all);
}
