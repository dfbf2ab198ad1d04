/* selection.h - the syscalls and tracepoints that -e names. All zeros selects every syscall. */
#pragma once

#include "trace/print/tracepoint.h"

struct selected_tracepoint {
    struct tracepoint_printer printer;
    const char *filter; /* for the kernel; borrowed, or NULL */
    bool is_from_glob;  /* so the trace can do without it */
};

struct selection {
    string_list wanted, unwanted; /* globs of syscalls */
    struct formats formats;
    VEC(struct selected_tracepoint) tracepoints;
    size_t last_list; /* the first tracepoint of the last -e */
};

/* Add one -e. A `!` at its start goes for all its syscalls, as in perf; elsewhere, for one name. */
int selection_add(struct selection *selection, const char *list, struct error *err);
/* Give the tracepoints of the last -e a kernel filter. */
int selection_add_filter(struct selection *selection, const char *filter, struct error *err);
/* After the last list: refuse a selection that is empty. */
int selection_check(const struct selection *selection, struct error *err);
void selection_free(struct selection *selection);

bool selection_has_any_call(const struct selection *selection);
bool selection_has_call(const struct selection *selection, const char *name);

/* groups.c: append the globs of a group such as "file" or "%network". False if it is none. */
bool group_add_calls(const char *name, string_list *patterns);
