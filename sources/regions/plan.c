#include "sources/regions/plan.h"

#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "stat/usage.h"

/* Every PMU has room for so many at once, even beside the watchdog. */
#define HARDWARE_BATCH 4

enum { WORD_ENABLED = 1, WORD_VALUES = 3, USAGE_WORDS = 4 };

struct planner {
    struct perf_state perf;
    marks_memory *head;
    region_word_list *words;
    uint32_t events;
};

static bool is_loose(const struct perf_state *perf, const struct perf_group *group)
{
    const struct counter *leader = perf_member(perf, group, 0);
    return !leader->group && !leader->encoding.needs_slots &&
           !(leader->modifiers.flags & (MODIFIER_PINNED | MODIFIER_EXCLUSIVE));
}

static bool opens_whole(const struct perf_state *perf, const struct perf_group *group)
{
    int fds[HARDWARE_BATCH];
    size_t count = 0;
    for (; count < group->members.length; count++) {
        fds[count] = perf_open_member(perf, group, count, (struct perf_site){.cpu = ANY_CPU},
                                      count ? fds[0] : -1);
        if (fds[count] < 0)
            break;
    }
    for (size_t i = 0; i < count; i++)
        close(fds[i]);
    return count == group->members.length;
}

static void try_joining(const struct perf_state *perf, struct perf_group *into,
                        struct perf_group *from)
{
    const size_t length = into->members.length;
    const bool software = perf_group_is_software(perf, into);
    if (!length || !from->members.length || software != perf_group_is_software(perf, from))
        return;
    if (!software &&
        (!is_loose(perf, into) || !is_loose(perf, from) ||
         length + from->members.length > HARDWARE_BATCH ||
         perf_member(perf, into, 0)->encoding.pmu != perf_member(perf, from, 0)->encoding.pmu))
        return;
    VEC_EACH (member, &from->members)
        *VEC_PUSH(&into->members) = *member;
    if (software || opens_whole(perf, into))
        from->members.length = 0;
    else
        into->members.length = length;
}

/* Each group costs a mark one system call. */
static void join_groups(struct perf_state *perf)
{
    VEC_EACH (from, &perf->groups)
        for (struct perf_group *into = perf->groups.items; into < from; into++)
            try_joining(perf, into, from);
}

static marks_group *add_group(struct planner *planner, uint32_t kind, uint32_t words)
{
    marks_memory *head = planner->head;
    marks_group *group = &head->groups[head->group_count++];
    *group = (marks_group){kind, head->words, words, planner->events, 0};
    head->words += words;
    return group;
}

static int add_perf_group(struct planner *planner, const struct perf_group *from, struct error *err)
{
    marks_memory *head = planner->head;
    const uint32_t count = (uint32_t)from->members.length;
    if (head->group_count == CSTAT_MARKS_GROUPS_ || planner->events + count > CSTAT_MARKS_EVENTS_ ||
        head->words + WORD_VALUES + count > CSTAT_MARKS_WORDS_)
        return error_set(err, E2BIG, "a region can count at most %d events, in %d groups",
                         CSTAT_MARKS_EVENTS_, CSTAT_MARKS_GROUPS_);
    marks_group *group = add_group(planner, CSTAT_MARKS_PERF_, WORD_VALUES + count);
    for (; group->events < count; group->events++) {
        perf_describe_for_thread(perf_member(&planner->perf, from, group->events), !group->events,
                                 head->attributes[planner->events++]);
        *VEC_PUSH(planner->words) = (struct region_word){
            from->members.items[group->events], group->first_word + WORD_VALUES + group->events,
            group->first_word + WORD_ENABLED};
    }
    return 0;
}

static uint32_t first_word_of(struct planner *planner, uint32_t kind)
{
    for (uint32_t i = 0; i < planner->head->group_count; i++)
        if (planner->head->groups[i].kind == kind)
            return planner->head->groups[i].first_word;
    return add_group(planner, kind, kind == CSTAT_MARKS_USAGE_ ? USAGE_WORDS : 1)->first_word;
}

/* A thread's clock and resource accounting stand in for what perf_event_open refuses. */
static void add_stand_in(struct planner *planner, uint32_t index)
{
    static const uint8_t usage_words[] = {[PERF_COUNT_SW_PAGE_FAULTS] = CSTAT_MARKS_FAULTS_,
                                          [PERF_COUNT_SW_CONTEXT_SWITCHES] = CSTAT_MARKS_SWITCHES_,
                                          [PERF_COUNT_SW_PAGE_FAULTS_MIN] = CSTAT_MARKS_MINOR_,
                                          [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = CSTAT_MARKS_MAJOR_};
    struct counter *counter = &planner->perf.config->counters.items[index];
    if (counter->source != &perf_source || counter->status != COUNT_NOT_SUPPORTED ||
        !usage_value_of(counter, &(struct usage){0}, &(uint64_t){0}))
        return;
    const uint32_t word =
        encoding_is_clock(&counter->encoding)
            ? first_word_of(planner, CSTAT_MARKS_CPU_CLOCK_)
            : first_word_of(planner, CSTAT_MARKS_USAGE_) + usage_words[counter->encoding.config[0]];
    *VEC_PUSH(planner->words) = (struct region_word){index, word, NO_INDEX};
    counter->status = COUNT_OK;
    free(counter->reason);
    counter->reason = NULL;
}

static int make_plan(struct planner *planner, struct error *err)
{
    struct perf_state *perf = &planner->perf;
    VEC_EACH (counter, &perf->config->counters)
        if (counter->source == &perf_source && (counter->filter || counter->instances.length))
            counter_set_status(counter, COUNT_NOT_SUPPORTED,
                               "a region cannot count an event with a filter or of several PMUs");
    TRY(perf_plan_groups(perf, err));
    TRY(perf_probe_groups(perf, err));
    join_groups(perf);
    for (uint32_t i = 0; i < perf->config->counters.length; i++)
        add_stand_in(planner, i);
    /* The hardware's come last, where they count the least of the marks. */
    VEC_EACH (group, &perf->groups)
        if (group->members.length && perf_group_is_software(perf, group))
            TRY(add_perf_group(planner, group, err));
    VEC_EACH (group, &perf->groups)
        if (!perf_group_is_software(perf, group))
            TRY(add_perf_group(planner, group, err));
    return 0;
}

int region_plan(struct perf_stat_config *config, marks_memory *head, region_word_list *words,
                struct error *err)
{
    struct planner planner = {{.config = config}, head, words};
    const int result = make_plan(&planner, err);
    VEC_EACH (fd, &planner.perf.warm_fds)
        close_fd(fd);
    VEC_EACH (group, &planner.perf.groups)
        VEC_FREE(&group->members);
    VEC_FREE(&planner.perf.warm_fds);
    VEC_FREE(&planner.perf.groups);
    return result;
}
