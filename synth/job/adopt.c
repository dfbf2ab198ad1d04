/* adopt.c - match a recording's counters and scopes with the job's. */
#include "synth/job/internal.h"
#include "util/text.h"

static const struct pmu *adopt_pmu(struct pmu_set *set, const struct pmu *pmu)
{
    if (!pmu)
        return NULL;
    VEC_EACH (known, &set->loaded)
        if (text_equal((*known)->name, pmu->name))
            return *known;
    struct pmu *added = *VEC_PUSH(&set->loaded) = xcalloc(1, sizeof(*added));
    *added = (struct pmu){
        .name = xstrdup(pmu->name), .is_core = pmu->is_core, .is_uncore = pmu->is_uncore};
    return added;
}

static void append_part(struct buffer *key, const char *text)
{
    buffer_append(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* A counter that was added for a pattern is of that pattern's event. One that appears only where it
 * has something to show is of none. */
static uint32_t find_event(struct job *job, const struct counter *counter, uint32_t index)
{
    if (counter->anchor != index)
        return job->event_of.items[counter->anchor];
    if (counter->hide_zero && !counter->is_pattern)
        return NO_INDEX;
    AUTO_FREE char *name = counter->filter ? xasprintf("%s (%s)", counter->name, counter->filter)
                                           : xstrdup(counter->name);
    const uint32_t event = key_index_add_name(&job->event_keys, name);
    if (event == job->events.length)
        VEC_PUSH(&job->events)->is_of_socket = counter_is_of_socket(counter);
    return event;
}

static void add_counter(struct job *job, const struct input *input, const struct counter *own)
{
    struct perf_stat_config *config = job->config;
    const uint32_t index = (uint32_t)config->counters.length;
    struct counter *counter = counter_add_copy(&config->counters, own);
    counter->encoding.pmu = adopt_pmu(&config->catalog.pmus, own->encoding.pmu);
    if (own->anchor < input->counters.length)
        counter->anchor = input->counters.items[own->anchor];
    counter->is_elapsed |= counter->whole_target;
    /* Each rank or host has an elapsed time of its own. */
    counter->whole_target &= !scope_kind_is_of_job(job->rows_by);
    const uint32_t event = find_event(job, counter, index);
    *VEC_PUSH(&job->event_of) = event;
}

/* The second `cycles` of one recording matches the second of another. */
static uint32_t match_counter(struct job *job, const struct member *member,
                              const struct counter *own)
{
    AUTO_BUFFER struct buffer key = {0};
    append_part(&key, own->name);
    append_part(&key, own->cgroup);
    append_part(&key, own->filter);
    append_part(&key, own->encoding.unit);
    buffer_append(&key, &(char){(char)(own->in_summary | own->hidden << 1)}, 1);
    for (;; buffer_append_text(&key, "+")) {
        const uint32_t index = key_index_add(&job->counter_keys, key.data, key.length);
        if (index == job->config->counters.length)
            add_counter(job, member->input, own);
        bool is_taken = false;
        VEC_EACH (taken, &member->input->counters)
            is_taken |= *taken == index;
        if (!is_taken)
            return index;
    }
}

static void mark_event(struct member *member, uint32_t event)
{
    if (event >= member->has_event.length)
        VEC_RESIZE(&member->has_event, (size_t)event + 1);
    member->has_event.items[event] = true;
}

/* The job has a value if any member has one, and that is distorted if any member's is. */
static void adopt_status(struct job *job, struct member *member, const struct counter *own,
                         uint32_t index)
{
    struct counter *counter = &job->config->counters.items[index];
    const uint32_t event = job->event_of.items[index];
    if (!count_has_value(own->status))
        return;
    if (!count_has_value(counter->status) || own->status > counter->status) {
        counter->status = own->status;
        free(counter->reason);
        counter->reason = xstrdup_or_null(own->reason);
    }
    if (event == NO_INDEX)
        return;
    job->events.items[event].is_counted = true;
    mark_event(member, event);
    if (member->leader && job->events.items[event].is_of_socket)
        mark_event(member->leader, event);
}

static void adopt_scopes(struct job *job, const struct member *member)
{
    struct input *input = member->input;
    const struct scope_table *own = &input->config.scopes;
    while (input->scopes.length < own->all.length) {
        struct scope scope = own->all.items[input->scopes.length];
        scope.parent = scope.parent == NO_INDEX ? member->scope : input->scopes.items[scope.parent];
        if (scope_kind_is_of_job(scope.kind))
            scope.kind = SCOPE_NONE;
        const uint32_t index = scope_add(&job->config->scopes, scope);
        *VEC_PUSH(&input->scopes) = index;
    }
    while (input->renames_seen < own->renamed.length) {
        const uint32_t index = own->renamed.items[input->renames_seen++];
        scope_rename(&job->config->scopes, input->scopes.items[index], own->all.items[index].name);
    }
}

/* A rank's rates are by its own elapsed time. */
static void add_elapsed_counter(struct job *job, const struct member *member)
{
    static char name[] = "elapsed";
    const struct counter elapsed = {
        .name = name,
        .encoding = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}, .scale = 1},
        .anchor = NO_INDEX,
        .hidden = true,
        .hide_zero = true,
        .is_elapsed = true,
    };
    job->config->elapsed_counter = match_counter(job, member, &elapsed);
    job->config->has_elapsed_counter = true;
}

