/* output.h - one active writer with its sink, as the parts of display/ see it. */
#pragma once

#include "display/layout.h"
#include "display/sink.h"

struct output {
    struct cstat_writer writer; /* a copy, at this release's size */
    struct cstat_output view;   /* what the writer sees */
    void *own_state;
    bool is_open;
    struct sink sink;
    struct layout layout;
    note_list told; /* the notes that it got early */
};

/* Whether --syscalls-top applies to what this writer gets. */
static inline bool output_takes_top(const struct output *output,
                                    const struct perf_stat_config *config)
{
    return config->options.syscalls_top &&
           !(config->options.interval_ms && output->writer.flags & CSTAT_SUMS_INTERVALS);
}

/* Call a writer's callback, if it has that one. */
#define OUTPUT_CALL(output, callback, ...)                                                         \
    do {                                                                                           \
        if ((output)->writer.callback)                                                             \
            (output)->writer.callback(&(output)->view, ##__VA_ARGS__);                             \
    } while (0)

/* rows.c: hand the writer every counter and metric of a tally. */
void rows_print(struct output *output, const struct perf_stat_config *config,
                const struct tally *tally);
/* Whether a counter that hides its zeros may lack a row for another reason. */
bool rows_have_gaps(const struct output *output, const struct perf_stat_config *config,
                    const struct tally *tally);
/* A place as writers see it. Its strings are borrowed. */
struct cstat_place rows_describe_place(const struct perf_stat_config *config, uint32_t place);

/* tables.c: hand the writer the tables that belong to a round. */
void tables_print(struct output *output, const struct perf_stat_config *config,
                  const struct tally *tally, enum cstat_round_kind kind);
