#include "outputs/common/prose.h"

#include <math.h>
#include <stdarg.h>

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

const char *prose_scaled(char *out, double value, struct number_scale scale)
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

static void set_amount(struct fact *fact, const char *label, double value, double error,
                       const char *unit)
{
    const struct number_scale scale = number_scale_for(value, unit);
    char number[NUMBER_MAX], margin[NUMBER_MAX];
    set_fact(fact, label, "%s%s%s %s", prose_scaled(number, value, scale), error > 0 ? " ± " : "",
             error > 0 ? prose_scaled(margin, error, scale) : "", scale.unit);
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
    size_t count = 0;
    if (value_has_spread(round))
        set_fact(&out[count++], "runs", "%u", round->run);
    const uint64_t elapsed =
        round->kind == CSTAT_ROUND_INTERVAL ? round->time_ns : round->elapsed_ns;
    set_amount(&out[count++], "elapsed", (double)elapsed, round->elapsed_error_ns, "ns");
    if (round->paused_ns && round->kind != CSTAT_ROUND_INTERVAL)
        set_amount(&out[count++], "counted", (double)(elapsed - round->paused_ns), 0, "ns");
    if (round->has_usage) {
        set_amount(&out[count++], "user", (double)round->user_ns, 0, "ns");
        set_amount(&out[count++], "system", (double)round->system_ns, 0, "ns");
        set_amount(&out[count++], "peak memory", (double)round->peak_memory_bytes, 0, "bytes");
    }
    return count + (round->has_exit ? list_ending(round, out + count) : 0);
}