void member_adopt_changes(struct job *job, struct member *member)
{
    struct input *input = member->input;
    const counter_list *counters = &input->config.counters;
    while (input->counters.length < counters->length) {
        const uint32_t index = match_counter(job, member, &counters->items[input->counters.length]);
        *VEC_PUSH(&input->counters) = index;
    }
    for (size_t i = 0; i < counters->length; i++)
        adopt_status(job, member, &counters->items[i], input->counters.items[i]);
    if (scope_kind_is_of_job(job->rows_by) && !job->config->has_elapsed_counter)
        add_elapsed_counter(job, member);
    adopt_scopes(job, member);
    while (input->notes_seen < input->config.notes.length) {
        const struct note *note = &input->config.notes.items[input->notes_seen++];
        job_adopt_note(job, member, note);
    }
}

static bool is_marked(const struct member *member, uint32_t event)
{
    return member && event < member->has_event.length && member->has_event.items[event];
}

/* One recording of a host is enough for a socket's counter. */
static bool lacks(const struct job *job, const struct member *member, uint32_t event)
{
    return event != NO_INDEX && job->events.items[event].is_counted && !is_marked(member, event) &&
           !(job->events.items[event].is_of_socket && is_marked(member->leader, event));
}

static void compare_counters(struct job *job, struct member *member)
{
    AUTO_BUFFER struct buffer names = {0};
    AUTO(key_index_free) struct key_index named = {0};
    for (; member->counters_compared < job->event_of.length; member->counters_compared++) {
        const uint32_t index = (uint32_t)member->counters_compared;
        const uint32_t event = job->event_of.items[index];
        struct counter *counter = &job->config->counters.items[index];
        if (!lacks(job, member, event))
            continue;
        *VEC_PUSH(&member->lacked) = index;
        counter->is_partial = true;
        const uint32_t known = key_index_count(&named);
        if (counter->anchor == index && key_index_add(&named, &event, sizeof(event)) == known)
            buffer_printf(&names, "%s%s", known ? ", " : "",
                          key_index_name(&job->event_keys, event));
    }
    if (names.length)
        job_fault(job, member, "different events: did not count %s, which others did",
                  buffer_text(&names));
}

void job_compare_counters(struct job *job)
{
    VEC_EACH (member, &job->members)
        if ((*member)->state == MEMBER_ADMITTED &&
            (*member)->counters_compared < job->event_of.length)
            compare_counters(job, *member);
}
