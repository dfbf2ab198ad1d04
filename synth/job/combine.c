/* combine.c - make one round of the members' rounds. */
#include <sys/param.h>

#include "stat/usage.h"
#include "synth/job/internal.h"

static const struct counter *counter_of(const struct job *job, const struct reading *reading)
{
    return &job->config->counters.items[reading->counter];
}

/* Whether another member may have counted the very same thing. */
static bool is_shared(const struct job *job, const struct member *member,
                      const struct reading *reading)
{
    const struct member *leader = member->leader;
    return leader && leader->has_followers &&
           (leader->shares_cpus || counter_is_of_socket(counter_of(job, reading)));
}

/* The time in a region is a count like any other. */
static bool is_elapsed(const struct job *job, const struct reading *reading)
{
    return counter_of(job, reading)->is_elapsed &&
           !job->config->scopes.all.items[reading->scope].overlaps;
}

static struct claim *find_claim(struct job *job, uint32_t scope, const struct reading *reading)
{
    const uint32_t key[] = {scope, reading->counter, (uint32_t)reading->cpu};
    const uint32_t number = key_index_add(&job->claim_keys, key, sizeof(key));
    if (number == job->claims.length)
        VEC_RESIZE(&job->claims, (size_t)number + 1);
    return &job->claims.items[number];
}

/* The elapsed time is one reading for each row. Others are one for each CPU of a host. */
static struct claim *claim_for(struct job *job, const struct member *member,
                               const struct reading *reading)
{
    if (!is_elapsed(job, reading))
        return is_shared(job, member, reading) ? find_claim(job, member->leader->scope, reading)
                                               : NULL;
    if (job->rows_by == SCOPE_RANK)
        return NULL;
    return find_claim(job, job->rows_by == SCOPE_HOST ? member->host_scope : NO_INDEX, reading);
}

/* Of those that counted the same, the one that did so for longest has missed least. */
static void stake_claims(struct job *job, const struct member *member)
{
    VEC_EACH (reading, &member->pending.readings) {
        struct claim *claim = claim_for(job, member, reading);
        if (claim && (claim->round != job->rounds ||
                      claim->owner->pending.elapsed_ns < member->pending.elapsed_ns))
            *claim = (struct claim){job->rounds, member};
    }
}

static void add_readings(struct job *job, const struct member *member)
{
    VEC_EACH (own, &member->pending.readings) {
        const struct claim *claim = claim_for(job, member, own);
        if (claim && claim->owner != member)
            continue;
        struct reading *reading = VEC_PUSH(&job->round.readings);
        *reading = *own;
        if (claim && !is_elapsed(job, own) && own->scope == member->scope)
            reading->scope = member->host_scope;
        if (own->distribution != NO_INDEX)
            round_attach_distribution(&job->round, reading,
                                      &member->pending.distributions.items[own->distribution]);
    }
    VEC_EACH (counter, &member->lacked)
        if (!job->config->counters.items[*counter].comes_and_goes)
            *VEC_PUSH(&job->round.readings) =
                (struct reading){*counter, ANY_CPU, member->scope, NO_INDEX, .not_counted = true};
}

static void add_ending(struct job *job, const struct round *last)
{
    struct round *ending = &job->ending;
    job->lacks_usage |= !last->has_usage;
    ending->has_usage |= last->has_usage;
    usage_add(&ending->usage, &last->usage);
    ending->has_exit |= last->has_exit;
    const bool timed_out = ending->exit.timed_out || last->exit.timed_out;
    if (!ending->exit.status)
        ending->exit = last->exit;
    ending->exit.timed_out = timed_out;
}

void job_combine(struct job *job, const member_list *members)
{
    round_reset(&job->round);
    job->shares.length = 0;
    job->rounds++;
    VEC_EACH (member, members) {
        struct round *pending = &(*member)->pending;
        if (job->config->has_elapsed_counter)
            round_add_reading(pending, job->config->elapsed_counter,
                              pending->elapsed_ns - pending->paused_ns)
                ->scope = (*member)->scope;
        stake_claims(job, *member);
    }
    VEC_EACH (entry, members) {
        const struct round *pending = &(*entry)->pending;
        add_readings(job, *entry);
        const uint64_t counted_ns = MAX(job->round.elapsed_ns - job->round.paused_ns,
                                        pending->elapsed_ns - pending->paused_ns);
        job->round.elapsed_ns = MAX(job->round.elapsed_ns, pending->elapsed_ns);
        job->round.paused_ns = job->round.elapsed_ns - counted_ns;
        *VEC_PUSH(&job->shares) = (struct job_share){(*entry)->scope, pending->elapsed_ns,
                                                     pending->has_usage, pending->usage};
        if (pending->ends_run)
            add_ending(job, pending);
    }
    VEC_EACH (entry, members) {
        struct member *member = *entry;
        member->turn.run += member->pending.ends_run;
        member->progress = PENDING_NONE;
        if (!member->input)
            round_free(&member->pending);
        round_reset(&member->pending);
    }
}
