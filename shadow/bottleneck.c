
#include <math.h>

#include "shadow/shadow.h"
#include "util/buffer.h"
#include "util/text.h"

struct loss {
    const struct metric_instance *instance;
    double share;
};

typedef VEC(struct loss) loss_list;

void bottleneck_sum_places(const struct tally *total, struct tally *whole)
{
    VEC_EACH (cell, &total->cells) {
        if (!cell->counted)
            continue;
        struct cell *sum = tally_cell(whole, 0, cell->counter);
        sum->counted = true;
        sum->exact += cell->exact;
        sum->enabled_ns += cell->enabled_ns;
        sum->running_ns += cell->running_ns;
    }
}

/* Keep the largest for each PMU. An unknown share might be that, so it wins. */
static void offer_loss(loss_list *largest, struct loss loss)
{
    VEC_EACH (known, largest) {
        if (text_equal(known->instance->pmu, loss.instance->pmu)) {
            *known = loss.share > known->share || isnan(loss.share) ? loss : *known;
            return;
        }
    }
    *VEC_PUSH(largest) = loss;
}

static void find_losses(const struct perf_stat_config *config, const struct tally *total,
                        loss_list *largest)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    AUTO(tally_free) struct tally whole = {0};
    const struct shadow_row row = {.config = config, .tally = &whole};
    VEC_EACH (instance, instances) {
        if (!instance->metric->deeper)
            continue;
        if (!whole.cells.length)
            bottleneck_sum_places(total, &whole);
        const double share = named_evaluate(instance, &row, &(enum shadow_rating){0});
        offer_loss(largest, (struct loss){instance, share});
    }
}

static void describe(const struct perf_stat_config *config, const struct loss *loss,
                     struct buffer *text)
{
    const struct metric_instance *instance = loss->instance;
    const char *cgroup = config->counters.items[instance->host].cgroup;
    buffer_printf(text, "%s%s (%.0f%%)", text->length ? " and " : "",
                  instance->metric->definition->name, loss->share);
    if (instance->pmu)
        buffer_printf(text, " on %s", instance->pmu);
    if (cgroup)
        buffer_printf(text, " in %s", cgroup);
}

void bottleneck_add_note(struct perf_stat_config *config, const struct tally *total)
{
    loss_list largest = {0};
    AUTO_BUFFER struct buffer losses = {0};
    AUTO_BUFFER struct buffer options = {0};
    find_losses(config, total, &largest);
    VEC_EACH (loss, &largest) {
        const char *deeper = loss->instance->metric->deeper;
        if (!(loss->share > 0 && loss->share <= 100))
            continue;
        describe(config, loss, &losses);
        if (!strstr(buffer_text(&options), deeper))
            buffer_printf(&options, "%s%s", options.length ? " and " : "", deeper);
    }
    if (losses.length)
        note_add(&config->notes, NOTE_INFO, 0, "the main bottleneck is %s; look deeper with %s",
                 buffer_text(&losses), buffer_text(&options));
    VEC_FREE(&largest);
}
