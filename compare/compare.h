/* compare.h - compare commands or recordings with the first, and gate on the result. */
#pragma once

#include "compare/live.h"

/* Start with the first two members. */
struct compare_session {
    struct measure *measure;
    const struct compare_settings *settings;
    struct comparison comparison;
    struct live *live; /* NULL if every side is a recording */
    bool has_recording;
    struct metric_request recorded_metrics;
};

/* Returns the exit status, or a negative errno. */
int compare_run(struct compare_session *session, struct error *err);
void compare_session_free(struct compare_session *session);

/* expand.c: fill in the parameters, and a side for each recording and each command at each point.
 */
int expand_sides(struct comparison *comparison, const struct compare_settings *settings,
                 struct error *err);

/* fairness.c: note where a side's conditions differ from the baseline's, and mark the series that
 * no gate may then judge. `live` holds those of the commands, and gets the notes. */
void fairness_check(struct comparison *comparison, struct perf_stat_config *live);

/* implied.c: the events that a comparison counts without an -e for them. */
/* Add the CPU time, what the gates name and, unless the user chose events, what was recorded. */
void implied_add_events(struct measure *measure, const struct comparison *comparison,
                        const struct metric_request *recorded);

/* recorded.c: fill in the sides of a comparison that are recordings. */
/* Read them all, and note where a side was measured otherwise than the baseline. If every side is
 * a recording, the baseline's machine becomes the config's. `metrics` gets those they show. */
int recorded_load(struct measure *measure, const struct compare_settings *settings,
                  struct comparison *comparison, struct metric_request *metrics, struct error *err);

/* tables.c: show a concluded comparison, as the tables that docs/compare.md lists. */
/* A scan's lines hold the CPU time, the peak memory and what is gated; or else all counters. */
void comparison_display(struct display *display, const struct comparison *comparison,
                        bool scans_all_counters);

/* conclusion.c: what a comparison comes down to for one side: a sentence, and what moved most. */
#define MOST_MOVERS 5

/* "slower", "faster" or "unclear"; for another goal than time, "worse", "better" or "unclear". */
const char *conclusion_word(const struct comparison *comparison, size_t side);
/* The caller frees it. */
NEVER_NULL char *conclusion_sentence(const struct comparison *comparison, size_t side);
/* The same for a lone side, which has no change; and for the best point of a scan. */
NEVER_NULL char *conclusion_of_mean(const struct comparison *comparison, size_t side);
NEVER_NULL char *conclusion_of_scan(const struct comparison *comparison, size_t best);

/* Fill `movers` with the counters whose change is surest to be large. Returns how many. */
size_t conclusion_movers(const struct comparison *comparison, size_t side,
                         const struct quantity *movers[MOST_MOVERS]);

/* topdown.c: --topdown, --td-level and --td-tree all ask for the tree, whose shares get a table. */
void compare_ask_for_tree(struct metric_request *request);
void comparison_display_topdown(struct display *display, const struct comparison *comparison);
int comparison_check_topdown(const struct comparison *comparison, struct error *err);

/* Call before the launcher starts: ask for what the implied events need by then. */
void implied_prepare(struct measure *measure, const struct comparison *comparison);
