/* display.h - show results through every active writer.
 *
 *     display_new  display_add*  display_start  (display_round | display_table)*  display_close */
#pragma once

#include <cstat/output.h>

#include "aggr/tally.h"
#include "display/sink.h"
#include "stat/config.h"

/* The user's wishes, which all writers get. */
struct display_style {
    const char *separator;
    bool group_digits, decimal_comma, clear_intervals, label_summary;
};

/* The target and the counters must be in place. `started_at_ns` counts from 1970. */
NEVER_NULL struct display *display_new(const struct perf_stat_config *config,
                                       const struct display_style *style, uint64_t started_at_ns);
void display_free(struct display *display);

/* Open a writer and check its destination. Nothing is written or emptied until display_start(). */
int display_add(struct display *display, const struct cstat_writer *writer,
                const struct destination *destination, struct error *err);
void display_start(struct display *display);

void display_round(struct display *display, const struct tally *tally, enum cstat_round_kind kind);
void display_table(struct display *display, const struct cstat_table *table);
/* The same in two steps, so that many small tables take one write. */
void display_hold_table(struct display *display, const struct cstat_table *table);
void display_flush(struct display *display);

/* The errno of a failed write once every output has had one; else 0. */
int display_all_failed(const struct display *display);

/* Describe the first failed output from `*next` on, and step past it. Returns 0 if none is left. */
int display_find_failure(const struct display *display, size_t *next, struct error *err);

/* Show the remaining notes and end every output. Returns the first failure of any of them. */
int display_close(struct display *display, struct error *err);
