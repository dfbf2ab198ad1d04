/* display.h - show results through every active writer.
 *
 *     display_new  display_add*  display_start  (display_round | display_table)*  display_close */
#pragma once

#include <cstat/output.h>

#include "aggr/tally.h"
#include "display/sink.h"
#include "stat/config.h"

/* The user's options, which all writers get. */
struct display_style {
    const char *separator;
    bool group_digits, decimal_comma, clear_intervals, label_summary, imitates_perf;
};

/* One round on its way to one writer. */
struct shown_round {
    const struct perf_stat_config *config;
    const struct tally *tally;
    enum cstat_round_kind kind;
    const struct cstat_place *places; /* by the tally's numbers */
    uint32_t writer_flags;
    struct output *output;
    const struct ranking *ranking; /* NULL unless the places come largest first */
};

/* Makes tables that follow each round's rows. */
struct round_tables {
    const void *context;
    void (*print)(const void *context, const struct shown_round *shown);
    /* May be NULL. The cells that get no row, by position in the tally, for the caller to free; or
     * NULL. */
    bool *(*cut_cells)(const void *context, const struct shown_round *shown);
};

/* The target and the counters must be in place. `started_at_ns` counts from 1970. */
NEVER_NULL struct display *display_new(const struct perf_stat_config *config,
                                       const struct display_style *style, uint64_t started_at_ns);
void display_free(struct display *display);

/* Open a writer and check its destination. Nothing is written or emptied until display_start(). */
int display_add(struct display *display, const struct cstat_writer *writer,
                const struct destination *destination, struct error *err);
void display_add_tables(struct display *display, struct round_tables tables);
void display_start(struct display *display);

/* For the print() of round_tables. */
void display_round_table(const struct shown_round *shown, const struct cstat_table *table);

void display_round(struct display *display, const struct tally *tally, enum cstat_round_kind kind);
void display_table(struct display *display, const struct cstat_table *table);
/* Tables that differ from writer to writer, after the last round. They get no tally. */
void display_final_tables(struct display *display, struct round_tables tables);
/* display_table() in two steps, so that many small tables take one write. */
void display_hold_table(struct display *display, const struct cstat_table *table);
/* Whether any writer has one of these flags; and a table for those that have. */
bool display_wants(const struct display *display, uint32_t flags);
void display_table_for(struct display *display, uint32_t flags, const struct cstat_table *table);
void display_flush(struct display *display);

/* The errno of a failed write once every output has had one; else 0. */
int display_all_failed(const struct display *display);

/* Describe the first failed output from `*next` on, and step past it. Returns 0 if none is left. */
int display_find_failure(const struct display *display, size_t *next, struct error *err);

/* Show the remaining notes and end every output. Returns the first failure of any of them. */
int display_close(struct display *display, struct error *err);
