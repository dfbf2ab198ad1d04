/* axis.h - the scales of the charts, with their ticks. */
#pragma once

#include "outputs/html/markup.h"

/* A range that is widened to round numbers, and drawn from `from` to `to`. */
struct axis {
    double low, high, step; /* in the unit of `scale` */
    struct prose_scale scale;
    double from, to;
};
struct axis axis_make(double least, double most, const char *unit, double from, double to);
double axis_position(const struct axis *axis, double value);
void axis_print_vertical(FILE *stream, const struct axis *axis);
void axis_print_horizontal(FILE *stream, const struct axis *axis, double bottom,
                           const char *suffix);
