
#include <strings.h>

#include "metrics/metrics.h"
#include "util/text.h"

static void add_metric(struct inventory *inventory, const struct metric_definition *metric)
{
    struct listed *item = inventory_add(inventory, LISTED_METRIC, metric->name);
    item->pmu = metric->pmu;
    item->description = metric->description;
    item->long_description = metric->long_description;
    item->encoding = metric->expression;
    item->scale_unit = metric->scale_unit;
    item->groups = metric->groups;
    item->threshold = metric->threshold;
}

static void add_groups(const struct perf_stat_config *config, struct inventory *inventory,
                       const struct metric_definition *metric)
{
    AUTO(string_list_free) string_list groups = {0};
    text_split(metric->groups ? metric->groups : "", ';', &groups);
    VEC_EACH (group, &groups) {
        const char *name = text_trim(*group);
        if (*name)
            inventory_add(inventory, LISTED_METRIC_GROUP, name)->description =
                metrics_describe_group(config, name);
    }
}

int metrics_add_to_inventory(struct perf_stat_config *config, enum listed_kind kind,
                             struct inventory *inventory, struct error *err)
{
    metric_definition_list metrics = {0};
    const int result = metrics_list(config, &metrics, err);
    VEC_EACH (metric, &metrics) {
        if (kind == LISTED_METRIC)
            add_metric(inventory, *metric);
        else
            add_groups(config, inventory, *metric);
    }
    VEC_FREE(&metrics);
    return result;
}

void metrics_suggest(struct perf_stat_config *config, struct error *err)
{
    AUTO(inventory_free) struct inventory inventory = {0};
    struct error ignored;
    metrics_add_to_inventory(config, LISTED_METRIC, &inventory, &ignored);
    metrics_add_to_inventory(config, LISTED_METRIC_GROUP, &inventory, &ignored);
    VEC_EACH (item, &inventory.items) {
        if (strcasecmp(item->name, err->unknown_event) == 0) {
            err->hint[0] = '\0';
            error_format_hint(err, "that is a metric%s: use -M %s",
                              item->kind == LISTED_METRIC ? "" : " group", item->name);
            return;
        }
    }
}
