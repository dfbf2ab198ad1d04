/* markup.h - the pieces of the page that several sections use. */
#pragma once

#include "outputs/common/listing.h"
#include "outputs/common/prose.h"
#include "outputs/html/dataset.h"

/* Limits that keep a page quick to open. The page says when it meets one. */
#define MOST_CHARTS 48
#define MOST_PLACES 512
#define MOST_CELLS 200000

/* Charts share a frame, in the units of their viewBox. */
#define CHART_WIDTH 360
#define PLOT_LEFT 52.0
#define PLOT_RIGHT 348.0
#define PLOT_TOP 8.0
#define PLOT_BOTTOM 128.0
#define AXIS_HEIGHT 22

#define COLOURS 6 /* the classes c0 to c5 */
#define SHADES 9  /* the classes h0 to h8 */

/* For content and for quoted attributes. Control characters and invalid UTF-8 become \xNN. */
void html_print_text(FILE *stream, const char *text);
void html_print_element(FILE *stream, const char *opening, const char *text, const char *closing);

void html_print_listing(FILE *stream, const struct listing *listing);
/* "Only the first 48 of 90 charts are shown.", if that is so. */
void html_print_limit(FILE *stream, size_t shown, size_t all, const char *things);
void html_print_key(FILE *stream, size_t colour, const char *text);

/* The shade of a value between the least and the largest. Slight differences stay slight. */
int html_shade(double value, double least, double most);

/* From <figure> to <svg>. `remark` may be empty. */
void html_begin_chart(FILE *stream, const char *name, const char *unit, const char *remark,
                      double height);
void html_end_chart(FILE *stream);
/* What a reader must know of a series, or "". */
const char *html_series_remark(const struct series *series);

/* style.c */
extern const char html_style[];

/* axis.c: the scales of the charts, with their ticks. */
/* A range that is widened to round numbers, and drawn from `from` to `to`. */
struct axis {
    double low, high, step; /* in the unit of `scale` */
    struct number_scale scale;
    double from, to;
};
struct axis axis_make(double least, double most, const char *unit, double from, double to);
double axis_position(const struct axis *axis, double value);
void axis_print_vertical(FILE *stream, const struct axis *axis);
void axis_print_horizontal(FILE *stream, const struct axis *axis, double bottom,
                           const char *suffix);
