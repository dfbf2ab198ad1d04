/* cli.h - everything that one invocation of cstat was told, and what it has set up since. */
#pragma once

#include "cli/events.h"
#include "cli/metric_options.h"
#include "cli/outputs.h"
#include "cli/perfconfig.h"
#include "stat/run/runner.h"
#include "trace/syscalls/settings.h"

struct cli {
    struct perf_stat_config config;
    struct perfconfig perfconfig;
    struct runner *runner;
    uint64_t started_at_ns; /* since 1970, as the outputs were told */

    /* Options that only cli/ acts on; the others go straight into config.options. */
    struct event_settings events;
    struct metric_settings metrics;
    struct output_settings outputs;
    struct target_request target;
    struct syscall_settings syscalls;
    uint32_t aggregations_asked; /* a bit for each enum aggr_mode */
    bool no_merge;
    bool wants_help, wants_version;

    int failure_status; /* the exit status after an error */
    int die_by_signal;  /* once all is written, or 0 */
};

int cli_init(struct cli *cli, struct error *err);
void cli_free(struct cli *cli);

void cli_print_error(const struct error *err);
