/* settings.h - what the user asked of `cstat trace`, and where its events go. */
#pragma once

#include <cstat/output.h>

#include "sources/syscalls/settings.h"
#include "stat/source.h"
#include "trace/events/record.h"
#include "trace/events/selection.h"

struct trace_sink {
    void *context;
    /* Takes a table of util/event_table.h. */
    void (*print)(void *context, const struct cstat_table *event);
    /* Write out what was printed. An error ends the run. */
    int (*flush)(void *context, struct error *err);
};

struct trace_settings {
    struct selection selection;
    struct call_filter filter;
    enum syscall_collector collector;
    const char *cgroup;  /* or NULL */
    uint32_t max_events; /* 0 for no limit */
    uint32_t ring_pages; /* a power of two; 0 for the default */
    bool prints_events;  /* false for only the summary: then the source does nothing */
    bool splits_calls;   /* a call that another event interrupts is printed in two parts */
    bool show_zeros, full_time, always_name_thread, hides_comm;
    struct trace_sink sink;
};

/* source.c: `cstat trace` as a source without counters. Its settings are a struct trace_settings.
 * Offer it before the syscall counters, so that its lines come before their summary. */
extern const struct source_ops trace_source;
