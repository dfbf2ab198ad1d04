/* turns.c - decide whose rounds come next, and how long to wait for a host that is silent. */
#include <sys/param.h>

#include "synth/job/internal.h"
#include "util/clock.h"

#define NEVER UINT64_MAX

static int compare_turns(struct turn a, struct turn b)
{
    if (a.run != b.run)
        return a.run < b.run ? -1 : 1;
    return (a.interval > b.interval) - (a.interval < b.interval);
}

static bool is_ready(const struct member *member)
{
    return member->progress == PENDING_WHOLE;
}

static bool is_awaited(const struct member *member)
{
    return member->input && !is_ready(member);
}

static bool is_late(const struct job *job, const struct member *member)
{
    return job->rounds && compare_turns(member->turn, job->shown) <= 0;
}

static uint64_t patience_ns(const struct job *job)
{
    return job_patience_ns(job->config->options.interval_ms);
}

static double shown_seconds(const struct job *job)
{
    return (double)job->round.time_ns / NS_PER_SECOND;
}

/* A live host's interval has ended when it arrives, so it cannot lie far ahead of the others'.
 * If it has waited that long for its turn, their clocks differ. */
static void mend_clock(struct job *job, struct member *member)
{
    const uint64_t length_ns = (uint64_t)job->config->options.interval_ms * NS_PER_MS;
    const uint64_t waited_ns = job->waited_ns - member->arrived_ns;
    if (!length_ns || !member->is_pipe || !is_ready(member) || !job->run_is_open ||
        member->turn.run != job->shown.run || member->turn.interval == HIDDEN_INTERVAL ||
        job->shown.interval == HIDDEN_INTERVAL || waited_ns < patience_ns(job) + 2 * length_ns)
        return;
    const int64_t lead = member->turn.interval - job->shown.interval - 1;
    if (lead <= 0)
        return;
    const int64_t behind = (int64_t)(waited_ns / length_ns);
    member->shift -= lead + behind;
    member->turn.interval -= lead + behind;
    job_fault(
        job, member,
        "its clock is about %.0f s ahead of another host's; from %.3f s on, its intervals are "
        "lined up as they arrive, and before that they lack it",
        (double)(lead + behind) * (double)length_ns / NS_PER_SECOND, shown_seconds(job));
    member->is_absent = true;
}

static void read_what_has_come(struct job *job)
{
    VEC_EACH (entry, &job->members) {
        struct member *member = *entry;
        if (member->state == MEMBER_UNKNOWN && member_read_first(job, member))
            job_admit_latecomer(job, member);
        if (member->state != MEMBER_ADMITTED)
            continue;
        member_advance(job, member);
        mend_clock(job, member);
        if (!member->is_absent || !is_ready(member) || is_late(job, member))
            continue;
        member->is_silent = member->is_absent = false;
        job_remark(
            job, member, NOTE_LOST,
            "is in the intervals again after %.3f s; what it sent late is only in the totals",
            shown_seconds(job));
    }
    job_compare_counters(job);
}

/* The ready members whose turn is the earliest. */
static void list_next(const struct job *job, member_list *next)
{
    next->length = 0;
    VEC_EACH (member, &job->members) {
        if (!is_ready(*member))
            continue;
        const int order = next->length ? compare_turns((*member)->turn, next->items[0]->turn) : 0;
        if (order < 0)
            next->length = 0;
        if (order <= 0)
            *VEC_PUSH(next) = *member;
    }
}

/* How much longer to wait before `next` are shown, or without any, before the job ends. */
static uint64_t time_to_wait(const struct job *job, const member_list *next, uint64_t idle_since_ns)
{
    bool awaits_any = false, awaits_talker = false;
    VEC_EACH (member, &job->all) {
        awaits_any |= is_awaited(member);
        awaits_talker |= is_awaited(member) && !member->is_silent;
    }
    if (!awaits_any || (next->length && (!awaits_talker || is_late(job, next->items[0]))))
        return 0;
    const bool is_live = job->config->options.interval_ms && (next->length || !awaits_talker);
    if (!is_live && !job->was_interrupted)
        return NEVER;
    /* A host whose last interval has come must not hurry those that go on. */
    uint64_t since_ns = next->length ? NEVER : idle_since_ns;
    VEC_EACH (member, next)
        since_ns = MIN(since_ns, MAX((*member)->arrived_ns, job->shown_at_ns));
    const uint64_t deadline_ns = since_ns + patience_ns(job);
    return deadline_ns > job->waited_ns ? deadline_ns - job->waited_ns : 0;
}

static void mark_the_silent(struct job *job)
{
    VEC_EACH (member, &job->members) {
        if (!is_awaited(*member) || (*member)->is_silent)
            continue;
        if (!(*member)->is_absent)
            job_fault(job, *member, "silent after %.3f s, so what follows lacks it",
                      shown_seconds(job));
        (*member)->is_silent = (*member)->is_absent = true;
    }
}

