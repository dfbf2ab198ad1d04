/* listing_comparison.c - a comparison's tables, cut down to what a reader needs. */
#include <math.h>

#include "outputs/common/listing.h"
#include "outputs/common/prose.h"
#include "outputs/common/tables.h"
#include "util/text.h"

enum form {
    FORM_NONE,
    FORM_TEXT,
    FORM_NAME,
    FORM_VERDICT,
    FORM_COUNT,
    FORM_SOURCE,
    FORM_MEAN,
    FORM_AMOUNT,
    FORM_CHANGE,
};

static const struct layout {
    char table[16];
    struct part {
        enum form form;
        char id[12], title[24];
    } parts[9];
} layouts[] = {
    {"compare_sides",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "name", "name"},
      {FORM_COUNT, "runs", "runs"},
      {FORM_COUNT, "failed_runs", "failed"},
      {FORM_SOURCE, "", "remarks"}}},
    {"compare",
     {{FORM_NAME, "counter", "counter"},
      {FORM_TEXT, "side", "side"},
      {FORM_MEAN, "mean", "mean ± deviation"},
      {FORM_AMOUNT, "median", "median"},
      {FORM_AMOUNT, "min", "min"},
      {FORM_AMOUNT, "max", "max"},
      {FORM_COUNT, "outliers", "outliers"},
      {FORM_CHANGE, "", "change (95% interval)"}}},
    {"compare_summary",
     {{FORM_TEXT, "side", "side"},
      {FORM_VERDICT, "result", "result"},
      {FORM_TEXT, "sentence", "in words"}}},
    {"compare_movers",
     {{FORM_TEXT, "side", "side"},
      {FORM_NAME, "counter", "counter"},
      {FORM_CHANGE, "", "change (95% interval)"},
      {FORM_AMOUNT, "difference", "difference"}}},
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
    return table_number(from.table, from.row, table_find_column(from.table, id));
}

static const char *text_in(struct source from, const char *id)
{
    return table_text(from.table, from.row, table_find_column(from.table, id));
}

/* The amounts of a row share the unit that suits its mean. */
static void add_amount(struct listing *listing, struct source from, const struct part *part)
{
    const double value = number_in(from, part->id), mean = number_in(from, "mean");
    const struct prose_scale scale =
        prose_scale_for(isnan(mean) ? value : mean, text_in(from, "unit"));
    const bool is_mean = part->form == FORM_MEAN;
    char first[NUMBER_MAX], second[NUMBER_MAX];
    listing_add(listing, "%s%s%s%s%s%s", prose_scaled(first, value, scale), is_mean ? " ± " : "",
                is_mean ? prose_scaled(second, number_in(from, "deviation"), scale) : "",
                *scale.unit ? " " : "", scale.unit,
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

static void add_source(struct listing *listing, struct source from)
{
    const char *recording = text_in(from, "recording"), *command = text_in(from, "command");
    const bool is_renamed = *command && !text_equal(command, text_in(from, "name"));
    AUTO_BUFFER struct buffer remarks = {0};
    if (from.row == 0)
        buffer_append_text(&remarks, "; the baseline");
    if (is_renamed)
        buffer_printf(&remarks, "; %s", command);
    if (*recording)
        buffer_printf(&remarks, "; recorded in %s", recording);
    if (number_in(from, "shell") == 1)
        buffer_append_text(&remarks, "; under sh -c");
    if (from.row && number_in(from, "paired") == 0)
        buffer_append_text(&remarks, "; unpaired");
    listing_add(listing, "%s", buffer_text(&remarks) + (remarks.length ? strlen("; ") : 0));
}

static void add_part(struct listing *listing, struct source from, const struct part *part)
{
    char number[NUMBER_MAX];
    const char *text = text_in(from, part->id);
    switch (part->form) {
    case FORM_COUNT:
        listing_add(listing, "%s", prose_fixed(number, number_in(from, part->id), 0));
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
    default:
        listing_add(listing, "%s", text)->is_strong = part->form == FORM_VERDICT && *text;
    }
}

static enum listed_kind kind_of(enum form form)
{
    if (form == FORM_NAME)
        return LISTED_NAME;
    return form == FORM_COUNT || form >= FORM_MEAN ? LISTED_NUMBER : LISTED_TEXT;
}

bool listing_add_comparison(struct listing *listing, const struct cstat_table *table, uint32_t rows)
{
    const struct layout *layout = layouts;
    while (!text_equal(layout->table, table->id))
        if (++layout == layouts + ARRAY_SIZE(layouts))
            return false;
    const bool is_new = !listing->columns.length;
    for (const struct part *part = layout->parts; is_new && part->form; part++)
        listing_add_column(listing, part->title, kind_of(part->form));
    for (uint32_t row = 0; row < rows; row++)
        for (const struct part *part = layout->parts; part->form; part++)
            add_part(listing, (struct source){table, row}, part);
    return true;
}
