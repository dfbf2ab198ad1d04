/* findings.h - what `cstat doctor` has found out about this machine. Looking changes nothing. */
#pragma once

#include "display/table.h"
#include "stat/config.h"

enum finding_state {
    FINDING_OK,
    FINDING_LIMITED, /* works in part, or more slowly */
    FINDING_MISSING,
    FINDING_NOISY,
    FINDING_UNKNOWN, /* the machine does not say */
};

struct finding {
    enum finding_state state;
    char *text;
    char *fix; /* the least change that helps, or NULL */
};

struct check {
    const char *id; /* stable, for programs */
    struct finding (*look)(struct perf_stat_config *config);
};

/* A row without an id ends each list. */
extern const struct check access_checks[], noise_checks[];

struct finding finding_new(enum finding_state state, const char *fix, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Run the checks, and append a row for each. */
void findings_add_rows(struct table *table, struct perf_stat_config *config, const char *topic,
                       const struct check *checks);
