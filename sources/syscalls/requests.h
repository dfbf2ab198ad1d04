/* requests.h - the syscall counters that were asked for, and which of them each sample adds to. */
#pragma once

#include "sources/pending.h"
#include "sources/sources.h"
#include "sources/syscalls/collector.h"
#include "sources/syscalls/selector.h"
#include "sources/syscalls/settings.h"
#include "util/key_index.h"

/* A counter that the user named, or the summary. */
struct request {
    uint32_t counter;
    struct selector selector;
    /* Of a pattern: the counters that it has added. */
    struct key_index child_names;
    VEC(uint32_t) children;
};

/* The state of the source. */
struct syscalls {
    const struct syscall_settings *settings;
    struct perf_stat_config *config;
    VEC(struct request) requests;
    struct pending_readings pending;
    const struct collector_ops *collector;
    void *collector_state;
};

struct counter *requests_add_counter(struct perf_stat_config *config, const char *name,
                                     bool is_time);
/* Make a request of each of the source's counters, and say what the collector must gather. */
int requests_read(struct syscalls *syscalls, struct syscall_wants *wants, struct error *err);
/* Post the collector's new samples to the pending. `round` is NULL between rounds. */
int requests_collect(struct syscalls *syscalls, const struct round *round, struct error *err);
void requests_free(struct syscalls *syscalls);
