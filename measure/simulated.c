/* simulated.c - from --simulate, --per-function and --annotate to the simulated counters. */
#include "measure/measure.h"

#include "sources/simulation/annotation.h"
#include "sources/simulation/objdump.h"
#include "sources/tasks/tasks.h"
#include "stat/events/events.h"

bool simulated_has_counter(const counter_list *counters)
{
    VEC_EACH (counter, counters)
        if (counter_name_is_simulated(counter->name))
            return true;
    return false;
}

static int prepare_annotation(struct simulation_settings *settings, struct error *err)
{
    AUTO_FREE char *objdump = NULL;
    if (!*settings->annotate)
        return error_set(err, EINVAL, "--annotate needs the name of a function");
    TRY(objdump_find(&objdump, err));
    settings->annotation = annotation_new(settings->annotate);
    return 0;
}

int simulated_add_events(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    struct simulation_settings *settings = &measure->simulation;
    const bool is_asked =
        settings->is_asked || settings->annotate || config->options.rows_by == SCOPE_FUNCTION;
    if (!is_asked && !simulated_has_counter(&config->counters))
        return 0;
    if (settings->annotate)
        TRY(prepare_annotation(settings, err));
    if (config->counters.length == measure->events.implied && !measure->events.no_defaults)
        TRY(events_add(config, SIMULATED_DEFAULTS, err));
    if (!simulated_has_counter(&config->counters))
        TRY(events_add(config, "sim.instructions", err));
    if (measure->events.detail > 0)
        TRY(events_add(config, SIMULATED_DETAILS, err));
    if (measure->events.detail > 1)
        TRY(events_add(config, SIMULATED_MORE_DETAILS, err));
    /* The hardware's cache events would count valgrind. */
    measure->events.detail = 0;
    return 0;
}

void simulated_adapt_rows(struct perf_stat_config *config)
{
    if (!simulated_has_counter(&config->counters))
        return;
    VEC_EACH (counter, &config->counters) {
        /* To the kernel, all the processes have valgrind's name. */
        if (text_equal(counter->name, PROCESS_COUNT)) {
            counter->source = &simulation_source;
            counter->source_key = SIMULATED_PROCESSES;
        }
        /* No other counter is known by function. */
        if (config->options.rows_by == SCOPE_FUNCTION && !config->options.sort &&
            counter_name_is_simulated(counter->name) && !counter->hidden)
            config->options.sort = counter->name;
    }
}

/* Such a counter would read 0 in each function's row. */
int simulated_check_rows(const struct perf_stat_config *config, struct error *err)
{
    VEC_EACH (counter, &config->counters)
        if (config->options.rows_by == SCOPE_FUNCTION && counter->sparse &&
            !counter_name_is_simulated(counter->name))
            return error_set(err, EINVAL,
                             "%s is of the whole command, so it has no rows by function",
                             counter->name);
    return 0;
}

void simulated_suggest(struct perf_stat_config *config)
{
    if (config->target.kind != TARGET_COMMAND || !config_counts_whole_runs(config) ||
        config->options.in_regions || simulated_has_counter(&config->counters))
        return;
    VEC_EACH (counter, &config->counters)
        if (counter->status == COUNT_NOT_SUPPORTED &&
            encoding_is(&counter->encoding, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS))
            note_add(&config->notes, NOTE_INFO, 0,
                     "--simulate counts instructions without a PMU, under valgrind");
}
