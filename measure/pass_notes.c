/* pass_notes.c - what a reader must know of counts that come from several runs of a command. */
#include <inttypes.h>

#include "measure/passes.h"
#include "stat/perf/fit.h"
#include "util/buffer.h"
#include "util/clock.h"

/* A repeatable program's instructions differ by far less than this share; its time is noisier. */
#define INSTRUCTIONS_TOLERANCE 0.02
#define TIME_TOLERANCE 0.25
#define TIME_NOISE_NS (20 * NS_PER_MS)
#define MOST_NAMES 5

#define UNEQUAL "the passes did unequal work, so counts of different passes do not compare: "

/* The passes with the least and the most of something. */
struct extremes {
    size_t low, high;
    uint64_t least, most;
};

static void extremes_offer(struct extremes *extremes, size_t pass, uint64_t amount)
{
    if (!extremes->low || amount < extremes->least) {
        extremes->low = pass;
        extremes->least = amount;
    }
    if (!extremes->high || amount > extremes->most) {
        extremes->high = pass;
        extremes->most = amount;
    }
}

static bool differ(const struct extremes *extremes, double tolerance, uint64_t noise)
{
    const uint64_t gap = extremes->most - extremes->least;
    return gap > noise && (double)gap > (double)extremes->most * tolerance;
}

static void note_unequal_work(const struct passes *passes, note_list *notes)
{
    struct extremes instructions = {0}, time = {0}, status = {0};
    bool all_have_witness = true;
    for (size_t i = 0; i < passes->work.length; i++) {
        const struct pass_work *work = &passes->work.items[i];
        all_have_witness &= work->instructions > 0;
        if (work->instructions)
            extremes_offer(&instructions, i + 1, work->instructions);
        extremes_offer(&time, i + 1, work->time_ns);
        extremes_offer(&status, i + 1, (uint64_t)work->status);
    }
    if (status.least != status.most)
        note_add(notes, NOTE_LOST, 0,
                 UNEQUAL "pass %zu ended with status %" PRIu64 " and pass %zu with %" PRIu64,
                 status.low, status.least, status.high, status.most);
    else if (differ(&instructions, INSTRUCTIONS_TOLERANCE, 0))
        note_add(notes, NOTE_LOST, 0,
                 UNEQUAL "pass %zu ran %" PRIu64 " instructions and pass %zu ran %" PRIu64,
                 instructions.low, instructions.least, instructions.high, instructions.most);
    else if (!all_have_witness && differ(&time, TIME_TOLERANCE, TIME_NOISE_NS))
        note_add(notes, NOTE_LOST, 0, UNEQUAL "pass %zu took %.0f ms and pass %zu took %.0f ms",
                 time.low, (double)time.least / NS_PER_MS, time.high,
                 (double)time.most / NS_PER_MS);
}

/* Of many repeats, the first that was unequal is enough. */
static bool has_told_of_unequal_work(const note_list *notes)
{
    VEC_EACH (note, notes)
        if (strncmp(note->text, UNEQUAL, strlen(UNEQUAL)) == 0)
            return true;
    return false;
}

static bool spans_passes(const counter_list *counters, const struct metric_instance *instance)
{
    uint32_t pass = 0;
    for (size_t i = 0; i < instance->metric->value_inputs; i++) {
        const struct counter *counter = &counters->items[instance->counters[i]];
        if (!perf_competes(counter) || !counter->pass)
            continue;
        if (pass && counter->pass != pass)
            return true;
        pass = counter->pass;
    }
    return false;
}

static void note_split_metrics(struct perf_stat_config *config)
{
    AUTO(string_list_free) string_list names = {0};
    AUTO_BUFFER struct buffer text = {0};
    const metric_instance_list *instances = metrics_instances(config->metrics);
    VEC_EACH (instance, instances) {
        const char *name = instance->metric->definition->name;
        if (spans_passes(&config->counters, instance) && !string_list_has(&names, name))
            string_list_add(&names, name);
    }
    for (size_t i = 0; i < names.length && i < MOST_NAMES; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", names.items[i]);
    if (names.length > MOST_NAMES)
        buffer_printf(&text, " and %zu more", names.length - MOST_NAMES);
    if (names.length)
        note_add(&config->notes, NOTE_INFO, 0,
                 "computed from the events of several passes, as they do not fit in one: %s",
                 buffer_text(&text));
}

/* The kernel does not tell of the counters that others hold. */
static void note_turns(struct perf_stat_config *config, const struct round *joined)
{
    VEC_EACH (reading, &joined->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        if (perf_competes(counter) && !counter->unscaled && !counter->cgroup &&
            reading->running_ns < reading->enabled_ns) {
            note_add(&config->notes, NOTE_LOST, 0,
                     "some events %s: another program holds counters of the PMU",
                     reading->running_ns ? "took turns all the same, so their counts are not exact"
                                         : "never ran");
            return;
        }
    }
}

void passes_add_notes(const struct passes *passes)
{
    struct perf_stat_config *config = &passes->measure->config;
    note_turns(config, &passes->joined);
    if (passes->work.length < 2)
        return;
    note_add(&config->notes, NOTE_INFO, 0,
             "counted in %zu passes; the times and the software events are those of the first",
             passes->work.length);
    note_split_metrics(config);
    if (!has_told_of_unequal_work(&config->notes))
        note_unequal_work(passes, &config->notes);
}
