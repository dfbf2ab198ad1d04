#include "outputs/common/listing.h"

#include <math.h>

#include "outputs/common/prose.h"
#include "outputs/common/tables.h"
#include "util/clock.h"

void listing_add_column(struct listing *listing, const char *title, enum column_style kind)
{
    *VEC_PUSH(&listing->columns) = (struct listed_column){xstrdup(title), kind};
}

struct listed_cell *listing_add(struct listing *listing, const char *format, ...)
{
    struct listed_cell *cell = VEC_PUSH(&listing->cells);
    va_list args;
    va_start(args, format);
    cell->text = xvasprintf(format, args);
    va_end(args);
    return cell;
}

static void add_text(struct listing *listing, const char *text)
{
    VEC_PUSH(&listing->cells)->text = xstrdup(text ? text : "");
}

void listing_free(struct listing *listing)
{
    VEC_EACH (column, &listing->columns)
        free(column->title);
    VEC_EACH (cell, &listing->cells)
        free(cell->text);
    VEC_FREE(&listing->columns);
    VEC_FREE(&listing->cells);
}

static bool is_interval(const struct cstat_round *round)
{
    return round && round->kind == CSTAT_ROUND_INTERVAL;
}

/* The time starts anew in each run. */
static void add_time_columns(struct listing *listing, const struct cstat_report *report,
                             const struct cstat_round *round)
{
    if (is_interval(round) && report->repeat != 1)
        listing_add_column(listing, "run", COLUMN_NUMBER);
    if (is_interval(round))
        listing_add_column(listing, "time (s)", COLUMN_NUMBER);
}

static void add_time(struct listing *listing, const struct cstat_report *report,
                     const struct cstat_round *round)
{
    char number[NUMBER_MAX];
    if (is_interval(round) && report->repeat != 1)
        listing_add(listing, "%u", round->run);
    if (is_interval(round))
        add_text(listing, prose_fixed(number, (double)round->time_ns / NS_PER_SECOND, 3));
}

static void add_table_columns(struct listing *listing, const struct cstat_table *table,
                              const struct listing_layout *layout)
{
    if (table->place)
        listing_add_column(listing, "place", COLUMN_NAME);
    if (table->cgroup)
        listing_add_column(listing, "cgroup", COLUMN_NAME);
    if (layout)
        listing_layout_add_columns(listing, layout, table);
    for (uint32_t i = 0; !layout && i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        AUTO_FREE char *title = value_title_with_unit(column->title, column->unit);
        listing_add_column(listing, title,
                           table_column_is_number(column) ? COLUMN_NUMBER : COLUMN_TEXT);
    }
}

void listing_add_table(struct listing *listing, const struct cstat_table *table, uint32_t rows,
                       const struct cstat_report *report, const struct cstat_round *round)
{
    const struct listing_layout *layout = listing_layout_find(table->id);
    char number[NUMBER_MAX];
    if (!listing->columns.length) {
        add_time_columns(listing, report, round);
        add_table_columns(listing, table, layout);
    }
    for (uint32_t row = 0; row < rows; row++) {
        add_time(listing, report, round);
        if (table->place)
            add_text(listing, table->place->label);
        if (table->cgroup)
            add_text(listing, table->cgroup);
        if (layout)
            listing_layout_add_row(listing, layout, table, row);
        for (uint32_t i = 0; !layout && i < table->column_count; i++)
            add_text(listing, prose_cell(number, table->columns[i], table_cell(table, row, i)));
    }
}

void listing_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    const struct place_format format =
        value_place_format(output->report, output->report->aggregation);
    struct listing_state *state = output->state;
    struct listing *listing = &state->listing;
    state->round = round;
    listing_free(listing);
    add_time_columns(listing, output->report, round);
    if (format.key)
        listing_add_column(listing, format.key, COLUMN_NAME);
    if (format.has_cpu_count)
        listing_add_column(listing, "cpus", COLUMN_NUMBER);
    if (output->report->has_cgroups)
        listing_add_column(listing, "cgroup", COLUMN_NAME);
    listing_add_column(listing, "counter", COLUMN_NAME);
    listing_add_column(listing, value_has_spread(round) ? "mean" : "value", COLUMN_NUMBER);
    listing_add_column(listing, "unit", COLUMN_TEXT);
    if (value_has_spread(round))
        listing_add_column(listing, "± (%)", COLUMN_NUMBER);
    listing_add_column(listing, "metrics and remarks", COLUMN_TEXT);
}

void listing_take_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    const struct place_format format =
        value_place_format(output->report, output->report->aggregation);
    struct listing_state *state = output->state;
    struct listing *listing = &state->listing;
    char text[NUMBER_MAX];
    add_time(listing, output->report, state->round);
    if (format.key)
        add_text(listing, counter->place->label);
    if (format.has_cpu_count)
        listing_add(listing, "%u", counter->cpu_count);
    if (output->report->has_cgroups)
        add_text(listing, counter->cgroup);
    add_text(listing, counter->name);
    add_text(listing, prose_counter(text, counter));
    add_text(listing, counter->unit);
    if (value_has_spread(state->round))
        add_text(listing, value_is_known(counter) && !isnan(counter->spread)
                              ? prose_fixed(text, counter->spread, 2)
                              : "");
    add_text(listing, value_caveat(text, counter));
}

void listing_take_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct listing *listing = &((struct listing_state *)output->state)->listing;
    char number[NUMBER_MAX];
    if (!metric->known)
        return;
    struct listed_cell *remarks = &listing->cells.items[listing->cells.length - 1];
    AUTO_FREE char *before = remarks->text;
    remarks->text = xasprintf("%s%s%s%s %s%s", before, *before ? "; " : "",
                              prose_fixed(number, metric->shown_value, metric->decimals),
                              metric->shown_suffix[0] == '%' ? "%" : "", metric->shown_unit,
                              metric->distorted     ? " (distorted)"
                              : metric->implausible ? " (implausible)"
                                                    : "");
}
