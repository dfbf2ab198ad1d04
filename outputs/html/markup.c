#include "outputs/html/markup.h"

#include <math.h>
#include <sys/param.h>

#include "util/text.h"

void html_print_text(FILE *stream, const char *text)
{
    AUTO_FREE char *escaped = text_is_printable(text) ? NULL : text_printable(text);
    for (const char *next = escaped ? escaped : text; *next;) {
        const size_t plain = strcspn(next, "<>&\"'");
        fwrite_unlocked(next, 1, plain, stream);
        next += plain;
        if (*next)
            fprintf(stream, "&#%d;", *next++);
    }
}

void html_print_element(FILE *stream, const char *opening, const char *text, const char *closing)
{
    fputs_unlocked(opening, stream);
    html_print_text(stream, text);
    fputs_unlocked(closing, stream);
}

void html_print_listing(FILE *stream, const struct listing *listing)
{
    static const char classes[][12] = {
        [COLUMN_TEXT] = " class=text", [COLUMN_NAME] = " class=name", [COLUMN_NUMBER] = ""};
    fputs("<div class=scroll><table><thead><tr>", stream);
    VEC_EACH (column, &listing->columns)
        html_print_element(stream, column->kind == COLUMN_NUMBER ? "<th>" : "<th class=text>",
                           column->title, "");
    fputs("<tbody>", stream);
    for (size_t i = 0; i < listing->cells.length; i++) {
        const struct listed_cell *cell = &listing->cells.items[i];
        const size_t column = i % listing->columns.length;
        fprintf(stream, "%s<td%s>", column ? "" : "\n<tr>",
                classes[listing->columns.items[column].kind]);
        html_print_element(stream, cell->is_strong ? "<b>" : "", cell->text,
                           cell->is_strong ? "</b>" : "");
    }
    fputs("</table></div>\n", stream);
}

void html_print_limit(FILE *stream, size_t shown, size_t all, const char *things)
{
    if (shown < all)
        fprintf(stream,
                "<p class=limit>Only the first %zu of %zu %s are shown. The formats sheet and "
                "ndjson hold all values.</p>\n",
                shown, all, things);
}

void html_print_key(FILE *stream, size_t colour, const char *text)
{
    fprintf(stream, "<span class=key><i class=c%zu></i>", colour % COLOURS);
    html_print_element(stream, "", text, "</span>");
}

int html_shade(double value, double least, double most)
{
    const double share = (value - least) / MAX(most - least, fabs(most) / 4);
    return share > 0 ? (int)(MIN(share, 1) * (SHADES - 1) + 0.5) : 0;
}

void html_begin_chart(FILE *stream, const char *name, const char *unit, const char *remark,
                      double height)
{
    html_print_element(stream, "<figure><figcaption><b>", name, "</b>");
    html_print_element(stream, " ", unit, "");
    html_print_element(stream, *remark ? " <em>" : "", remark, *remark ? "</em>" : "");
    fprintf(stream, "</figcaption><svg role=img viewBox=\"0 0 %d %.0f\"", CHART_WIDTH, height);
    html_print_element(stream, " aria-label=\"", name, "\">");
}

void html_end_chart(FILE *stream)
{
    fputs("</svg></figure>\n", stream);
}

const char *html_series_remark(const struct series *series)
{
    if (series->has_doubts)
        return series->is_metric ? "distorted or partly implausible" : "distorted";
    return series->has_estimates ? "ran part of the time" : "";
}
