/* perf.h - what the parts of the perf_event source share. */
#pragma once

#include "stat/perf/access.h"
#include "stat/source.h"

/* Bits of a counter's source_key. */
#define PERF_KEY_NO_GUEST_FILTER 1U /* its PMU refuses to tell host from guest */
#define PERF_KEY_IS_TRUSTED 2U      /* a 0 from it means that the event did not happen */
#define PERF_KEY_IS_SILENT 4U       /* until it is trusted, a 0 from it is no count */
#define PERF_KEY_HAS_COUNTED 8U     /* a core event that has been above 0 */

/* Counters that the kernel schedules and reads together. Most have one member. */
struct perf_group {
    VEC(uint32_t) members; /* counter indexes, the leader first */
    int cgroup_fd;         /* borrowed; -1 without a cgroup */
};

enum perf_site_use {
    SITE_OF_TARGET, /* it is inherited and switched on as the options say */
    SITE_ALONE,     /* it counts at once, and is not inherited */
    SITE_WITH_HEIRS,
};

/* Where a counter is opened. */
struct perf_site {
    pid_t pid; /* -1 for a CPU */
    int32_t cpu;
    uint32_t instance;
    enum perf_site_use use;
};

/* One group, open at one site. */
struct perf_handle {
    uint32_t group;
    uint32_t first_slot;
    uint32_t scope;
    struct perf_site site;
    bool is_on;
    bool is_stopped;                 /* its CPU went offline */
    uint64_t enabled_ns, running_ns; /* at the last read */
};

struct perf_slot {
    int fd;
    uint64_t value; /* at the last read */
};

/* A counter that does nothing but keep time for as long as its CPU is online. */
struct perf_sentinel {
    int32_t cpu;
    int fd;
    uint64_t enabled_ns; /* at the last read */
};

struct perf_handles {
    VEC(struct perf_handle) handles;
    VEC(struct perf_slot) slots;
    VEC(struct perf_sentinel) sentinels;
};

/* A counter that does nothing but hang up when the kernel takes the counters off its task. */
struct perf_hangup_watch {
    pid_t id;
    int fd;
    void *page;
    bool was_detached;
};

struct perf_cgroup {
    const char *name;
    int fd;
};

struct perf_state {
    struct perf_stat_config *config;
    VEC(struct perf_group) groups;
    size_t counters_planned; /* --drilldown adds more between passes */
    size_t first_new_group;  /* of the latest plan */
    struct perf_handles open;
    uint32_t open_pass; /* whose counters are open on the CPUs */
    /* While one software counter of a kind is open, the next needs no patching of kernel text. */
    VEC(int) warm_fds;
    VEC(struct perf_cgroup) cgroups;
    struct cgroup_slots *cgroup_slots; /* NULL unless they come and go */
    VEC(struct perf_hangup_watch) hangup_watches;
    VEC(uint64_t) read_buffer;
    bool has_run, is_probing;
    bool is_hybrid; /* some counter is for one kind of core among several */
};

/* attr.c: open one member. `leader_fd` is -1 for a leader. Returns a descriptor or -errno. */
int perf_open_member(const struct perf_state *state, const struct perf_group *group, size_t member,
                     struct perf_site site, int leader_fd);
/* Write the attribute with which a thread opens a member on itself, to read its whole group. */
void perf_describe_for_thread(const struct counter *counter, bool leads, uint64_t *attribute);
const struct event_encoding *perf_encoding_of(const struct counter *counter, uint32_t instance);

/* native.c: the PMU's own event for a generic one on one kind of core, if sysfs lists it. */
bool perf_find_native(const struct event_encoding *generic, struct event_encoding *native);

/* passes.c: give the new groups their passes, and add the hidden counters that those need. */
void perf_plan_passes(struct perf_state *state);
bool perf_is_in_pass(const struct perf_state *state, const struct perf_group *group);

/* silent.c: among the readings from `first` on, mark each 0 that is no count. */
void perf_mark_silent_events(struct perf_state *state, struct round *round, size_t first);

