#include "outputs/html/markup.h"

#include <math.h>

#define MOST_TICKS 5

/* The least of 1, 2 and 5 times a power of ten that is not below `least`. */
static double round_step(double least)
{
    double power = 1;
    while (power > least)
        power /= 10;
    while (power * 10 < least)
        power *= 10;
    return power * (power >= least ? 1 : power * 2 >= least ? 2 : power * 5 >= least ? 5 : 10);
}

static double round_down(double value)
{
    const double whole = (double)(int64_t)value;
    return whole > value ? whole - 1 : whole;
}

struct axis axis_make(double least, double most, const char *unit, double from, double to)
{
    const double size = fabs(least) > fabs(most) ? fabs(least) : fabs(most);
    struct axis axis = {.scale = number_scale_for(size, unit), .from = from, .to = to};
    least /= axis.scale.divisor;
    most /= axis.scale.divisor;
    if (!(most - least > size / axis.scale.divisor * 1e-9 + 1e-300)) {
        most += size > 1e-300 ? fabs(most) / 100 : 1;
        least -= fabs(least) / 100;
    }
    axis.step = round_step(most / (MOST_TICKS - 1) - least / (MOST_TICKS - 1));
    axis.low = round_down(least / axis.step) * axis.step;
    axis.high = -round_down(-most / axis.step) * axis.step;
    return axis;
}

static double tick_position(const struct axis *axis, double tick)
{
    return axis->from + (tick - axis->low) / (axis->high - axis->low) * (axis->to - axis->from);
}

double axis_position(const struct axis *axis, double value)
{
    return tick_position(axis, value / axis->scale.divisor);
}

/* Returns false past the last tick. */
static bool find_tick(const struct axis *axis, int number, double *position, char label[NUMBER_MAX])
{
    static const char prefixes[][2] = {"", "k", "M", "G", "T", "P", "E"};
    const double tick = axis->low + number * axis->step;
    double divisor = 1;
    size_t prefix = 0;
    for (; axis->step >= divisor * 200 && fabs(tick) >= divisor * 1000 &&
           prefix + 1 < ARRAY_SIZE(prefixes);
         prefix++)
        divisor *= 1000;
    const bool is_zero = fabs(tick) < axis->step / 2;
    snprintf(label, NUMBER_MAX, "%.10g%s", is_zero ? 0 : tick / divisor,
             is_zero ? "" : prefixes[prefix]);
    *position = tick_position(axis, tick);
    return number <= MOST_TICKS + 1 && tick < axis->high + axis->step / 1000;
}

void axis_print_vertical(FILE *stream, const struct axis *axis)
{
    char label[NUMBER_MAX];
    double y = 0;
    for (int i = 0; find_tick(axis, i, &y, label); i++)
        fprintf(stream, "<path class=rule d=\"M%g %.1fH%g\"/><text class=end x=%g y=%.1f>%s</text>",
                PLOT_LEFT, y, PLOT_RIGHT, PLOT_LEFT - 6, y + 3.5, label);
}

void axis_print_horizontal(FILE *stream, const struct axis *axis, double bottom, const char *suffix)
{
    char label[NUMBER_MAX];
    double x = 0;
    for (int i = 0; find_tick(axis, i, &x, label); i++)
        fprintf(
            stream, "<path class=tick d=\"M%.1f %.1fv4\"/><text class=%s x=%.1f y=%.1f>%s%s</text>",
            x, bottom, x > PLOT_RIGHT - 8 && strlen(label) > 3 ? "end" : "middle",
            x > PLOT_RIGHT - 8 && strlen(label) > 3 ? CHART_WIDTH : x, bottom + 16, label, suffix);
}
