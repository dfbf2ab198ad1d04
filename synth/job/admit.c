/* admit.c - decide which recordings make up the job, and give each its place in it. */
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "synth/job/internal.h"
#include "util/clock.h"
#include "util/text.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        const __typeof__(a) swapped = (a);                                                         \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

static char *name_job(const struct job_rank *rank)
{
    if (!rank->is_known)
        return xstrdup("no launcher's job");
    AUTO_FREE char *size = rank->size ? xasprintf(" of %d ranks", rank->size) : xstrdup("");
    return xasprintf("%sjob%s%s%s", rank->job ? "the " : "a ", rank->job ? " " : "",
                     rank->job ? rank->job : "", size);
}

/* The job with the most recordings; of two such, the later one. */
static const struct member *choose_job(const struct job *job)
{
    AUTO(key_index_free) struct key_index names = {0};
    AUTO_FREE size_t *counts = xcalloc(job->all.length, sizeof(*counts));
    AUTO_FREE const struct member **latest = xcalloc(job->all.length, sizeof(struct member *));
    uint32_t best = 0;
    VEC_EACH (member, &job->all) {
        if (member->state != MEMBER_KNOWN)
            continue;
        AUTO_FREE char *name = name_job(&member->rank);
        const uint32_t number = key_index_add_name(&names, name);
        if (!counts[number]++ || member->started_at_ns > latest[number]->started_at_ns)
            latest[number] = member;
        if (counts[number] > counts[best] ||
            (counts[number] == counts[best] &&
             latest[number]->started_at_ns > latest[best]->started_at_ns))
            best = number;
    }
    return latest[best];
}

static void check_job(struct job *job, struct member *member)
{
    AUTO_FREE char *its = name_job(&member->rank);
    AUTO_FREE char *ours = name_job(&job->facts.settings.rank);
    AUTO_FREE char *why = xasprintf("from another job: %s, and not %s", its, ours);
    if (!text_equal(its, ours))
        member_leave_out(job, member, why);
}

/* A rank has one recording, and a copy of a recording adds nothing. */
static void check_identity(struct job *job, struct member *member)
{
    struct stat file = {0};
    if (!member->knows_its_start && stat(member->path, &file) < 0)
        return;
    AUTO_FREE char *identity =
        member->rank.is_known ? xasprintf("%d", member->rank.rank)
        : member->knows_its_start
            ? xasprintf("%s %" PRIu64, member->host, member->started_at_ns)
            : xasprintf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    const uint32_t number = key_index_add_name(&job->identities, identity);
    if (number == job->identity_owners.length) {
        *VEC_PUSH(&job->identity_owners) = member;
        return;
    }
    const struct member *owner = job->identity_owners.items[number];
    AUTO_FREE char *why =
        owner->started_at_ns == member->started_at_ns
            ? xasprintf("the same recording as in %s", owner->path)
            : xasprintf("from another job or command: rank %s is in %s", identity, owner->path);
    member_leave_out(job, member, why);
}

/* By rank, with the later of two recordings first; without ranks, as they were given. */
static int compare_members(const void *first, const void *second)
{
    const struct member *a = *(struct member *const *)first, *b = *(struct member *const *)second;
    if (a->rank.is_known != b->rank.is_known)
        return b->rank.is_known - a->rank.is_known;
    if (a->rank.rank != b->rank.rank)
        return a->rank.rank - b->rank.rank;
    if (a->rank.is_known && a->started_at_ns != b->started_at_ns)
        return a->started_at_ns > b->started_at_ns ? -1 : 1;
    return (a > b) - (a < b);
}

static bool run_together(const struct job *job, const struct member *a, const struct member *b)
{
    return job->facts.has_ranks || job->config->options.interval_ms ||
           (a->started_at_ns < b->ended_at_ns && b->started_at_ns < a->ended_at_ns);
}

static struct host *find_host(struct job *job, const char *name)
{
    const uint32_t number = key_index_add_name(&job->hosts, name);
    if (number == job->host_list.length)
        VEC_PUSH(&job->host_list)->scope = scope_add(
            &job->config->scopes, (struct scope){SCOPE_HOST, (char *)name, .parent = NO_INDEX});
    job->facts.has_several_hosts |= number > 0;
    return &job->host_list.items[number];
}