/* plan.c: sort the counters that are new since the last call into new groups. */
int perf_plan_groups(struct perf_state *state, struct error *err);
/* Whether the group's PMUs can count on this CPU. */
bool perf_group_runs_on(const struct perf_state *state, const struct perf_group *group,
                        struct perf_site site);

/* slots.c: two ungrouped counters that belong under one `slots`; and two that cannot be. */
bool perf_shares_slots(const struct counter *leader, const struct counter *counter);
bool perf_repeats_topdown(const struct counter *member, const struct counter *counter);
/* If a member needs it, put `slots` first, as a hidden counter if the group has none. */
void perf_lead_with_slots(struct perf_state *state, struct perf_group *group);

/* hybrid.c: whether a merged counter also opens on its further kinds of core. */
bool perf_opens_on_all_kinds(const struct perf_state *state, const struct perf_group *group,
                             size_t member);
/* Correct the readings from `first` on, which are those of all handles. */
void perf_mend_hybrid(struct perf_state *state, struct round *round, size_t first);

/* probe.c: try each new group once. Counters that cannot be had get their status and leave. */
int perf_probe_groups(struct perf_state *state, struct error *err);

/* refusal.c: explain an errno of perf_event_open. */
NEVER_NULL char *perf_explain_unsupported(struct perf_stat_config *config,
                                          const struct counter *counter, int code);
int perf_refuse_target(const struct perf_stat_config *config, const struct counter *counter,
                       struct perf_site site, int code, struct error *err);

/* sites.c: open all groups on a target. */
int perf_open_on_process(struct perf_state *state, pid_t pid, struct error *err);
int perf_open_on_cpus(struct perf_state *state, struct error *err);
int perf_open_on_threads(struct perf_state *state, struct error *err);
/* Open one group on the CPUs during a run, and switch it on. */
int perf_start_group_on_cpus(struct perf_state *state, uint32_t index, struct error *err);
void perf_close_handles(struct perf_handles *open);
/* For the source that counts by task: open one group on a task or a CPU, into its own handles. */
int perf_lend_group(struct perf_state *state, const struct perf_group *group, struct perf_site site,
                    struct perf_handles *handles, struct error *err);

/* read.c: append the readings to `round`. */
int perf_read_handles(struct perf_state *state, struct round *round, struct error *err);
/* The same for lent handles of one task. */
int perf_read_lent(struct perf_state *state, struct perf_handles *handles, struct round *round,
                   struct error *err);
/* Whether it has only software events and tracepoints, which never wait for a counter. */
bool perf_group_is_software(const struct perf_state *state, const struct perf_group *group);
void perf_drop_ended_threads(const struct perf_state *state, struct round *round, size_t first);

/* hotplug.c. Counters in a cgroup or under --control keep no wall time, so they need sentinels. */
bool perf_needs_sentinels(const struct perf_state *state);
void perf_open_sentinels(struct perf_state *state);
bool perf_fell_behind(uint64_t enabled_ns, const struct round *round);
void perf_stop_handle(struct perf_state *state, struct perf_handle *handle,
                      const struct round *round);
void perf_check_cpus(struct perf_state *state, const struct round *round);

/* cgroups.c: start once the groups are open, and follow after each read. */
void perf_cgroups_start(struct perf_state *state);
void perf_cgroups_follow(struct perf_state *state, struct round *round);
void perf_cgroups_free(struct perf_state *state);

/* detach.c: if the kernel took the counters off the command, mend the readings from `first` on. */
void perf_check_detached(struct perf_state *state, struct round *round, size_t first);

/* hangup.c: the same for the tasks of -p and -t. Opening sets the source's poll_fd. */
void perf_open_hangup_watches(struct source *source);
void perf_close_hangup_watches(struct source *source);
int perf_check_hangup_watches(struct source *source, struct error *err);
void perf_mark_detached_tasks(struct perf_state *state, struct round *round, size_t first);

static inline struct counter *perf_member(const struct perf_state *state,
                                          const struct perf_group *group, size_t member)
{
    return &state->config->counters.items[group->members.items[member]];
}
