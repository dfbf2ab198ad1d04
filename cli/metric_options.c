#include "cli/metric_options.h"

#include <fcntl.h>

#include "cli/options/groups.h"
#include "util/file.h"
#include "util/text.h"

#define METRIC_VALUE(kind, member) CLI_VALUE(kind, metrics.request.member)

static void list_metric_names(void *shared, string_list *names)
{
    struct cli *cli = shared;
    metric_definition_list definitions = {0};
    metrics_list(&cli->config, &definitions, &(struct error){0});
    VEC_EACH (definition, &definitions)
        metric_definition_list_names(*definition, names);
    VEC_FREE(&definitions);
}

// clang-format off
const struct option_group metric_options = {"Metrics", (const struct option_spec[]){
    {"metrics", 'M', "LIST", PERFS, METRIC_VALUE(OPTION_LIST, lists),
     .list_values = list_metric_names,
     .help = "show these metrics or groups, such as Summary,Cache"},
    {"define-metric", 0, "NAME=EXPR", METRIC_VALUE(OPTION_LIST, definitions),
     .help = "show a formula over any events"},
    {"metrics-file", 0, "FILE", METRIC_VALUE(OPTION_LIST, files),
     .help = "read metrics in perf's JSON schema; without -M, show them all"},
    {"topdown", PERFS, METRIC_VALUE(OPTION_FLAG, topdown),
     .help = "show where the CPU's pipeline loses its slots"},
    {"td-level", 0, "N", PERFS, METRIC_VALUE(OPTION_INTEGER, topdown_level),
     .help = "show this level of topdown"},
    {"transaction", 'T', PERFS, METRIC_VALUE(OPTION_FLAG, transaction),
     .help = "show the metrics of Intel's transactional memory"},
    {"smi-cost", PERFS, METRIC_VALUE(OPTION_FLAG, smi_cost),
     .help = "show the share of cycles in system management interrupts"},
    {"metric-no-group", PERFS, METRIC_VALUE(OPTION_FLAG, no_group),
     .help = "do not put a metric's events in a group"},
    {"metric-no-merge", PERFS, METRIC_VALUE(OPTION_FLAG, no_merge),
     .help = "do not let metrics share their hardware events"},
    {"metric-no-threshold", PERFS, METRIC_VALUE(OPTION_FLAG, no_threshold),
     .help = "do not colour metrics, or count events for that"},
    {0},
}};
// clang-format on

static int write_flag(const char *path, bool on)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -errno : file_write_all(fd, on ? "1" : "0", 1);
}

/* The cost is the cycles that APERF sees and the frozen counters do not. */
static int freeze_counters_on_smi(struct cli *cli, struct error *err)
{
    const struct pmu *core = pmu_find(&cli->config.catalog.pmus, "cpu");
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
    cli->metrics.freeze_on_smi = was_on ? NULL : xstrdup(path);
    return 0;
}

void metric_options_prefer_columns(struct cli *cli)
{
    const char *format = cli->outputs.format;
    if (cli->outputs.asked_for_counts)
        return;
    cli->outputs.metric_only |= !format || text_equal(format, "std") || text_equal(format, "csv") ||
                                text_equal(format, "json");
}

/* As in perf these imply --metric-only. */
static void apply_implications(struct cli *cli)
{
    struct metric_request *request = &cli->metrics.request;
    request->topdown |= request->topdown_level > 0;
    if (request->topdown || request->smi_cost)
        metric_options_prefer_columns(cli);
}

int metric_options_add(struct cli *cli, struct error *err)
{
    apply_implications(cli);
    if (cli->metrics.request.smi_cost)
        TRY(freeze_counters_on_smi(cli, err));
    return metrics_add(&cli->config, &cli->metrics.request, &cli->target, err);
}

int metric_options_replay(struct cli *cli, const char *saved, struct error *err)
{
    apply_implications(cli);
    return metrics_replay(&cli->config, &cli->metrics.request, saved, err);
}

void metric_settings_free(struct metric_settings *settings)
{
    if (settings->freeze_on_smi)
        write_flag(settings->freeze_on_smi, false);
    free(settings->freeze_on_smi);
    metric_request_free(&settings->request);
}
