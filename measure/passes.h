/* passes.h - --no-multiplex and --drilldown: one measured run is several runs of the command.
 * Their rounds are joined into one, so that everything downstream sees an ordinary run. */
#pragma once

#include "measure/measure.h"

/* What shows whether two passes did the same. */
struct pass_work {
    uint64_t instructions; /* 0 if the pass had no room to count them */
    uint64_t time_ns;      /* on a CPU; or elapsed, where whole CPUs are counted */
    int32_t status;
};

struct passes {
    struct measure *measure;
    struct round joined;        /* of the present run */
    VEC(struct pass_work) work; /* by pass */
    uint32_t runs;              /* that gave a round */
};

void passes_free(struct passes *passes);

/* Check the options and draw their consequences, before any event is added. */
int passes_prepare(struct measure *measure, bool has_command, struct error *err);
/* Once the sources are open: fail if an event would take turns all the same. */
int passes_check_counters(const struct perf_stat_config *config, struct error *err);

/* Run every pass once; their rounds must come to passes_take_round(). If `joined` is then of use,
 * `*has_round` says so, also after a failure. */
int passes_run(struct passes *passes, bool *has_round, struct error *err);
void passes_take_round(struct passes *passes, const struct round *round);

/* pass_notes.c: after a run, say how it was counted, and whether its passes can be trusted. */
void passes_add_notes(const struct passes *passes);
