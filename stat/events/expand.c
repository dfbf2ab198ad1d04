#include "stat/events/events.h"

#include "pmu-events/pmu.h"
#include "stat/perf/source.h"
#include "util/text.h"

/* A topdown pseudo event shares only its name with the small cores' event. */
static bool can_merge(const struct perf_stat_config *config, const encoding_list *encodings)
{
    VEC_EACH (encoding, encodings)
        if (!encoding->is_hybrid || encoding->needs_slots)
            return false;
    return config->options.hybrid_merge && encodings->length > 1;
}

static bool spans_units(const encoding_list *encodings)
{
    VEC_EACH (encoding, encodings)
        if (encoding > encodings->items && encoding->pmu && !encoding->joins_previous)
            return true;
    return false;
}

/* Rows must be told apart, and one that covers some of the cores must say so. */
static char *name_row(const char *typed, const encoding_list *encodings,
                      const struct event_encoding *encoding, bool is_split)
{
    const char *name = encoding->name ? encoding->name : typed;
    const bool is_one_of_several = spans_units(encodings);
    if (!encoding->pmu || !(is_split || is_one_of_several || encoding->is_hybrid))
        return xstrdup(name);
    if (encoding->pmu->is_core && !encoding->name && !encoding->from_libpfm)
        return event_text_on_pmu(typed, encoding->pmu);
    AUTO_FREE char *unit = is_split ? xstrdup(encoding->pmu->name) : pmu_unit_name(encoding->pmu);
    return is_split || is_one_of_several ? xasprintf("%s [%s]", name, unit) : xstrdup(name);
}

static uint16_t implied_modifiers(const struct event_encoding *encoding)
{
    const uint16_t level = encoding->excludes_user ? MODIFIER_KERNEL : MODIFIER_USER;
    return (encoding->excludes_user != encoding->excludes_kernel ? level : 0) |
           (encoding->excludes_host ? MODIFIER_GUEST : 0);
}

void expand_event(struct perf_stat_config *config, const char *typed,
                  const encoding_list *encodings, struct modifiers modifiers, bool split_instances)
{
    const bool merges = can_merge(config, encodings);
    const bool splits = split_instances && encodings->length > 1 &&
                        encodings->items[1].joins_previous && encodings->items[0].pmu->is_uncore;
    struct counter *counter = NULL;
    VEC_EACH (encoding, encodings) {
        struct event_encoding nameless = *encoding;
        nameless.name = NULL;
        if (counter && (merges || (encoding->joins_previous && !splits))) {
            *VEC_PUSH(&counter->instances) = nameless;
            continue;
        }
        AUTO_FREE char *name = merges ? xstrdup(encoding->name ? encoding->name : typed)
                                      : name_row(typed, encodings, encoding, splits);
        counter = counter_add(&config->counters, name, &perf_source);
        counter->encoding = nameless;
        counter->modifiers = modifiers;
        counter->modifiers.flags |= implied_modifiers(encoding);
        if (encoding->pmu && encoding->pmu->is_unused)
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "this machine has no CPU of %s",
                               encoding->pmu->name);
        if (encoding->is_level && config->options.interval_ms > 0)
            counter_set_status(counter, COUNT_NOT_SUPPORTED,
                               "%s is a level, which has no change by interval; leave out -I",
                               name);
    }
}
