#include "synth/read/restore.h"

#include "synth/private/wire.h"
#include "synth/read/perf_head.h"
#include "util/text.h"

#define INSTANCE_LIMIT (1U << 18) /* of all counters together */

/* What the item owned is then the config's, and the item gets something to free in its place. */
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
    SWAP(restorer->config->target, session->target);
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

static bool restore_thread(struct restorer *restorer, union item *item)
{
    struct target *target = &restorer->config->target;
    if (item->thread.index > target->threads.length)
        return false;
    if (item->thread.index == target->threads.length)
        VEC_RESIZE(&target->threads, target->threads.length + 1);
    target->threads.items[item->thread.index] = item->thread.thread;
    return true;
}

static bool restore_note(struct restorer *restorer, union item *item)
{
    if (!item->note.text)
        return false;
    struct note *note = VEC_PUSH(&restorer->config->notes);
    SWAP(*note, item->note);
    return true;
}

static bool restore_metrics(struct restorer *restorer, union item *item)
{
    SWAP(restorer->metrics, item->metrics);
    return true;
}

static bool add_reading(struct restorer *restorer, const struct reading *reading)
{
    const struct perf_stat_config *config = restorer->config;
    *VEC_PUSH(&restorer->round->readings) = *reading;
    return reading->counter < config->counters.length && reading->cpu >= ANY_CPU &&
           reading->cpu < CPU_LIMIT &&
           (reading->thread == NO_INDEX || reading->thread < config->target.threads.length);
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
    const struct distribution distribution = {
        .count = stored->samples,
        .minimum = stored->minimum,
        .maximum = stored->maximum,
        .sum_of_squares = (uint128_t)stored->squares_high << 64 | stored->squares_low,
    };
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
           item->round.time_ns <= INT64_MAX && item->round.elapsed_ns <= INT64_MAX;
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
    [ITEM_END] = restore_end,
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
