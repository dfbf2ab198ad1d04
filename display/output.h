/* output.h - one active writer with its sink, as the parts of display/ see it. */
#pragma once

#include "display/display.h"
#include "display/layout.h"

struct output {
    struct cstat_writer writer; /* a copy, at this release's size */
    struct cstat_output view;   /* what the writer sees */
    void *own_state;
    bool is_open;
    struct sink sink;
    struct layout layout;
    note_list told; /* the notes that it got early */
};

/* Call a writer's callback, if it has that one. */
#define OUTPUT_CALL(output, callback, ...)                                                         \
    do {                                                                                           \
        if ((output)->writer.callback)                                                             \
            (output)->writer.callback(&(output)->view, ##__VA_ARGS__);                             \
    } while (0)

/* places.c. The places come first; then, under -A, the core of each, or else the sums of a
 * ranking. */
struct place_views {
    VEC(struct cstat_place) places;
    VEC(struct cstat_label) labels;
    VEC(const struct cstat_label *) lists;
    uint32_t count;
    size_t renames_seen;
};
void place_views_update(struct place_views *views, const struct perf_stat_config *config);
void place_views_free(struct place_views *views);
enum cstat_aggregation place_views_kind(enum aggr_mode mode);

/* rows.c: hand the writer every counter and metric, but for the cells in `is_cut`, which may be
 * NULL. */
void rows_print(const struct shown_round *shown, const bool *is_cut);

/* Whether a counter that hides its zeros was switched off somewhere. */
bool rows_have_gaps(const struct shown_round *shown);
