/* values.c - tables with a column for each series: the heat map of places, and all rounds. */
#include <math.h>
#include <sys/param.h>

#include "outputs/html/sections.h"
#include "util/text.h"

struct heat_column {
    const struct series *series;
    struct bin *bins; /* by place; `mean` is what the cell shows */
    double least, most;
};

static void print_series_heading(FILE *stream, const struct series *series, const char *remark)
{
    html_print_element(stream, "<th>", series->name, "");
    html_print_element(stream, "<br><small>", series->unit, " ");
    html_print_element(stream, "<em>", remark, "</em></small>");
}

static struct heat_column sum_up(const struct dataset *whole, const struct series *series,
                                 uint32_t places)
{
    struct heat_column column = {series, dataset_bin(whole, series, places, 1), INFINITY,
                                 -INFINITY};
    for (struct bin *bin = column.bins; bin < column.bins + places; bin++) {
        if (series->is_percentile && bin->known > 1)
            bin->mean = NAN; /* the whole's does not follow from the intervals' */
        else if (series->is_maximum)
            bin->mean = bin->most;
        else if (!series->is_metric)
            bin->mean *= bin->known;
        column.least = bin->mean < column.least ? bin->mean : column.least;
        column.most = bin->mean > column.most ? bin->mean : column.most;
    }
    return column;
}

static void print_heat_cell(FILE *stream, const struct heat_column *column, uint32_t place)
{
    const double value = column->bins[place].mean;
    char number[NUMBER_MAX];
    if (!isfinite(value))
        fputs("<td>", stream);
    else
        fprintf(stream, "<td class=h%d>%s", html_shade(value, column->least, column->most),
                prose_fixed(number, value, column->series->decimals));
}

void html_print_places(FILE *stream, const struct dataset *whole, const char *kind)
{
    const uint32_t all = key_index_count(&whole->places), places = MIN(all, MOST_PLACES);
    VEC(struct heat_column) columns = {0};
    const struct series *chosen[MOST_CHARTS];
    const size_t charted = dataset_choose_series(whole, chosen, MOST_CHARTS);
    if (places < 2)
        return;
    for (size_t i = 0; i < MIN(charted, MOST_CHARTS); i++)
        *VEC_PUSH(&columns) = sum_up(whole, chosen[i], places);
    fprintf(
        stream,
        "<section id=places><h2>By %s<small>%swithin a column, stronger is larger</small></h2>\n"
        "<div class=scroll><table><thead><tr><th class=text>%s",
        kind,
        whole->rounds.length > 1 ? "counts summed and metrics averaged over the intervals; " : "",
        kind);
    VEC_EACH (column, &columns)
        print_series_heading(stream, column->series, html_series_remark(column->series));
    fputs("<tbody>", stream);
    for (uint32_t place = 0; place < places; place++) {
        bool has_value = false; /* (total) may hold only what is not supported */
        VEC_EACH (column, &columns)
            has_value |= isfinite(column->bins[place].mean);
        if (!has_value && text_equal(key_index_name(&whole->places, place), "(total)"))
            continue;
        html_print_element(stream, "\n<tr><td class=name>", key_index_name(&whole->places, place),
                           "");
        VEC_EACH (column, &columns)
            print_heat_cell(stream, column, place);
    }
    fputs("</table></div>", stream);
    html_print_limit(stream, MOST_CHARTS, charted, "columns");
    html_print_limit(stream, places, all, "places");
    fputs("</section>\n", stream);
    VEC_EACH (column, &columns)
        free(column->bins);
    VEC_FREE(&columns);
}

struct walk {
    FILE *stream;
    const struct dataset *dataset;
    bool has_run, has_time, has_place;
    size_t *next;                /* each series' first point that is not yet printed */
    const struct point **points; /* of one round, by place and then by series */
    size_t cells;
};

static void print_point(FILE *stream, const struct series *series, const struct point *point)
{
    char number[NUMBER_MAX];
    fputs_unlocked("<td>", stream);
    if (!point)
        return;
    fputs_unlocked(isnan(point->value) ? "–" : prose_fixed(number, point->value, series->decimals),
                   stream);
    if (point->percent_running < 100)
        fprintf(stream, " <em>(%.0f%%)</em>", point->percent_running);
    if (point->is_doubtful)
        fputs_unlocked(" <em>?</em>", stream);
}

static void print_row(struct walk *walk, const struct kept_round *round, uint32_t place)
{
    const struct dataset *dataset = walk->dataset;
    const size_t columns = dataset->series.length;
    const struct point **points = &walk->points[place * columns];
    size_t first = 0;
    while (first < columns && !points[first])
        first++;
    if (first == columns && columns)
        return;
    fputs_unlocked("\n<tr>", walk->stream);
    if (walk->has_run)
        fprintf(walk->stream, "<td>%u", round->run);
    fprintf(walk->stream, "<td>%.*f", walk->has_time ? 3 : 6,
            walk->has_time ? round->time : round->elapsed);
    if (walk->has_place)
        html_print_element(walk->stream, "<td class=name>", key_index_name(&dataset->places, place),
                           "");
    for (size_t i = 0; i < columns; i++) {
        print_point(walk->stream, &dataset->series.items[i], points[i]);
        points[i] = NULL;
    }
    walk->cells += columns + 1;
}

static void print_round(struct walk *walk, uint32_t round, uint32_t places)
{
    const struct dataset *dataset = walk->dataset;
    for (size_t i = 0; i < dataset->series.length; i++) {
        const struct series *series = &dataset->series.items[i];
        for (size_t *next = &walk->next[i];
             *next < series->points.length && series->points.items[*next].round == round; ++*next) {
            const struct point *point = &series->points.items[*next];
            if (point->place < places)
                walk->points[point->place * dataset->series.length + i] = point;
        }
    }
    for (uint32_t place = 0; place < places; place++)
        print_row(walk, &dataset->rounds.items[round], place);
}

void html_print_rounds(FILE *stream, const struct dataset *dataset,
                       const struct cstat_report *report, bool are_intervals)
{
    const uint32_t all = key_index_count(&dataset->places), places = MAX(1, MIN(all, MOST_PLACES));
    const char *things = are_intervals ? "intervals" : "runs";
    if (!dataset->rounds.length)
        return;
    AUTO_FREE size_t *next = xcalloc(dataset->series.length + 1, sizeof(*next));
    AUTO_FREE const struct point **points =
        xcalloc(dataset->series.length * places + 1, sizeof(*points));
    struct walk walk = {stream,
                        dataset,
                        report->repeat != 1,
                        are_intervals,
                        all && (all > 1 || *key_index_name(&dataset->places, 0)),
                        next,
                        points};
    fprintf(stream,
            "<details id=%s><summary>The values of all %s</summary>\n"
            "<p><small>– has no value; (50%%) ran for that share of the time; ? is distorted or "
            "implausible</small></p>\n"
            "<div class=scroll><table><thead><tr>%s<th>%s<br><small>s</small>%s",
            things, things, walk.has_run ? "<th>run" : "", are_intervals ? "time" : "elapsed",
            walk.has_place ? "<th class=text>place" : "");
    VEC_EACH (series, &dataset->series)
        print_series_heading(stream, series, "");
    fputs("<tbody>", stream);
    uint32_t round = 0;
    for (; round < dataset->rounds.length && walk.cells < MOST_CELLS; round++)
        print_round(&walk, round, places);
    fputs("</table></div>", stream);
    html_print_limit(stream, round, dataset->rounds.length, things);
    html_print_limit(stream, places, all, "places");
    fputs("</details>\n", stream);
}
