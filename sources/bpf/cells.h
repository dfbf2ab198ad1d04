/* cells.h - run a BPF object that includes cells.bpf.h, and read its sums as samples.
 *
 *     cells_open  loader_set_*  cells_start  { cells_begin_run  cells_drain* }*  cells_close
 *
 * Switching and the end of a run are follow.h's. */
#pragma once

#include "sources/bpf/cells_shared.h"
#include "sources/bpf/follow.h"
#include "sources/lives.h"
#include "sources/sample.h"
#include "stat/source.h"

struct cells {
    struct loader loader;
    struct follow follow;
    struct lives lives;
    struct cell_settings settings;
    struct cell_control *control;
    struct bpf_cell *items;
    union bucket_chunk *chunks;
    VEC(struct cell_sums) drained; /* by cell */
};

/* The struct must not move. Close it even after a failure. */
int cells_open(struct cells *cells, const struct source *source, const void *image, size_t size,
               const char *purpose, struct error *err);
/* Make room for cell_add_to_bucket(), before the start. */
void cells_want_buckets(struct cells *cells);
int cells_start(struct cells *cells, struct error *err);
void cells_close(struct cells *cells);

int cells_begin_run(struct cells *cells, pid_t pid, struct error *err);
/* Have the next drain count again those calls of a drained cell that have not ended. */
void cells_recount_unended(struct cells *cells, size_t index);
/* Append what is new. With `at_end`, also say how many calls have not ended. */
void cells_drain(struct cells *cells, bool at_end, sample_list *samples);
/* Add notes for what was dropped. */
void cells_note_losses(struct cells *cells, const struct round *round);
