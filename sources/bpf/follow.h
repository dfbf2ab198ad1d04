/* follow.h - tell a BPF object that includes follow.bpf.h whom to follow.
 *
 *     loader_open  follow_configure  loader_load  follow_start  (which attaches)
 *     { follow_begin_run  follow_enable*  follow_end_run }*  follow_free  loader_close
 *
 * The calls in braces go with a source's attach, enable and detach. The command need not be held.
 * cstat's own processes are never followed. */
#pragma once

#include "sources/bpf/follow_shared.h"
#include "sources/bpf/loader.h"
#include "stat/config.h"

struct follow {
    struct loader *loader;
    struct perf_stat_config *config;
    struct follow_control *control;
    string_list cgroups; /* a cgroup's number is one more than its index */
    VEC(uint64_t) cgroup_ids;
};

/* The cgroups are the target's, and those of the counters of `owner`, which may be NULL. */
int follow_configure(struct follow *follow, struct loader *loader, struct perf_stat_config *config,
                     const struct source_ops *owner, struct error *err);
int follow_start(struct follow *follow, struct error *err);
void follow_free(struct follow *follow);

/* `pid` is as a source's attach() gets it. */
int follow_begin_run(struct follow *follow, pid_t pid, struct error *err);
void follow_enable(struct follow *follow, bool on);
void follow_end_run(struct follow *follow);

/* Whether the cgroup with this number lies in, or is, the named one. NULL holds everything. */
bool follow_cgroup_is_in(const struct follow *follow, uint32_t number, const char *name);

/* Add a note for the tasks and events that the kernel has dropped so far, if any. */
void follow_note_losses(const struct follow *follow, uint64_t time_ns);
