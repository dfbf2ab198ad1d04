/* tracees.c - the threads that the tracer has, by id. */

#include <sys/syscall.h>

#include "sources/ptrace/internal.h"
#include "util/tree.h"

static int compare_tids(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

struct tracee *tracees_find(const struct tracer *tracer, pid_t tid)
{
    if (tracer->last && tracer->last->tid == tid)
        return tracer->last;
    struct tracee **found = tfind(&tid, &tracer->tracees, compare_tids);
    return found ? *found : NULL;
}

/* Without calls to name, reading /proc is not worth its cost at each birth and exec. */
void tracees_identify(const struct tracer *tracer, struct tracee *tracee)
{
    if (!tracer->stops_at_calls && syscall(SYS_tgkill, tracee->tid, tracee->tid, 0) == 0)
        tracee->pid = tracee->tid;
    else
        tracee_identify(tracee);
}

struct tracee *tracees_find_or_add(struct tracer *tracer, pid_t tid)
{
    struct tracee *tracee = tracees_find(tracer, tid);
    if (tracee)
        return tracee;
    tracee = xcalloc(1, sizeof(*tracee));
    *tracee = (struct tracee){
        .tid = tid, .serial = ++tracer->serials, .is_released = !tracer->is_running};
    tracees_identify(tracer, tracee);
    tracer->tracee_count++;
    xtsearch(tracee, &tracer->tracees, compare_tids);
    return tracee;
}

void tracees_forget(struct tracer *tracer, struct tracee *tracee)
{
    tracer->attaching -= tracee->is_attaching;
    tracer->tracee_count--;
    tracer->last = NULL;
    tdelete(tracee, &tracer->tracees, compare_tids);
    free(tracee);
}

static void collect_tid(const void *node, VISIT visit, void *tids)
{
    if (visit == postorder || visit == leaf)
        *VEC_PUSH((pid_list *)tids) = (*(struct tracee *const *)node)->tid;
}

pid_list tracees_list(const struct tracer *tracer)
{
    pid_list tids = {0};
    twalk_r(tracer->tracees, collect_tid, &tids);
    return tids;
}

void tracees_replace(struct tracer *tracer, struct tracee *leader, struct tracee *heir)
{
    tdelete(heir, &tracer->tracees, compare_tids);
    heir->tid = leader->tid;
    heir->chances = 0;
    tracees_forget(tracer, leader);
    xtsearch(heir, &tracer->tracees, compare_tids);
}
