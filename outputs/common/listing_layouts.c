/* listing_layouts.c - the tables of comparisons and syscalls, cut down to what a reader needs. */
#include <math.h>

#include "outputs/common/listing.h"
#include "outputs/common/prose.h"
#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "util/text.h"

enum form {
    FORM_NONE,
    FORM_TEXT,
    FORM_NAME,
    FORM_VERDICT,
    FORM_SOURCE,
    FORM_SYSCALL,
    FORM_CALL_REMARKS,
    FORM_PARAMETERS, /* a column for each */
    FORM_STANDING,
    FORM_PLAIN, /* this and the rest are numbers */
    FORM_MEAN,
    FORM_AMOUNT,
    FORM_CHANGE,
    FORM_SPEEDUP,
    FORM_COUNTERS, /* a column for each */
};

static const struct listing_layout {
    char table[20];
    struct part {
        enum form form;
        char id[12], title[24];
    } parts[12];
} layouts[] = {
    {"syscalls",
     {{FORM_SYSCALL, "syscall", "syscall"},
      {FORM_PLAIN, "calls", "calls"},
      {FORM_PLAIN, "errors", "errors"},
      {FORM_PLAIN, "total", "total (msec)"},
      {FORM_PLAIN, "min", "min (msec)"},
      {FORM_PLAIN, "avg", "avg (msec)"},
      {FORM_PLAIN, "max", "max (msec)"},
      {FORM_PLAIN, "stddev", "stddev (%)"},
      {FORM_CALL_REMARKS, "", "remarks"}}},
    {"compare_sides",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "name", "name"},
      {FORM_PLAIN, "runs", "runs"},
      {FORM_PLAIN, "failed_runs", "failed"},
      {FORM_SOURCE, "", "remarks"}}},
    {"compare",
     {{FORM_NAME, "counter", "counter"},
      {FORM_TEXT, "side", "side"},
      {FORM_MEAN, "mean", "mean ± deviation"},
      {FORM_CHANGE, "", "change (95% interval)"},
      {FORM_AMOUNT, "median", "median"},
      {FORM_AMOUNT, "min", "min"},
      {FORM_AMOUNT, "max", "max"},
      {FORM_PLAIN, "outliers", "outliers"}}},
    {"compare_scan",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "name", "name"},
      {FORM_PARAMETERS, "", ""},
      {FORM_MEAN, "mean", "mean ± deviation"},
      {FORM_SPEEDUP, "", "speed-up (95% interval)"},
      {FORM_STANDING, "standing", "standing"},
      {FORM_AMOUNT, "min", "min"},
      {FORM_AMOUNT, "max", "max"},
      {FORM_PLAIN, "runs", "runs"},
      {FORM_COUNTERS, "", ""}}},
    {"compare_summary",
     {{FORM_TEXT, "side", "side"},
      {FORM_VERDICT, "result", "result"},
      {FORM_TEXT, "sentence", "in words"}}},
    {"compare_movers",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "counter", "counter"},
      {FORM_CHANGE, "", "change (95% interval)"},
      {FORM_AMOUNT, "difference", "difference"}}},
    {"compare_functions",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "function", "function"},
      {FORM_NAME, "object", "object"},
      {FORM_NAME, "counter", "counter"},
      {FORM_PLAIN, "before", "before"},
      {FORM_PLAIN, "after", "after"},
      {FORM_PLAIN, "difference", "difference"},
      {FORM_PLAIN, "of_total", "of the total (%)"}}},
    {"compare_gates",
     {{FORM_NAME, "gate", "gate"},
      {FORM_TEXT, "side", "side"},
      {FORM_CHANGE, "", "change (95% interval)"},
      {FORM_VERDICT, "verdict", "verdict"}}},
};

struct source {
    const struct cstat_table *table;
    uint32_t row;
};

static double number_in(struct source from, const char *id)
{
    return table_number_of(from.table, from.row, id);
}

