#include "synth/read/restore.h"

#include "aggr/modes.h"
#include "synth/private/wire.h"
#include "synth/read/perf_head.h"
#include "util/text.h"

#define INSTANCE_LIMIT (1U << 18) /* of all counters together */

/* Moves a value from the item to the config. The config's old value is freed with the item. */
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        const __auto_type swapped = (a);                                                           \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

/* Each returns false if the item contradicts what came before it. */
typedef bool restore_fn(struct restorer *restorer, union item *item);

static bool restore_session(struct restorer *restorer, union item *item)
{
    struct session_item *session = &item->session;
    if (restorer->has_session || !session->target.title)
        return false;
    restorer->has_session = restorer->config->machine.is_recorded = true;
    restorer->started_at_ns = session->started_at_ns;
    restorer->config->options = session->options;
    restorer->settings.syscalls_top = session->syscalls_top;
    SWAP(restorer->config->target, session->target);

    const uint32_t mode =
        session->rows ? aggr_mode_named(session->rows) : session->options.aggregation;
    aggr_mode_choose(&restorer->config->options, mode == NO_INDEX ? AGGR_GLOBAL : mode);
    if (mode == NO_INDEX)
        note_add(&restorer->config->notes, NOTE_LOST, 0,
                 "the recorded rows by %s need a later cstat; these are the totals", session->rows);
    return true;
}

static bool restore_machine(struct restorer *restorer, union item *item)
{
    struct machine *machine = &restorer->config->machine;
    if (machine->topology.length)
        return false;
    SWAP(*machine, item->machine);
    machine->is_recorded = true;
    return true;
}

static bool restore_cpu(struct restorer *restorer, union item *item)
{
    struct machine *machine = &restorer->config->machine;
    if ((size_t)item->cpu.number != machine->topology.length)
        return false;
    *VEC_PUSH(&machine->topology) = item->cpu.topology;
    return true;
}

static const struct pmu *restore_pmu(struct pmu_set *set, struct pmu *pmu)
{
    if (!pmu->name)
        return NULL;
    VEC_EACH (known, &set->loaded)
        if (text_equal((*known)->name, pmu->name))
            return *known;
    struct pmu *added = *VEC_PUSH(&set->loaded) = xcalloc(1, sizeof(*added));
    SWAP(*added, *pmu);
    return added;
}

/* Version 1 had neither flag, and only a syscall's time had a distribution. */
static void migrate_counter(struct counter *counter)
{
    counter->is_pattern = counter->hidden && counter->sparse;
    counter->has_distribution =
        text_starts_with(counter->name, "syscall.") && text_ends_with(counter->name, ".time");
}

static bool restore_counter(struct restorer *restorer, union item *item)
{
    counter_list *counters = &restorer->config->counters;
    struct counter *counter = &item->counter.counter;
    const uint32_t index = item->counter.index;
    restorer->instances += index == counters->length ? item->counter.instances : 0;
    if (restorer->instances > INSTANCE_LIMIT || index > counters->length ||
        index >= COUNTER_LIMIT || counter->anchor > index || !counter->name ||
        (counter->status != COUNT_OK && !counter->reason))
        return false;
    if (restorer->version == 1)
        migrate_counter(counter);
    counter->encoding.pmu = restore_pmu(&restorer->config->catalog.pmus, &item->counter.pmu);
    if (index == counters->length) {
        VEC_RESIZE(counters, counters->length + 1);
        /* Metrics ask how many there are; what they were does not matter any more. */
        if (item->counter.instances)
            VEC_RESIZE(&counter->instances, item->counter.instances);
    } else {
        /* The display holds on to these. */
        SWAP(counters->items[index].name, counter->name);
        SWAP(counters->items[index].cgroup, counter->cgroup);
        SWAP(counters->items[index].instances, counter->instances);
    }
    SWAP(counters->items[index], *counter);
    return true;
}

static bool restore_scope(struct restorer *restorer, union item *item)
{
    struct scope_table *scopes = &restorer->config->scopes;
    struct scope scope = item->scope.scope;
    const uint32_t index = item->scope.index;
    if (index > scopes->all.length || (scope.parent != NO_INDEX && scope.parent >= index))
        return false;
    scope.kind = scope_kind_named(item->scope.kind);
    if (index == scopes->all.length)
        scope_add(scopes, scope);
    else
        scope_rename(scopes, index, scope.name ? scope.name : "");
    return true;
}

static bool restore_thread(struct restorer *restorer, union item *item)
{
    const struct scope_item thread = {
        item->scope.index,
        (char *)scope_kinds[SCOPE_THREAD].name,
        {.name = item->scope.scope.name, .id = item->scope.scope.id, .parent = NO_INDEX}};
    return restore_scope(restorer, &(union item){.scope = thread});
}

static bool restore_note(struct restorer *restorer, union item *item)
{
    if (!item->note.text)
        return false;
    struct note *note = VEC_PUSH(&restorer->config->notes);
    SWAP(*note, item->note);
    return true;
}