static bool run_goes_on(const struct job *job)
{
    VEC_EACH (member, &job->all)
        if ((member->input || is_ready(member)) && member->state == MEMBER_ADMITTED &&
            member->turn.run == job->shown.run && !(member->is_silent && job->was_interrupted))
            return true;
    return false;
}

static void end_run(struct job *job)
{
    struct round *round = &job->round;
    round->ends_run = true;
    round->has_usage = job->ending.has_usage && !job->lacks_usage;
    round->usage = job->ending.usage;
    round->has_exit = job->ending.has_exit;
    round->exit = job->ending.exit;
    job->ending = (struct round){0};
    job->lacks_usage = job->run_is_open = false;
}

/* A round that adds to the totals, and takes no time. */
static void combine_unseen(struct job *job, const member_list *members)
{
    const uint64_t time_ns = job->round.time_ns;
    job_combine(job, members);
    job->round.kind = ROUND_INTERVAL;
    job->round.time_ns = time_ns;
    job->round.elapsed_ns = job->round.paused_ns = 0;
    job->round.hidden = true;
}

/* One that has caught up with the latest interval is waited for again. */
static void combine_late(struct job *job, const member_list *late)
{
    VEC_EACH (entry, late) {
        struct member *member = *entry;
        if (!member->is_absent)
            job_fault(job, member, "sent an interval too late for its row");
        member->is_absent = true;
        member->is_silent &= compare_turns(member->turn, job->shown) < 0;
    }
    combine_unseen(job, late);
}

/* A run that lacks a rank would spoil the means, so the job ends before it. */
static bool all_have_run(struct job *job, uint32_t run)
{
    bool is_whole = true;
    VEC_EACH (entry, &job->members) {
        struct member *member = *entry;
        if (member->state != MEMBER_ADMITTED || member->input || is_ready(member) || !run ||
            member->turn.run != run)
            continue;
        job_fault(job, member, "has only %u run%s, so the later ones are left out", run,
                  run == 1 ? "" : "s");
        is_whole = false;
    }
    return is_whole;
}

static void combine_turn(struct job *job, const member_list *next)
{
    const uint64_t length_ns = (uint64_t)job->config->options.interval_ms * NS_PER_MS;
    const struct turn turn = next->items[0]->turn;
    const bool is_hidden = turn.interval == HIDDEN_INTERVAL;
    const uint64_t before_ns = job->run_is_open ? job->round.time_ns : 0;
    uint64_t time_ns = before_ns;
    VEC_EACH (member, next) {
        const int64_t end_ns =
            (int64_t)((*member)->pending.time_ns + (uint64_t)(*member)->shift * length_ns);
        time_ns = MAX(time_ns, (uint64_t)MAX(end_ns, 0));
    }
    job_combine(job, next);
    job->shown = turn;
    job->shown_at_ns = job->waited_ns;
    job->run_is_open = true;
    job->round.kind = length_ns ? ROUND_INTERVAL : ROUND_RUN;
    job->round.time_ns = time_ns;
    job->round.hidden = is_hidden;
    /* The others' intervals have covered the start of an overlong one already. */
    const uint64_t uncovered_ns = MAX(time_ns - before_ns, length_ns);
    if (length_ns && !is_hidden && job->round.elapsed_ns > uncovered_ns + length_ns / 2) {
        job->round.elapsed_ns = uncovered_ns;
        job->round.paused_ns = MIN(job->round.paused_ns, uncovered_ns);
        job_remark(job, NULL, NOTE_WARNING,
                   "where a rank missed deadlines of -I, its counts are in the interval in which "
                   "it read them, whose sums and rates are then too high");
    }
    if (!length_ns || !run_goes_on(job))
        end_run(job);
}

/* Returns false at the end of the job. */
static bool make_round(struct job *job)
{
    AUTO(member_list_free) member_list next = {0};
    const uint64_t idle_since_ns = job->waited_ns;
    for (;;) {
        read_what_has_come(job);
        list_next(job, &next);
        const uint64_t wait_ns = time_to_wait(job, &next, idle_since_ns);
        if (!wait_ns)
            break;
        job_wait(job, wait_ns);
    }
    if (next.length && is_late(job, next.items[0])) {
        combine_late(job, &next);
        return true;
    }
    mark_the_silent(job);
    if (job->run_is_open && (!next.length || next.items[0]->turn.run != job->shown.run)) {
        combine_unseen(job, &(member_list){0});
        end_run(job);
        return true;
    }
    if (!next.length || (!job->run_is_open && !all_have_run(job, next.items[0]->turn.run)))
        return false;
    combine_turn(job, &next);
    return true;
}

bool job_next(struct job *job, const struct round **round)
{
    *round = &job->round;
    const bool has_round = make_round(job);
    if (!has_round)
        job_name_missing_ranks(job);
    job_publish_remarks(job);
    return has_round;
}
