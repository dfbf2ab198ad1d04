/* job.c - open and close a job, and describe it as a whole. */
#include <sys/param.h>
#include <sys/resource.h>

#include "synth/job/internal.h"

#define SPARE_DESCRIPTORS 64

/* Pipes must stay open. Files do as far as the limit allows, and are otherwise opened for each
 * round. */
static size_t count_spare_descriptors(size_t pipes)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur > pipes + SPARE_DESCRIPTORS ? limit.rlim_cur - pipes - SPARE_DESCRIPTORS
                                                      : 0;
}

/* A file is closed again until it is known to belong to the job. */
static void survey_files(struct job *job)
{
    size_t pipes = 0;
    VEC_EACH (member, &job->all) {
        member_open(job, member);
        pipes += member->is_pipe;
        if (!member->is_pipe && member_read_first(job, member))
            member_close(member);
    }
    job->descriptor_budget = count_spare_descriptors(2 * pipes);
}

/* Totals come only at a host's end, whenever that is. Intervals start without those that are slow.
 */
static void survey_pipes(struct job *job)
{
    uint64_t deadline_ns = UINT64_MAX;
    for (;;) {
        bool awaits_any = false;
        VEC_EACH (member, &job->all) {
            if (member->state == MEMBER_UNKNOWN && member_read_first(job, member) &&
                member->interval_ms)
                deadline_ns =
                    MIN(deadline_ns, job->waited_ns + job_patience_ns(member->interval_ms));
            awaits_any |= member->state == MEMBER_UNKNOWN;
        }
        if (job->was_interrupted)
            deadline_ns = MIN(deadline_ns, job->waited_ns + job_patience_ns(0));
        if (!awaits_any || job->waited_ns >= deadline_ns)
            break;
        job_wait(job, deadline_ns == UINT64_MAX ? UINT64_MAX : deadline_ns - job->waited_ns);
    }
    VEC_EACH (member, &job->all) {
        member->is_silent = member->is_absent = member->state == MEMBER_UNKNOWN;
        if (member->is_silent)
            job_fault(job, member, "silent from the start, so what follows lacks it");
    }
}

static int32_t expected_ranks(const struct job *job)
{
    int32_t size = job->facts.settings.rank.size;
    VEC_EACH (member, &job->all)
        if (member->state == MEMBER_ADMITTED)
            size = MAX(size, member->rank.rank + 1);
    return size;
}

void job_name_missing_ranks(struct job *job)
{
    if (!job->facts.has_ranks || job->has_named_missing_ranks)
        return;
    job->has_named_missing_ranks = true;
    const int32_t size = expected_ranks(job);
    AUTO_FREE bool *is_there = xcalloc((size_t)size + 1, sizeof(bool));
    AUTO(cpu_list_free) cpu_list missing = {0};
    AUTO_BUFFER struct buffer names = {0};
    VEC_EACH (member, &job->all)
        if (member->state == MEMBER_ADMITTED)
            is_there[member->rank.rank] = true;
    for (int32_t rank = 0; rank < size; rank++)
        if (!is_there[rank])
            *VEC_PUSH(&missing) = rank;
    job_name_ranks(&names, &missing);
    if (missing.length)
        job_fault(job, NULL, "%s of %d %s missing", buffer_text(&names), size,
                  missing.length == 1 ? "is" : "are");
    if (!job->facts.settings.rank.size)
        job_remark(
            job, NULL, NOTE_INFO,
            "the launcher did not tell the job's size, so ranks above %d would not be missed",
            size - 1);
}