static const char *text_in(struct source from, const char *id)
{
    return table_text_of(from.table, from.row, id);
}

/* The amounts of a row share the unit that suits its mean. */
static void add_amount(struct listing *listing, struct source from, const struct part *part)
{
    const double value = number_in(from, part->id), mean = number_in(from, "mean");
    const struct number_scale scale =
        number_scale_for(isnan(mean) ? value : mean, text_in(from, "unit"));
    const bool is_mean = part->form == FORM_MEAN;
    const double deviation = is_mean ? number_in(from, "deviation") : NAN;
    const char *unit = isnan(value) ? "" : scale.unit;
    char first[NUMBER_MAX], second[NUMBER_MAX];
    listing_add(listing, "%s%s%s%s%s%s", prose_scaled(first, value, scale),
                isnan(deviation) ? "" : " ± ", prose_scaled(second, deviation, scale),
                *unit ? " " : "", unit,
                is_mean && number_in(from, "distorted") == 1 ? " (distorted)" : "");
}

/* Without a percentage, as against a baseline of zero, the difference stands in. */
static void add_change(struct listing *listing, struct source from)
{
    const double change = number_in(from, "change"), difference = number_in(from, "difference");
    const double low = number_in(from, "change_low"), high = number_in(from, "change_high");
    struct listed_cell *cell = NULL;
    if (!isnan(change) && !isnan(low) && !isnan(high))
        cell = listing_add(listing, "%+.1f%% (%+.1f to %+.1f)", change, low, high);
    else if (!isnan(change))
        cell = listing_add(listing, "%+.1f%% (no interval)", change);
    else if (!isnan(number_in(from, "difference_low")))
        cell = listing_add(listing, "%+.4g%s%s (%+.4g to %+.4g)", difference,
                           *text_in(from, "unit") ? " " : "", text_in(from, "unit"),
                           number_in(from, "difference_low"), number_in(from, "difference_high"));
    else
        cell = listing_add(listing, "%s", "");
    cell->is_strong = *cell->text && number_in(from, "significant") == 1;
}

static void add_speedup(struct listing *listing, struct source from)
{
    const double value = number_in(from, "speedup");
    const double low = number_in(from, "speedup_low"), high = number_in(from, "speedup_high");
    if (isnan(low) || isnan(high))
        listing_add(listing, "%s",
                    prose_scaled((char[NUMBER_MAX]){0}, value, (struct number_scale){1, "", 2}));
    else
        listing_add(listing, "%.3g (%.3g to %.3g)", value, low, high);
}

static bool is_column_of(enum form form, const struct cstat_column *column)
{
    return form == FORM_PARAMETERS ? scan_is_parameter(column) : scan_is_counter(column);
}

static void add_scan_cells(struct listing *listing, struct source from, enum form form)
{
    char number[NUMBER_MAX];
    for (uint32_t i = 0; i < from.table->column_count; i++) {
        const double value = table_number(from.table, from.row, i);
        const struct number_scale scale = number_scale_for(value, from.table->columns[i]->unit);
        if (!is_column_of(form, from.table->columns[i]))
            continue;
        if (form == FORM_PARAMETERS)
            listing_add(listing, "%s", scan_parameter_text(number, from.table, from.row, i));
        else if (isnan(value) || !*scale.unit)
            listing_add(listing, "%s", prose_scaled(number, value, scale));
        else
            listing_add(listing, "%s %s", prose_scaled(number, value, scale), scale.unit);
    }
}