/* Returns whether the two had a CPU in common. */
static bool add_cpus(cpu_list *all, const cpu_list *more)
{
    AUTO(cpu_list_free) cpu_list both = {0};
    for (size_t a = 0, b = 0; a < all->length || b < more->length;) {
        const int32_t first = a < all->length ? all->items[a] : INT32_MAX;
        const int32_t second = b < more->length ? more->items[b] : INT32_MAX;
        *VEC_PUSH(&both) = MIN(first, second);
        a += first <= second;
        b += second <= first;
    }
    const bool overlap = both.length < all->length + more->length;
    SWAP(*all, both);
    return overlap;
}

static void join_leader(struct job *job, struct member *member, struct host *host)
{
    const struct target *target = &member->input->config.target;
    struct member *leader = host->leaders;
    while (leader && !run_together(job, leader, member))
        leader = leader->next_leader;
    if (!leader) {
        member->next_leader = host->leaders;
        leader = host->leaders = member;
    }
    member->leader = leader;
    leader->has_followers |= leader != member;
    leader->shares_cpus |= add_cpus(&leader->cpus, &target->cpus) ||
                           (leader != member && target->kind == TARGET_ALL_THREADS);
    if (leader->shares_cpus)
        job_remark(job, NULL, NOTE_INFO,
                   "several recordings counted the same CPUs, so those count once, for their host");
}

/* The first member gives the job its options, its machine and its metrics. */
static void take_first_config(struct job *job, struct input *input)
{
    struct perf_stat_config *config = job->config;
    const struct stat_options agreed = config->options;
    const struct job_rank rank = job->facts.settings.rank;
    config->options = input->config.options;
    config->options.interval_ms = agreed.interval_ms;
    config->options.repeat = agreed.repeat;
    config->options.table &= agreed.repeat != 1;
    config->target.kind = input->config.target.kind;
    config->target.all_cpus = input->config.target.all_cpus;
    config->target.title = xstrdup(input->config.target.title);
    config->target.command = xstrdup_or_null(input->config.target.command);
    SWAP(config->machine, input->config.machine);
    VEC_EACH (condition, &input->config.conditions)
        condition_set(&config->conditions, condition->key, condition->value, condition->counter,
                      condition->is_fatal);
    VEC_EACH (cpu, &config->machine.topology)
        *VEC_PUSH(&input->config.machine.topology) = *cpu;
    job->facts.settings = recording_settings(input->recording);
    job->facts.settings.definitions = xstrdup_or_null(job->facts.settings.definitions);
    job->facts.settings.sort = xstrdup_or_null(job->facts.settings.sort);
    job->facts.settings.rank = rank;
}

static void list_differences(const condition_list *these, const condition_list *others,
                             string_list *keys)
{
    VEC_EACH (condition, these) {
        const struct condition *other = condition_find(others, condition->key, condition->counter);
        if (condition->is_fatal && !condition->counter &&
            !(other && text_equal(other->value, condition->value)) &&
            !string_list_has(keys, condition->key))
            string_list_add(keys, condition->key);
    }
}

static void compare_conditions(struct job *job, struct member *member)
{
    const struct perf_stat_config *ours = job->config, *its = &member->input->config;
    AUTO(string_list_free) string_list keys = {0};
    list_differences(&ours->conditions, &its->conditions, &keys);
    list_differences(&its->conditions, &ours->conditions, &keys);
    if (ours->options.in_regions != its->options.in_regions && !keys.length)
        string_list_add(&keys, "--per-region");
    VEC_EACH (key, &keys)
        job_fault(job, member, "was counted otherwise than the first: they differ in %s", *key);
}

static void compare_targets(struct job *job, struct member *member)
{
    struct target *ours = &job->config->target;
    const struct target *its = &member->input->config.target;
    if (its->kind != ours->kind)
        job_remark(job, member, NOTE_WARNING, "counted another kind of target: %s", its->title);
    else if (its->kind == TARGET_COMMAND && !text_equal(its->command, ours->command))
        job_remark(job, member, NOTE_INFO, "ran another command than the one in the title");
    add_cpus(&ours->cpus, &its->cpus);
}

/* Whole intervals from the job's start to the member's, to the nearest. */
static int64_t intervals_since_start(const struct job *job, const struct member *member)
{
    const int64_t length = job->config->options.interval_ms * (int64_t)NS_PER_MS;
    if (!length || !member->knows_its_start)
        return job->rounds && job->shown.interval != HIDDEN_INTERVAL ? job->shown.interval + 1 : 0;
    const int64_t distance = (int64_t)(member->started_at_ns - job->facts.started_at_ns);
    return distance / length + distance % length * 2 / length;
}

