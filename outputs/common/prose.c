#include "outputs/common/prose.h"

#include <math.h>
#include <stdarg.h>

#include "util/clock.h"
#include "util/text.h"

static const char *grouped(char *number)
{
    static const struct number_style english = {".", ",", "\3"};
    number_restyle(number, &english);
    return number;
}

const char *prose_fixed(char *out, double value, uint32_t decimals)
{
    number_format_fixed(out, value, (int)decimals);
    return grouped(out);
}

const char *prose_counter(char *out, const struct cstat_counter *counter)
{
    value_format_counter(out, counter, counter->decimals);
    return value_is_known(counter) ? grouped(out) : "";
}

const char *prose_cell(char *out, const struct cstat_column *column, const struct cstat_cell *cell)
{
    const char *text = value_format_cell(out, column, cell);
    return text == out ? grouped(out) : text;
}

struct prose_scale prose_scale_for(double size, const char *unit)
{
    /* A step of 0 ends a ladder. */
    static const struct {
        char unit[6];
        double step; /* to the next */
    } rungs[] = {{"ns", 1e3},     {"µs", 1e3},   {"ms", 1e3},   {"s", 0},
                 {"bytes", 1024}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 0}};
    struct prose_scale scale = {.divisor = 1, .unit = text_equal(unit, "msec") ? "ms" : unit};
    for (size_t i = 0; i < ARRAY_SIZE(rungs); i++) {
        if (text_equal(scale.unit, rungs[i].unit) && rungs[i].step &&
            fabs(size) >= scale.divisor * rungs[i].step) {
            scale.divisor *= rungs[i].step;
            scale.unit = rungs[i + 1].unit;
        }
    }
    double shown = fabs(size) / scale.divisor;
    for (; shown > 0 && shown < 1000 && scale.decimals < 9; scale.decimals++)
        shown *= 10;
    return scale;
}

const char *prose_scaled(char *out, double value, struct prose_scale scale)
{
    return isnan(value) ? "" : prose_fixed(out, value / scale.divisor, scale.decimals);
}

PRINTF_LIKE(3, 4)
static void set_fact(struct fact *fact, const char *label, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fact->label = label;
    vsnprintf(fact->text, sizeof(fact->text), format, args);
    va_end(args);
}

static void set_duration(struct fact *fact, const char *label, uint64_t ns, double error_ns)
{
    const bool is_short = ns < NS_PER_SECOND;
    const double unit = (double)(is_short ? NS_PER_MS : NS_PER_SECOND);
    const char *name = is_short ? "ms" : "s";
    if (error_ns > 0)
        set_fact(fact, label, "%.3f ± %.3f %s", (double)ns / unit, error_ns / unit, name);
    else
        set_fact(fact, label, "%.3f %s", (double)ns / unit, name);
}

static size_t list_ending(const struct cstat_round *round, struct fact *out)
{
    struct fact *next = out;
    if (round->timed_out)
        set_fact(next++, "ended by", "timeout");
    else if (round->exit_signal)
        set_fact(next++, "ended by", "signal %d", round->exit_signal);
    else if (round->exit_status)
        set_fact(next++, "exit status", "%d", round->exit_status);
    if (value_has_spread(round) && round->failed_runs)
        set_fact(next++, "failed runs", "%u", round->failed_runs);
    return (size_t)(next - out);
}

size_t prose_list_facts(const struct cstat_round *round, struct fact out[MOST_FACTS])
{
    char number[NUMBER_MAX];
    size_t count = 0;
    if (value_has_spread(round))
        set_fact(&out[count++], "runs", "%u", round->run);
    set_duration(&out[count++], "elapsed",
                 round->kind == CSTAT_ROUND_INTERVAL ? round->time_ns : round->elapsed_ns,
                 round->elapsed_error_ns);
    if (round->has_usage) {
        set_duration(&out[count++], "user", round->user_ns, 0);
        set_duration(&out[count++], "system", round->system_ns, 0);
        set_fact(&out[count++], "peak memory", "%s KiB",
                 prose_fixed(number, (double)round->peak_memory_bytes / 1024, 0));
    }
    return count + (round->has_exit ? list_ending(round, out + count) : 0);
}
