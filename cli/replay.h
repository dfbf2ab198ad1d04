/* replay.h - show a recording through the pipeline, with the rows that the user asks for. */
#pragma once

#include "cli/cli.h"
#include "synth/aux_files.h"

/* Ways to undo an option that was given when recording. */
enum replay_undo {
    UNDO_AGGREGATION = 1 << 0,
    UNDO_SUMMARY = 1 << 1,
    UNDO_TABLE = 1 << 2,
    UNDO_NO_SCALE = 1 << 3,
};

/* `undo` has bits of the above; `aux` may be NULL. */
int replay_run(struct cli *cli, const char *path, uint32_t undo, struct aux_files *aux,
               struct error *err);
