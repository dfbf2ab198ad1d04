/* silent.c - tell an event that the PMU does not count from one that did not happen.
 * No driver checks a raw code, and a hypervisor may filter events: such an event opens, runs and
 * stays at 0. */
#include "pmu-events/catalog.h"
#include "stat/perf/perf.h"
#include "util/buffer.h"
#include "util/clock.h"
#include "util/text.h"

/* No core runs for this long without a stall, or without retiring something. */
#define TELLING_TIME_NS (100 * NS_PER_US)

/* The events of the built-in topdown that count whenever a core runs. */
static const struct {
    char cpuid[16]; /* how it starts */
    uint64_t configs[12];
} never_zero[] = {
    {"0x", {0x08, 0x11, 0x23, 0x24, 0x3a, 0x3b, 0x3d, 0x3e, 0x3f}},
    {"GenuineIntel",
     {0x3c, 0x13c, 0x10e, 0x19c, 0x2c2, 0x1a4, 0x2a4, 0x8a4, 0x10a4, 0x1c2, 0x600019c}},
    {"AuthenticAMD", {0x76, 0xc1, 0x7aa, 0x1000001a0, 0x1060001a0, 0x100001ea0, 0x2d6, 0xa2d6}},
};

static bool is_never_zero(const struct counter *counter, const char *cpuid)
{
    const struct event_encoding *encoding = &counter->encoding;
    const uint16_t levels = counter_levels(counter);
    if ((levels && !(levels & MODIFIER_USER)) || counter->modifiers.flags & MODIFIER_GUEST)
        return false;
    if (type_is_generic_hardware(encoding->type))
        return encoding_is(encoding, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND) ||
               encoding_is(encoding, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND);
    for (size_t i = 0; i < ARRAY_SIZE(never_zero); i++)
        for (const uint64_t *config = never_zero[i].configs; *config; config++)
            if (*config == encoding->config[0] && text_starts_with(cpuid, never_zero[i].cpuid))
                return true;
    return false;
}

/* Done once for a counter that has run and is still at 0. */
static void judge(struct counter *counter, uint64_t running_ns)
{
    if (counter->source_key & (PERF_KEY_IS_TRUSTED | PERF_KEY_IS_SILENT) || !running_ns)
        return;
    AUTO_FREE char *cpuid = cpuid_read(0);
    const bool is_bound_to_count = is_never_zero(counter, cpuid);
    if (encoding_is_unlisted(&counter->encoding) ||
        (is_bound_to_count && running_ns >= TELLING_TIME_NS))
        counter->source_key |= PERF_KEY_IS_SILENT;
    else if (!is_bound_to_count)
        counter->source_key |= PERF_KEY_IS_TRUSTED;
}

static struct counter *doubtful_counter(const struct perf_state *state,
                                        const struct reading *reading)
{
    struct counter *counter = &state->config->counters.items[reading->counter];
    return encoding_is_core_event(&counter->encoding) &&
                   !(counter->source_key & PERF_KEY_IS_TRUSTED)
               ? counter
               : NULL;
}

/* The kernel vouches for generic events. For a raw code, nothing tells a 0 from a filter. */
static bool is_unproven(const struct counter *counter)
{
    const uint64_t key = counter->source_key & (PERF_KEY_IS_TRUSTED | PERF_KEY_HAS_COUNTED);
    return encoding_is_core_event(&counter->encoding) && key == PERF_KEY_IS_TRUSTED &&
           !type_is_generic_hardware(counter->encoding.type);
}

static void note_unproven_zeros(struct perf_stat_config *config)
{
    enum { MOST_NAMED = 3 };
    AUTO_BUFFER struct buffer names = {0};
    uint32_t count = 0;
    VEC_EACH (counter, &config->counters)
        if (is_unproven(counter) && count++ < MOST_NAMED)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", counter->name);
    if (count > MOST_NAMED)
        buffer_printf(&names, " and %u more", count - MOST_NAMED);
    if (count)
        note_add(
            &config->notes, NOTE_INFO, 0,
            "%s stayed at 0; an event that the CPU lacks or a hypervisor filters reads the same",
            buffer_text(&names));
}

void perf_mark_silent_events(struct perf_state *state, struct round *round, size_t first)
{
    struct reading *readings = round->readings.items;
    for (size_t i = first; i < round->readings.length; i++) {
        struct counter *counter = &state->config->counters.items[readings[i].counter];
        if (readings[i].value && encoding_is_core_event(&counter->encoding))
            counter->source_key |= PERF_KEY_IS_TRUSTED | PERF_KEY_HAS_COUNTED;
    }
    for (size_t i = first; i < round->readings.length; i++) {
        struct counter *counter = doubtful_counter(state, &readings[i]);
        if (counter)
            judge(counter, readings[i].running_ns);
    }
    for (size_t i = first; i < round->readings.length; i++) {
        const struct counter *counter = doubtful_counter(state, &readings[i]);
        if (!counter || !(counter->source_key & PERF_KEY_IS_SILENT))
            continue;
        readings[i].not_counted = true;
        note_add(
            &state->config->notes, NOTE_LOST, round->time_ns,
            "%s opened and stayed at 0: this CPU lacks the event, or its hypervisor filters it",
            counter->name);
    }
    if (round->ends_run)
        note_unproven_zeros(state->config);
}
