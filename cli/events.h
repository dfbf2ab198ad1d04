/* events.h - from the options that name events to the list of counters. */
#pragma once

#include "stat/config.h"

struct cli;

enum event_step_kind { STEP_EVENTS, STEP_LIBPFM_EVENTS, STEP_FILTER, STEP_CGROUPS };

/* These options act on what came before them, so they are kept in order. */
struct event_step {
    enum event_step_kind kind;
    const char *text;
};

struct event_settings {
    VEC(struct event_step) steps;
    const char *each_cgroup;
    int32_t detail;
    bool no_defaults, one_group, require;
};

/* Offer the sources, and add the events that the user named. */
int events_add_named(struct cli *cli, struct error *err);
/* Add the events that depend on the target, and copy them all for the cgroups. */
int events_complete(struct cli *cli, struct error *err);

/* With --require: fail if a counter has no value, once the sources are open. */
int events_check_required(const struct cli *cli, struct error *err);
