#include "outputs/common/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

size_t value_format_counter(char *out, const struct cstat_counter *counter, uint32_t decimals)
{
    if (!value_is_known(counter)) {
        const bool unsupported = counter->status == CSTAT_NOT_SUPPORTED;
        return (size_t)(stpcpy(out, unsupported ? "<not supported>" : "<not counted>") - out);
    }
    if (counter->scale != 1)
        return number_format_fixed(out, (double)counter->count * counter->scale, (int)decimals);
    /* A double would lose the last digits of a large count. */
    size_t length = number_format_count(out, counter->count);
    if (decimals) {
        out[length++] = '.';
        memset(out + length, '0', decimals);
        length += decimals;
        out[length] = '\0';
    }
    return length;
}

const char *value_format_cell(char *out, const struct cstat_column *column,
                              const struct cstat_cell *cell)
{
    if (!cell->known)
        return "";
    switch (column->type) {
    case CSTAT_TEXT:
        return cell->as.text;
    case CSTAT_FLAG:
        return cell->as.flag ? "yes" : "no";
    case CSTAT_COUNT:
        number_format_count(out, cell->as.count);
        return out;
    case CSTAT_INTEGER:
        snprintf(out, NUMBER_MAX, "%" PRId64, cell->as.integer);
        return out;
    default:
        number_format_fixed(out, cell->as.real, (int)column->decimals);
        return out;
    }
}

const char *value_precise_real(char *out, double value)
{
    if (!isfinite(value))
        return NULL;
    /* Rounded to 15 digits, the largest doubles would read back as infinite. */
    if (value >= 0 && value < 1e15 && value == (double)(uint64_t)value)
        number_format_count(out, (uint64_t)value);
    else
        snprintf(out, NUMBER_MAX, "%.*g", fabs(value) > 1e308 ? 17 : 15, value);
    return out;
}

const char *value_tidy_real(char *out, double value)
{
    enum { MOST_EXACT_DIGITS = 12, TIDY_DIGITS = 6 };
    char shorter[32];
    if (!value_precise_real(out, value))
        return NULL;
    snprintf(shorter, sizeof(shorter), "%.*g", MOST_EXACT_DIGITS, value);
    const char *point = strchr(out, '.');
    const bool is_exact = strcmp(shorter, out) == 0 && (!point || strlen(point + 1) <= TIDY_DIGITS);
    if (is_exact || fabs(value) >= 1e15)
        return out;
    if (fabs(value) >= 1e5)
        snprintf(out, NUMBER_MAX, "%.0f", value);
    else
        snprintf(out, NUMBER_MAX, "%.*g", TIDY_DIGITS, value);
    return out;
}

const char *value_precise_counter(char *out, const struct cstat_counter *counter)
{
    if (!value_is_known(counter))
        return NULL;
    /* A mean over runs has a fraction, which its count lacks. */
    if (counter->scale != 1 || (counter->value < 1e15 && counter->value != (double)counter->count))
        return value_precise_real(out, counter->value);
    number_format_count(out, counter->count);
    return out;
}

const char *value_precise_cell(char *out, const struct cstat_column *column,
                               const struct cstat_cell *cell)
{
    if (!cell->known)
        return NULL;
    if (column->type == CSTAT_FLAG)
        return cell->as.flag ? "true" : "false";
    return column->type == CSTAT_REAL ? value_precise_real(out, cell->as.real)
                                      : value_format_cell(out, column, cell);
}

const char *value_status_name(enum cstat_status status)
{
    static const char names[][16] = {[CSTAT_COUNTED] = "counted",
                                     [CSTAT_NOT_COUNTED] = "not_counted",
                                     [CSTAT_NOT_SUPPORTED] = "not_supported",
                                     [CSTAT_DISTORTED] = "distorted"};
    return names[status];
}

const char *value_note_kind_name(enum cstat_note_kind kind)
{
    static const char names[][8] = {
        [CSTAT_NOTE_INFO] = "info", [CSTAT_NOTE_WARNING] = "warning", [CSTAT_NOTE_LOST] = "lost"};
    return names[kind];
}

const char *value_note_lead(enum cstat_note_kind kind)
{
    static const char leads[][8] = {
        [CSTAT_NOTE_INFO] = "Note", [CSTAT_NOTE_WARNING] = "Warning", [CSTAT_NOTE_LOST] = "Lost"};
    return leads[kind];
}

const char *value_caveat(char *out, const struct cstat_counter *counter)
{
    if (!value_is_known(counter))
        return counter->status == CSTAT_NOT_SUPPORTED ? "not supported" : "not counted";
    const bool is_distorted = counter->status == CSTAT_DISTORTED;
    if (counter->percent_running >= 99.995) /* it would read 100.00% */
        return !is_distorted ? "" : value_is_simulated(counter->name) ? "partial" : "distorted";
    snprintf(out, NUMBER_MAX, "%sran %.2f%% of the time", is_distorted ? "distorted, " : "",
             counter->percent_running);
    return out;
}

const char *value_start_time(char *out, const struct cstat_report *report)
{
    const time_t seconds = (time_t)(report->started_at_ns / NS_PER_SECOND);
    struct tm parts;
    strftime(out, NUMBER_MAX, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    return out;
}

char *value_title_with_unit(const char *title, const char *unit)
{
    return *unit ? xasprintf("%s (%s)", title, unit) : xstrdup(title);
}

struct place_format value_place_format(const struct cstat_report *report,
                                       enum cstat_aggregation kind)
{
    static const struct place_format formats[] = {
        [CSTAT_AGGR_GLOBAL] = {NULL, NULL, 0, false},
        [CSTAT_AGGR_SOCKET] = {"socket", "socket", 6, true},
        [CSTAT_AGGR_DIE] = {"die", "die", 12, true},
        [CSTAT_AGGR_CLUSTER] = {"cluster", "cluster", 20, true},
        [CSTAT_AGGR_CACHE] = {"cache", "cache", 22, true},
        [CSTAT_AGGR_CORE] = {"core", "core", 18, true},
        [CSTAT_AGGR_NODE] = {"node", "node", 6, true},
        [CSTAT_AGGR_THREAD] = {"thread", "comm-pid", 24, false},
        [CSTAT_AGGR_CPU] = {"cpu", "cpu", 6, false},
    };
    if (kind < CSTAT_AGGR_OTHER)
        return formats[kind];
    return (struct place_format){report->place_key, report->place_key,
                                 formats[CSTAT_AGGR_THREAD].width};
}

void value_print_file_heading(const struct cstat_output *output)
{
    const time_t seconds = (time_t)(output->report->started_at_ns / NS_PER_SECOND);
    char date[32];
    if (output->path && ctime_r(&seconds, date))
        fprintf(output->stream, "# started on %s\n", date);
}

bool value_is_simulated(const char *counter_name)
{
    return text_starts_with(counter_name, "sim.");
}
