/* tree.c - the table "topdown_tree" as a picture: a bar for each node, in the colour of its root.
 */
#include <math.h>

#include "outputs/common/tree_rows.h"
#include "outputs/html/sections.h"

static void print_node(FILE *stream, struct tree_row row, uint32_t colour)
{
    fprintf(stream, "<span class=\"name c%u%s\" style=\"margin-left:%upx\">", colour,
            row.level > 1 ? " child" : "", row.level > 1 ? 18 * (row.level - 1) - 12 : 0);
    html_print_element(stream, row.is_bottleneck ? "<b>" : "", row.node,
                       row.is_bottleneck ? "</b></span>" : "</span>");
    fprintf(stream, "<div class=\"bar%s\">", row.is_over ? "" : " faint");
    if (row.share > 0)
        fprintf(stream, "<i class=c%u style=\"width:%.1f%%\"></i>", colour, fmin(row.share, 100));
    if (isnan(row.share)) {
        fputs("</div><small>not counted</small><span>", stream);
    } else {
        fprintf(stream, "</div><span class=share>%.1f%%</span><span>", row.share);
        html_print_element(stream, *row.of ? "<small>of " : "<small>", row.of, "</small>");
    }
    fprintf(stream, "%s%s</span>\n", row.is_bottleneck ? " <mark>bottleneck</mark>" : "",
            row.is_implausible ? " <em>implausible</em>" : "");
}

void html_print_tree(FILE *stream, const struct cstat_table *table)
{
    AUTO_FREE char *subject = tree_subject(table);
    AUTO(string_list_free) string_list caveats = {0};
    struct tree_row bottleneck = {.meaning = "", .advice = ""};
    uint32_t colour = 0;
    html_print_element(stream, "<section class=tree><h2>", table->title, "<small>");
    html_print_element(stream, "", subject, "</small></h2>\n<div class=card><div class=bars>\n");
    for (uint32_t i = 0; i < table->row_count; i++) {
        const struct tree_row row = tree_row_at(table, i);
        colour = row.level == 1 ? html_topdown_colour(row.node) : colour;
        print_node(stream, row, colour);
        bottleneck = row.is_bottleneck ? row : bottleneck;
    }
    fputs("</div>", stream);
    if (*bottleneck.meaning)
        html_print_element(stream, "<p><b>Means:</b> ", bottleneck.meaning, "</p>\n");
    if (*bottleneck.advice)
        html_print_element(stream, "<p><b>Try:</b> ", bottleneck.advice, "</p>\n");
    tree_list_caveats(table, &caveats);
    VEC_EACH (caveat, &caveats)
        html_print_element(stream, "<p class=limit>", *caveat, "</p>\n");
    fputs("</div></section>\n", stream);
}
