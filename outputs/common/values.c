#include "outputs/common/values.h"

#include <inttypes.h>
#include <string.h>

#include "util/clock.h"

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

const struct place_format *value_place_format(enum cstat_aggregation aggregation)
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
    return &formats[aggregation];
}

void value_print_file_heading(const struct cstat_output *output)
{
    const time_t seconds = (time_t)(output->report->started_at_ns / NS_PER_SECOND);
    char date[32];
    if (output->path && ctime_r(&seconds, date))
        fprintf(output->stream, "# started on %s\n", date);
}
