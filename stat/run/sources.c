#include "stat/run/sources.h"

#include <sys/param.h>

#include "util/clock.h"

static bool is_needed(const struct perf_stat_config *config, const struct source_ops *ops)
{
    VEC_EACH (counter, &config->counters)
        if (counter->source == ops)
            return true;
    return ops->needs_no_counter;
}

int sources_open(struct source_set *set, struct perf_stat_config *config, struct error *err)
{
    set->config = config;
    VEC_EACH (offer, &config->sources) {
        if (!is_needed(config, offer->ops))
            continue;
        struct source *source = VEC_PUSH(&set->open);
        *source = (struct source){
            .ops = offer->ops, .settings = offer->settings, .config = config, .poll_fd = -1};
        if (source->ops->open)
            TRY(source->ops->open(source, err));
        set->needs_held_child |= source->needs_held_child;
        set->needs_usage_so_far |= source->needs_usage_so_far;
    }
    VEC_EACH (source, &set->open)
        if (source->waits_for_children)
            set->waiter = source;
    VEC_RESIZE(&set->switches, config->counters.length);
    return 0;
}

void sources_close(struct source_set *set)
{
    VEC_EACH (source, &set->open) {
        if (source->ops->close)
            source->ops->close(source);
        buffer_free(&source->filter);
    }
    set->waiter = NULL;
    VEC_FREE(&set->open);
    VEC_FREE(&set->switches);
}

int sources_attach(struct source_set *set, pid_t pid, struct error *err)
{
    const bool on = set->is_on = config_starts_at_exec(set->config);
    VEC_EACH (state, &set->switches)
        *state = (struct counter_switch){.is_on = on, .was_on = on};
    VEC_EACH (source, &set->open)
        if (source->ops->attach)
            TRY(source->ops->attach(source, pid, err));
    return 0;
}

void sources_detach(struct source_set *set)
{
    VEC_EACH (source, &set->open)
        if (source->ops->detach)
            source->ops->detach(source);
}

/* The kernel switches a group as a whole. */
static bool switches_with(const counter_list *counters, uint32_t index, uint32_t named)
{
    if (named == NO_INDEX || named == index)
        return true;
    const uint32_t group = counters->items[named].group;
    return group && counters->items[index].group == group;
}

void sources_start_clock(struct source_set *set, uint64_t now)
{
    set->timed_to = now;
    set->paused_ns = 0;
    VEC_EACH (state, &set->switches)
        state->off_ns = 0;
}

static void pass_time(struct source_set *set, uint64_t now)
{
    const uint64_t passed = now > set->timed_to ? now - set->timed_to : 0;
    set->timed_to += passed;
    set->paused_ns += set->is_on ? 0 : passed;
    VEC_EACH (state, &set->switches)
        state->off_ns += state->is_on ? 0 : passed;
}

void sources_time_round(struct source_set *set, struct round *round, uint64_t now)
{
    pass_time(set, now);
    round->paused_ns = MIN(set->paused_ns, round->elapsed_ns);
}

/* What has no value, or is only a clock of cstat's, does not keep counting on by itself. */
static void take_switch(struct source_set *set, uint32_t counter, bool on)
{
    const counter_list *counters = &set->config->counters;
    pass_time(set, clock_now_ns());
    set->is_on = on;
    for (uint32_t i = 0; i < set->switches.length; i++) {
        struct counter_switch *state = &set->switches.items[i];
        if (switches_with(counters, i, counter)) {
            state->is_on = on;
            state->was_on |= on;
        }
        set->is_on |= state->is_on && !counters->items[i].whole_target &&
                      count_has_value(counters->items[i].status);
    }
}

/* Switching takes time, which belongs to the window: some counters are on during it. */
int sources_enable(struct source_set *set, uint32_t counter, bool on, struct error *err)
{
    const counter_list *counters = &set->config->counters;
    if (on)
        take_switch(set, counter, on);
    VEC_EACH (source, &set->open) {
        const bool concerned =
            counter == NO_INDEX || counters->items[counter].source == source->ops;
        if (concerned && source->ops->enable)
            TRY(source->ops->enable(source, counter, on, err));
    }
    if (!on)
        take_switch(set, counter, on);
    return 0;
}

static bool was_off(const struct source_set *set, uint32_t index)
{
    const struct counter *counter = &set->config->counters.items[index];
    return !counter->whole_target && counter->anchor < set->switches.length &&
           !set->switches.items[counter->anchor].was_on;
}

/* A missing reading of a sparse counter means 0, so one that was off needs a reading that says so.
 */
static void add_uncounted_readings(const struct source_set *set, struct round *round,
                                   uint32_t counter)
{
    const struct target *target = &set->config->target;
    const size_t count = target->kind == TARGET_CPUS ? target->cpus.length : 1;
    for (size_t i = 0; i < count; i++) {
        struct reading *reading = round_add_reading(round, counter, 0);
        reading->cpu = target->kind == TARGET_CPUS ? target->cpus.items[i] : ANY_CPU;
        reading->enabled_ns = reading->running_ns = 0;
    }
}

static void mark_what_was_off(struct source_set *set, struct round *round)
{
    bool any = false;
    for (uint32_t i = 0; i < set->switches.length; i++) {
        const struct counter *counter = &set->config->counters.items[i];
        any |= was_off(set, i);
        if (was_off(set, i) && counter->sparse && !counter->hide_zero)
            add_uncounted_readings(set, round, i);
    }
    for (size_t i = 0; any && i < round->readings.length; i++)
        round->readings.items[i].not_counted |= was_off(set, round->readings.items[i].counter);
    VEC_EACH (state, &set->switches)
        state->was_on = state->is_on;
}

/* Only the kernel's counters are closed when their cgroup goes. */
static void drop_dormant_readings(const counter_list *counters, struct round *round)
{
    size_t kept = 0;
    VEC_EACH (reading, &round->readings)
        if (!counters->items[reading->counter].is_dormant)
            round->readings.items[kept++] = *reading;
    round->readings.length = kept;
}

static void mark_own_pauses(struct source_set *set, struct round *round)
{
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &set->config->counters.items[reading->counter];
        if (!counter->whole_target && counter->anchor < set->switches.length &&
            set->switches.items[counter->anchor].off_ns > set->paused_ns)
            reading->own_paused_ns = set->switches.items[counter->anchor].off_ns - set->paused_ns;
    }
    sources_start_clock(set, set->timed_to);
}

int sources_read(struct source_set *set, struct round *round, struct error *err)
{
    VEC_EACH (source, &set->open)
        TRY(source->ops->read(source, round, err));
    mark_what_was_off(set, round);
    mark_own_pauses(set, round);
    if (set->config->followed_cgroups)
        drop_dormant_readings(&set->config->counters, round);
    return 0;
}

bool sources_take_wait(struct source_set *set, pid_t pid, int status)
{
    VEC_EACH (source, &set->open)
        if (source->ops->on_wait && source->ops->on_wait(source, pid, status))
            return true;
    return false;
}

bool sources_want_to_stop(const struct source_set *set)
{
    VEC_EACH (source, &set->open)
        if (source->wants_to_stop)
            return true;
    return false;
}
