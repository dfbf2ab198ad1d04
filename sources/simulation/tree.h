/* tree.h - follow the processes of one run under valgrind, read their dumps, and notice what is
 * missing from them.
 *
 *     tree_begin  tree_serve*  tree_finish  tree_free */
#pragma once

#include "sources/simulation/gdbserver.h"
#include "sources/simulation/profile.h"
#include "stat/notes.h"
#include "util/error.h"
#include "util/key_index.h"

struct simulated_process {
    pid_t pid;
    uint32_t life;   /* how many earlier ones had that id */
    char *name;      /* of its last program */
    bool has_exited; /* its last dump was read */
    bool has_dumped; /* in its present program, as it does before an exec */

    /* While it is connected; else `server.from` is -1. */
    struct gdbserver server;
    char *pipe_name; /* what follows the pid in the names of its FIFOs, until they are removed */
    int log;
};

struct tree {
    char *directory; /* NULL outside a run */
    int poll_fd;     /* readable when tree_serve() has work; it lasts from run to run */
    int watch;
    note_list *notes;
    struct profile_visitor visitor;
    uint32_t reading; /* the process whose dump the visitor is being given */

    VEC(struct simulated_process) processes;
    struct key_index pids;
    VEC(uint32_t) latest; /* by number in `pids`: the process that has it now */
    char *loss;           /* the first reason why the counts are partial, or NULL */
};

/* Once for all runs. Close `poll_fd` afterwards. */
int tree_init(struct tree *tree, note_list *notes, struct profile_visitor visitor,
              struct error *err);

int tree_begin(struct tree *tree, struct error *err);
int tree_serve(struct tree *tree, struct error *err);
/* Once the command has ended. */
int tree_finish(struct tree *tree, struct error *err);
/* Note that the counts are partial, and why. */
void tree_add_loss(struct tree *tree, const char *format, ...) PRINTF_LIKE(2, 3);
/* Forget the run, and remove its files. */
void tree_free(struct tree *tree);
