/* topdown_tree.c - the table "topdown_tree" as an indented tree with bars. */
#include <math.h>

#include "outputs/common/tree_rows.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/buffer.h"
#include "util/text.h"

#define FULL_BAR "####################"
#define EMPTY_BAR "...................."
#define BAR_WIDTH ((int)sizeof(FULL_BAR) - 1)
#define PROSE_WIDTH 80
#define LEAD_WIDTH 8

static void add_node(struct columns *block, const struct page *page, struct tree_row row)
{
    char share[NUMBER_MAX] = "<not counted>";
    const bool is_known = !isnan(row.share);
    const int marks = (int)lround(fmin(fmax(row.share, 0), 100) * BAR_WIDTH / 100);
    const char *colour = row.is_bottleneck ? "\033[1;31m" : (row.is_over ? "\033[31m" : NULL);
    if (is_known) {
        number_format_fixed(share, row.share, 1);
        number_restyle(share, &page->plain);
    }
    columns_add(block, "%*s%s", 2 * ((int)row.level - 1), "", row.node)->colour =
        row.is_bottleneck ? colour : NULL;
    columns_add(block, "%s%s", share, is_known ? "%" : "")->colour = colour;
    columns_add(block, "%s%s", is_known && *row.of ? "of " : "", is_known ? row.of : "");
    columns_add(block, "%.*s%.*s", marks, FULL_BAR, is_known ? BAR_WIDTH - marks : 0, EMPTY_BAR)
        ->colour = colour;
    columns_add(block, "%s%s%s", row.is_bottleneck ? "<- bottleneck" : "",
                row.is_bottleneck && row.is_implausible ? " " : "",
                row.is_implausible ? "(implausible)" : "")
        ->colour = colour;
}

static void add_paragraph(struct columns *block, const char *lead, const char *text)
{
    AUTO(string_list_free) string_list words = {0};
    AUTO_BUFFER struct buffer line = {0};
    text_split(text, ' ', &words);
    VEC_EACH (word, &words) {
        if (line.length && LEAD_WIDTH + line.length + strlen(*word) + 2 > PROSE_WIDTH) {
            columns_add_line(block, " %-*s%s", LEAD_WIDTH, lead, buffer_text(&line));
            line.length = 0;
            lead = "";
        }
        if (**word)
            buffer_printf(&line, "%s%s", line.length ? " " : "", *word);
    }
    if (line.length)
        columns_add_line(block, " %-*s%s", LEAD_WIDTH, lead, buffer_text(&line));
}

static void add_heading(struct columns *block, const struct cstat_round *round,
                        const struct cstat_table *table)
{
    AUTO_FREE char *subject = tree_subject(table);
    char time[NUMBER_MAX] = "";
    if (round && round->kind == CSTAT_ROUND_INTERVAL)
        number_format_seconds(time, round->time_ns);
    columns_add_line(block, " %s%s%s%s%s%s:", table->title, *subject ? " of " : "", subject,
                     *time ? " at " : "", time, *time ? " s" : "");
    columns_add_line(block, "%s", "");
}

void page_print_topdown_tree(struct cstat_output *output, const struct cstat_table *table)
{
    struct page *page = output->state;
    const struct cstat_round *round = page->line.round;
    AUTO(columns_free) struct columns block = {.layout = "   <  > <  < <"};
    AUTO(string_list_free) string_list caveats = {0};
    struct tree_row bottleneck = {.meaning = "", .advice = ""};
    if (page->has_tree || !round || round->counter_columns)
        columns_add_line(&block, "%s", "");
    page->has_tree = true;
    add_heading(&block, round, table);
    for (uint32_t i = 0; i < table->row_count; i++) {
        const struct tree_row row = tree_row_at(table, i);
        add_node(&block, page, row);
        bottleneck = row.is_bottleneck ? row : bottleneck;
    }
    tree_list_caveats(table, &caveats);
    /* Among intervals and places, the same advice would fill the screen. */
    const bool explains =
        bottleneck.is_bottleneck && !string_list_has(&page->explained, bottleneck.node);
    if (explains || caveats.length)
        columns_add_line(&block, "%s", "");
    if (explains) {
        add_paragraph(&block, "Means:", bottleneck.meaning);
        add_paragraph(&block, "Try:", bottleneck.advice);
        string_list_add(&page->explained, bottleneck.node);
    }
    VEC_EACH (caveat, &caveats)
        columns_add_line(&block, " %s", *caveat);
    columns_print(&block, output->stream, output->use_colour);
}
