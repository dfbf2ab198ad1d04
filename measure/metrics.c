/* metrics.c - from the options that name metrics to config.metrics. */
#include "measure/measure.h"

#include <fcntl.h>

#include "pmu-events/pmu.h"
#include "util/file.h"
#include "util/text.h"

static int write_flag(const char *path, bool on)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -errno : file_write_all(fd, on ? "1" : "0", 1);
}

/* The cost is the cycles that APERF sees and the frozen counters do not. */
static int freeze_counters_on_smi(struct measure *measure, struct error *err)
{
    const struct pmu *core = pmu_find(&measure->config.catalog.pmus, "cpu");
    AUTO_FREE char *path = core ? xasprintf("%s/freeze_on_smi", core->directory) : NULL;
    const int64_t was_on = path ? file_read_number(-1, "%s", path) : -1;
    if (was_on < 0)
        return error_set(
            err, ENOTSUP,
            "--smi-cost needs an Intel PMU with freeze_on_smi, and this machine has none");
    const int result = was_on ? 0 : write_flag(path, true);
    if (result < 0) {
        error_format(err, -result, true, "--smi-cost: cannot set %s", path);
        return error_hint(err, "run as root, or have that file set to 1");
    }
    measure->metrics.freeze_on_smi = was_on ? NULL : xstrdup(path);
    return 0;
}

void metric_options_prefer_columns(struct measure *measure)
{
    const char *format = measure->outputs.format;
    if (measure->outputs.asked_for_counts)
        return;
    measure->outputs.metric_only |= !format || text_equal(format, "std") ||
                                    text_equal(format, "csv") || text_equal(format, "json");
}

static void prefer_columns_to_events(struct measure *measure, bool names_events)
{
    const bool was_asked = measure->outputs.metric_only;
    metric_options_prefer_columns(measure);
    if (names_events && !was_asked && measure->outputs.metric_only)
        note_add(&measure->config.notes, NOTE_WARNING, 0,
                 "only metrics are shown; --no-metric-only adds the counts of -e");
}

/* As in perf these imply --metric-only. */
static void apply_implications(struct measure *measure)
{
    struct metric_request *request = &measure->metrics.request;
    const bool names_events = measure->events.steps.length > 0;
    if (names_events && request->topdown_level && !request->topdown && !request->tree)
        note_add(&measure->config.notes, NOTE_WARNING, 0,
                 "beside -e, --td-level does nothing without --topdown");
    else
        request->topdown |= request->topdown_level > 0;
    request->topdown &= !request->tree;
    request->shows_tree_counts = measure->outputs.asked_for_counts;
    /* The tree has no columns of metrics to stand in. */
    if (request->tree && !request->lists.length && !request->definitions.length &&
        !request->files.length && !measure->events.steps.length)
        measure->outputs.metric_only = false;
    if (request->topdown || request->smi_cost)
        prefer_columns_to_events(measure, names_events);
}

/* --explain shows the shares in a table of its own, and does without them where there are none. */
static void add_topdown_if_offered(struct measure *measure)
{
    struct perf_stat_config *config = &measure->config;
    AUTO(pmu_list_free) pmu_list cores = {0};
    struct error err;
    pmu_find_cores(&config->catalog.pmus, &cores);
    if (cores.length &&
        metrics_add(config, &(struct metric_request){.topdown = true}, &measure->target, &err) < 0)
        note_add(&config->notes, NOTE_INFO, 0, "%s", err.what);
    measure->tasks.topdown_counters = config->counters.length;
}

int metric_options_add(struct measure *measure, struct error *err)
{
    apply_implications(measure);
    if (measure->metrics.request.smi_cost)
        TRY(freeze_counters_on_smi(measure, err));
    TRY(metrics_add(&measure->config, &measure->metrics.request, &measure->target, err));
    if (measure->tasks.explain && !measure->config.counters.length)
        add_topdown_if_offered(measure);
    return 0;
}

int metric_options_replay(struct measure *measure, const char *saved, struct error *err)
{
    apply_implications(measure);
    return metrics_replay(&measure->config, &measure->metrics.request, saved, err);
}

void metric_settings_free(struct metric_settings *settings)
{
    if (settings->freeze_on_smi)
        write_flag(settings->freeze_on_smi, false);
    free(settings->freeze_on_smi);
    metric_request_free(&settings->request);
}
