/* simulated.h - what differs when the counts of a comparison are simulated: they repeat, so two
 * runs decide, and they name functions. */
#pragma once

#include "compare/comparison.h"
#include "compare/settings.h"
#include "measure/measure.h"

/* With fewer runs than these, statistics can hardly decide. */
#define FEWEST_SCATTERED_TURNS 8

/* Before the events are chosen: simulate if a gate, the goal or --per-function needs it. */
void simulated_ask(struct measure *measure, const struct compare_settings *settings,
                   const struct comparison *comparison);
/* Once the sides have their series: set `is_simulated` and, if the user gave none, the goal.
 * Fails if only some are simulated, or if an output cannot take their times. */
int simulated_settle(struct measure *measure, const struct compare_settings *settings,
                     struct comparison *comparison, struct error *err);

/* Whether it ran under valgrind. */
bool simulated_side(const struct side *side);

/* Whether the runs so far agree so well that more would change nothing. */
bool simulated_runs_agree(const struct comparison *comparison);
/* Name the likely cause for each side whose runs do not. */
void simulated_add_notes(const struct comparison *comparison, note_list *notes);

/* functions_table.c: the functions that moved most, for each side that failed a gate on a
 * simulated counter; or with --per-function, for all. */
void functions_table_show(struct display *display, const struct comparison *comparison,
                          const struct compare_settings *settings);