static void admit(struct job *job, struct member *member)
{
    if (!member->input) {
        member_open(job, member);
        if (!member_read_first(job, member))
            return;
    }
    if (!job->admitted)
        take_first_config(job, member->input);
    compare_targets(job, member);
    compare_conditions(job, member);
    struct host *host = find_host(job, member->host);
    const int32_t number = job->facts.has_ranks ? member->rank.rank : (int32_t)job->admitted;
    member->host_scope = host->scope;
    member->scope = scope_add(&job->config->scopes, (struct scope){SCOPE_RANK, (char *)member->path,
                                                                   number, .parent = host->scope});
    member->state = MEMBER_ADMITTED;
    job->admitted++;
    job->facts.is_fleet = !job->facts.has_ranks && job->admitted == job->host_list.length;
    if (member->counts_whole_host)
        join_leader(job, member, host);
    member->shift = intervals_since_start(job, member);
    if (job->config->options.interval_ms && !member->knows_its_start)
        job_remark(job, member, NOTE_INFO,
                   "perf does not record when it started, so its intervals are lined up by number");
    member_advance(job, member);
}

/* Intervals can be lined up only if they have one length. */
static void agree_on_timing(struct job *job)
{
    struct stat_options *options = &job->config->options;
    uint64_t last_start_ns = 0, first_end_ns = UINT64_MAX;
    bool is_first = true, intervals_differ = false, knows_start = false;
    VEC_EACH (member, &job->all) {
        if (member->state != MEMBER_KNOWN)
            continue;
        intervals_differ |= !is_first && member->interval_ms != options->interval_ms;
        options->interval_ms = member->interval_ms;
        if (is_first || (options->repeat && (!member->repeat || member->repeat > options->repeat)))
            options->repeat = member->repeat;
        if (is_first || member->knows_its_start > knows_start ||
            (member->knows_its_start == knows_start &&
             member->started_at_ns < job->facts.started_at_ns))
            job->facts.started_at_ns = member->started_at_ns;
        knows_start |= member->knows_its_start;
        last_start_ns = MAX(last_start_ns, member->started_at_ns);
        first_end_ns = MIN(first_end_ns, member->ended_at_ns);
        is_first = false;
    }
    if (intervals_differ) {
        options->interval_ms = 0;
        job_remark(job, NULL, NOTE_WARNING,
                   "the recordings differ in -I, so only their totals can be shown");
    }
    if (last_start_ns > first_end_ns && !job->facts.has_ranks)
        job_remark(
            job, NULL, NOTE_WARNING,
            "the recordings were not all made at the same time, and the elapsed time is that "
            "of the longest: rates over it are as if they had been");
}

static void find_the_lone(struct job *job)
{
    AUTO(key_index_free) struct key_index hosts = {0};
    AUTO_FREE size_t *counts = xcalloc(job->all.length, sizeof(*counts));
    VEC_EACH (member, &job->all) {
        if (member->state == MEMBER_UNKNOWN)
            return;
        if (member->state == MEMBER_KNOWN)
            counts[key_index_add_name(&hosts, member->host)]++;
    }
    VEC_EACH (member, &job->all)
        member->is_alone_on_host = member->state == MEMBER_KNOWN && member->counts_whole_host &&
                                   counts[key_index_add_name(&hosts, member->host)] == 1;
}

void job_admit_known(struct job *job)
{
    const struct member *chosen = choose_job(job);
    if (!chosen)
        return;
    job->facts.has_ranks = chosen->rank.is_known;
    job->facts.settings.rank = chosen->rank;
    job->facts.settings.rank.job = xstrdup_or_null(chosen->rank.job);
    qsort(job->members.items, job->members.length, sizeof(struct member *), compare_members);
    VEC_EACH (member, &job->members) {
        if ((*member)->state == MEMBER_KNOWN)
            check_job(job, *member);
        if ((*member)->state == MEMBER_KNOWN)
            check_identity(job, *member);
        job->facts.has_several_hosts |=
            (*member)->state == MEMBER_UNKNOWN ||
            ((*member)->state == MEMBER_KNOWN && !text_equal((*member)->host, chosen->host));
    }
    agree_on_timing(job);
    find_the_lone(job);
    VEC_EACH (member, &job->members)
        if ((*member)->state == MEMBER_KNOWN)
            admit(job, *member);
}

void job_admit_latecomer(struct job *job, struct member *member)
{
    const int32_t interval_ms = job->config->options.interval_ms;
    check_job(job, member);
    if (member->state == MEMBER_KNOWN)
        check_identity(job, member);
    if (member->state == MEMBER_KNOWN && interval_ms && member->interval_ms != interval_ms)
        member_leave_out(job, member, "its intervals have another length than the others'");
    if (member->state == MEMBER_KNOWN)
        admit(job, member);
}
