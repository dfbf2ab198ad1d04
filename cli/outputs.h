/* outputs.h - from the output options to the active writers. */
#pragma once

#include "cli/perfconfig.h"

struct cli;

struct output_settings {
    const char *format, *separator, *path;
    int32_t log_fd; /* -1 if not given */
    int default_fd; /* stderr, unless a subcommand's results are its whole output */
    bool json, metric_only, append, quiet;
    bool group_digits, asked_to_group_digits;
    bool clear_intervals, label_summary;
};

int output_settings_init(struct output_settings *settings, const struct perfconfig *perfconfig,
                         struct error *err);

/* Check the options against each other. Call before cstat has opened a descriptor of its own. */
int outputs_check(const struct output_settings *settings, struct error *err);

/* Make config.outputs, and open each writer and destination. */
int outputs_open(struct cli *cli, uint64_t started_at_ns, struct error *err);