/* "'./app' (job 12.0: 3 of 4 ranks on 2 hosts, partial)" */
static void extend_title(struct job *job)
{
    struct target *target = &job->config->target;
    const struct job_facts *facts = &job->facts;
    const size_t hosts = job->host_list.length;
    const size_t expected = facts->has_ranks ? (size_t)expected_ranks(job) : job->all.length;
    struct buffer title = {0};
    buffer_printf(&title, "%s (", target->title);
    if (facts->settings.rank.job)
        buffer_printf(&title, "job %s: ", facts->settings.rank.job);
    if (job->admitted != expected)
        buffer_printf(&title, "%zu of ", job->admitted);
    buffer_printf(&title, "%zu %s%s", expected,
                  facts->has_ranks  ? "rank"
                  : facts->is_fleet ? "host"
                                    : "recording",
                  expected == 1 ? "" : "s");
    if (!facts->is_fleet)
        buffer_printf(&title, " on %zu host%s", hosts, hosts == 1 ? "" : "s");
    buffer_append_text(&title, facts->is_partial ? ", partial)" : ")");
    free(target->title);
    target->title = buffer_release(&title);
}

static int refuse_all(const struct job *job, struct error *err)
{
    if (job->all.length == 1 && job->first_fault.code)
        return error_set(err, EINVAL, "%s", job->first_fault.what);
    error_format(err, ENODATA, false, "no recording of %s can be shown", job->name);
    return error_hint(err, "%s", job->first_fault.what);
}

int job_open(struct job **result, const string_list *paths, const char *name,
             enum scope_kind rows_by, struct perf_stat_config *config, struct error *err)
{
    struct job *job = *result = xcalloc(1, sizeof(*job));
    job->config = config;
    job->name = xstrdup(name);
    job->rows_by = rows_by;
    VEC_EACH (path, paths)
        VEC_PUSH(&job->all)->path = *path;
    bool awaits_any = false;
    VEC_EACH (member, &job->all)
        *VEC_PUSH(&job->members) = member;
    survey_files(job);
    survey_pipes(job);
    job_admit_known(job);
    if (!job->admitted)
        return refuse_all(job, err);
    job_compare_counters(job);
    VEC_EACH (member, &job->all) {
        awaits_any |= member->state == MEMBER_UNKNOWN;
        job->facts.is_live |= member->is_pipe;
    }
    if (!awaits_any)
        job_name_missing_ranks(job);
    if (!job->facts.has_ranks && job->admitted > 1 && rows_by != SCOPE_HOST &&
        (rows_by == SCOPE_RANK || !job->facts.is_fleet))
        job_remark(job, NULL, NOTE_INFO,
                   "no launcher gave ranks, so these are the recordings, from 0 in the order read");
    config->is_job = true;
    config->counters_may_grow = awaits_any;
    extend_title(job);
    if (job->facts.has_several_hosts) {
        free(config->machine.hostname);
        config->machine.hostname = NULL;
    }
    job_publish_remarks(job);
    return 0;
}

void job_close(struct job *job)
{
    if (!job)
        return;
    VEC_EACH (member, &job->all) {
        member_close(member);
        free(member->rank.job);
        free(member->host);
        VEC_FREE(&member->has_event);
        VEC_FREE(&member->lacked);
        cpu_list_free(&member->cpus);
        round_free(&member->pending);
    }
    struct key_index *const indexes[] = {&job->hosts, &job->identities, &job->counter_keys,
                                         &job->event_keys, &job->claim_keys};
    for (size_t i = 0; i < ARRAY_SIZE(indexes); i++)
        key_index_free(indexes[i]);
    VEC_FREE(&job->all);
    VEC_FREE(&job->members);
    VEC_FREE(&job->host_list);
    VEC_FREE(&job->identity_owners);
    VEC_FREE(&job->event_of);
    VEC_FREE(&job->events);
    VEC_FREE(&job->shares);
    VEC_FREE(&job->claims);
    round_free(&job->round);
    job_free_remarks(job);
    free(job->facts.settings.definitions);
    free(job->facts.settings.sort);
    free(job->facts.settings.rank.job);
    free(job->name);
    free(job);
}

const job_share_list *job_shares(const struct job *job)
{
    return &job->shares;
}

struct job_facts job_facts(const struct job *job)
{
    return job->facts;
}

int job_check(const struct job *job, struct error *err)
{
    if (!job->facts.is_partial)
        return 0;
    error_format(err, ENODATA, false, "the counts of %s are partial", job->name);
    VEC_EACH (note, &job->config->notes)
        if (note->kind == NOTE_LOST)
            return error_hint(err, "%s", note->text);
    return error_result(err);
}