static void add_source(struct listing *listing, struct source from)
{
    const char *recording = text_in(from, "recording"), *command = text_in(from, "command");
    const bool is_renamed = *command && !text_equal(command, text_in(from, "name"));
    AUTO_BUFFER struct buffer remarks = {0};
    if (from.row == 0 && from.table->row_count > 1)
        buffer_append_text(&remarks, "; the baseline");
    if (is_renamed)
        buffer_printf(&remarks, "; %s", command);
    if (*recording)
        buffer_printf(&remarks, "; recorded in %s", recording);
    if (number_in(from, "shell") == 1)
        buffer_printf(&remarks, "; under %s -c", text_in(from, "shell_command"));
    if (from.row && number_in(from, "paired") == 0)
        buffer_append_text(&remarks, "; unpaired");
    listing_add(listing, "%s", buffer_text(&remarks) + (remarks.length ? strlen("; ") : 0));
}

static void add_call_remarks(struct listing *listing, struct source from)
{
    const double blocked = number_in(from, "in_progress");
    const bool is_distorted = number_in(from, "distorted") == 1;
    if (blocked > 0)
        listing_add(listing, "%g in progress%s", blocked, is_distorted ? "; times distorted" : "");
    else
        listing_add(listing, "%s", is_distorted ? "times distorted" : "");
}

static void add_plain(struct listing *listing, struct source from, const char *id)
{
    const uint32_t index = table_find_column(from.table, id);
    char number[NUMBER_MAX];
    listing_add(listing, "%s",
                index == NO_INDEX ? ""
                                  : prose_cell(number, from.table->columns[index],
                                               table_cell(from.table, from.row, index)));
}

static void add_part(struct listing *listing, struct source from, const struct part *part)
{
    const char *text = text_in(from, part->id);
    switch (part->form) {
    case FORM_PLAIN:
        add_plain(listing, from, part->id);
        break;
    case FORM_SYSCALL:
        listing_add(listing, "%s%s%s", text, *text_in(from, "errno") ? "." : "",
                    text_in(from, "errno"));
        break;
    case FORM_CALL_REMARKS:
        add_call_remarks(listing, from);
        break;
    case FORM_SOURCE:
        add_source(listing, from);
        break;
    case FORM_MEAN:
    case FORM_AMOUNT:
        add_amount(listing, from, part);
        break;
    case FORM_CHANGE:
        add_change(listing, from);
        break;
    case FORM_SPEEDUP:
        add_speedup(listing, from);
        break;
    case FORM_PARAMETERS:
    case FORM_COUNTERS:
        add_scan_cells(listing, from, part->form);
        break;
    case FORM_STANDING:
        listing_add(listing, "%s", strcmp(text, "worse") == 0 ? "" : text)->is_strong =
            strcmp(text, "best") == 0;
        break;
    default:
        listing_add(listing, "%s", text)->is_strong = part->form == FORM_VERDICT && *text;
    }
}

static enum column_style kind_of(enum form form)
{
    if (form == FORM_NAME || form == FORM_SYSCALL)
        return COLUMN_NAME;
    return form >= FORM_PLAIN ? COLUMN_NUMBER : COLUMN_TEXT;
}

const struct listing_layout *listing_layout_find(const char *table_id)
{
    for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
        if (text_equal(layouts[i].table, table_id))
            return &layouts[i];
    return NULL;
}

void listing_layout_add_columns(struct listing *listing, const struct listing_layout *layout,
                                const struct cstat_table *table)
{
    for (const struct part *part = layout->parts; part->form; part++) {
        const bool is_many = part->form == FORM_PARAMETERS || part->form == FORM_COUNTERS;
        if (!is_many)
            listing_add_column(listing, part->title, kind_of(part->form));
        for (uint32_t i = 0; is_many && i < table->column_count; i++)
            if (is_column_of(part->form, table->columns[i]))
                listing_add_column(listing, table->columns[i]->title,
                                   table_column_is_number(table->columns[i]) ? COLUMN_NUMBER
                                                                             : COLUMN_NAME);
    }
}

void listing_layout_add_row(struct listing *listing, const struct listing_layout *layout,
                            const struct cstat_table *table, uint32_t row)
{
    for (const struct part *part = layout->parts; part->form; part++)
        add_part(listing, (struct source){table, row}, part);
}