static bool restore_condition(struct restorer *restorer, union item *item)
{
    if (!item->condition.key || !item->condition.value)
        return false;
    struct condition *condition = VEC_PUSH(&restorer->config->conditions);
    SWAP(*condition, item->condition);
    return true;
}

static bool restore_metrics(struct restorer *restorer, union item *item)
{
    item->settings.syscalls_top = restorer->settings.syscalls_top;
    SWAP(restorer->settings, item->settings);
    SWAP(restorer->settings.rank, item->settings.rank);
    return true;
}

static bool restore_rank(struct restorer *restorer, union item *item)
{
    item->rank.is_known = true;
    if (item->rank.size && item->rank.rank >= item->rank.size)
        return false;
    SWAP(restorer->settings.rank, item->rank);
    return true;
}

static bool add_reading(struct restorer *restorer, const struct reading *reading)
{
    const struct perf_stat_config *config = restorer->config;
    *VEC_PUSH(&restorer->round->readings) = *reading;
    return reading->counter < config->counters.length && reading->cpu >= ANY_CPU &&
           reading->cpu < CPU_LIMIT &&
           (reading->scope == NO_INDEX || reading->scope < config->scopes.all.length);
}

static bool restore_stats(struct restorer *restorer, union item *item)
{
    if (item->stats.count > restorer->stats->readings.length - restorer->stats_used)
        return false;
    for (uint32_t i = 0; i < item->stats.count; i++)
        if (!add_reading(restorer, &restorer->stats->readings.items[restorer->stats_used++]))
            return false;
    return true;
}

static bool restore_reading(struct restorer *restorer, union item *item)
{
    struct reading_item *stored = &item->reading;
    AUTO(distribution_free)
    struct distribution distribution = {
        .count = stored->samples,
        .minimum = stored->minimum,
        .maximum = stored->maximum,
        .sum_of_squares = (uint128_t)stored->squares_high << 64 | stored->squares_low,
        .sum = stored->reading.value - (uint64_t)stored->unsampled,
    };
    if (!distribution_parse_buckets(&distribution, stored->buckets))
        return false;
    stored->reading.distribution = NO_INDEX;
    if (stored->has_distribution)
        round_attach_distribution(restorer->round, &stored->reading, &distribution);
    return add_reading(restorer, &stored->reading);
}

static bool restore_round(struct restorer *restorer, union item *item)
{
    item->round.readings = restorer->round->readings;
    item->round.distributions = restorer->round->distributions;
    *restorer->round = item->round;
    restorer->has_round = true;
    return (item->round.kind == ROUND_INTERVAL) == (restorer->config->options.interval_ms != 0) &&
           item->round.time_ns <= INT64_MAX && item->round.elapsed_ns <= INT64_MAX &&
           item->round.paused_ns <= item->round.elapsed_ns;
}

static bool restore_end(struct restorer *restorer, union item *item)
{
    restorer->has_end = true;
    SWAP(restorer->failure, item->end.failure);
    return true;
}

static restore_fn *const restorers[ITEM_TAGS] = {
    [ITEM_SESSION] = restore_session, [ITEM_MACHINE] = restore_machine,
    [ITEM_CPU] = restore_cpu,         [ITEM_COUNTER] = restore_counter,
    [ITEM_THREAD] = restore_thread,   [ITEM_NOTE] = restore_note,
    [ITEM_METRICS] = restore_metrics, [ITEM_STATS] = restore_stats,
    [ITEM_READING] = restore_reading, [ITEM_ROUND] = restore_round,
    [ITEM_END] = restore_end,         [ITEM_SCOPE] = restore_scope,
    [ITEM_RANK] = restore_rank,       [ITEM_CONDITION] = restore_condition,
};

/* The session comes first, the machine in the same message, and nothing after a round or the end.
 */
static bool is_in_order(const struct restorer *restorer, uint64_t tag, bool is_first_message)
{
    return !restorer->has_round && !restorer->has_end &&
           (restorer->has_session || tag == ITEM_SESSION) &&
           (is_first_message || (tag != ITEM_MACHINE && tag != ITEM_CPU));
}

const char *restore_message(struct restorer *restorer, struct cursor message)
{
    const bool is_first_message = !restorer->has_session;
    for (struct wire_value value; wire_next(&message, &value);) {
        const struct item_type *type = item_type_of(value.tag);
        union item item;
        if (!type)
            continue;
        if (!is_in_order(restorer, value.tag, is_first_message))
            return "an item of cstat's is out of order";
        const bool is_whole = wire_take_item(type, value.bytes, &item) && value.is_bytes;
        const bool fits = is_whole && restorers[value.tag](restorer, &item);
        wire_free_item(type, &item);
        if (!fits)
            return is_whole ? "an item of cstat's contradicts those before it"
                            : "an item of cstat's is malformed, or has a value of a later release";
    }
    return message.failed ? "an item of cstat's has an impossible size" : NULL;
}
