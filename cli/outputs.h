/* outputs.h - from the output options to the active writers. */
#pragma once

#include "cli/perfconfig.h"

struct cli;

struct output_settings {
    const char *format, *separator, *path;
    string_list exports; /* each NAME:FILE */
    int32_t log_fd;      /* -1 if not given */
    int default_fd;      /* stderr, unless a subcommand's results are its whole output */
    const struct cstat_writer *own_writer; /* a subcommand's, in place of the main one */
    bool needs_tables;                     /* a subcommand shows nothing else */
    bool json, metric_only, asked_for_counts, append, quiet;
    bool group_digits, asked_to_group_digits, decimal_comma;
    bool clear_intervals, label_summary;
};

int output_settings_init(struct output_settings *settings, const struct perfconfig *perfconfig,
                         struct error *err);

/* Check the options against each other. Call before cstat has opened a descriptor of its own. */
int outputs_check(const struct output_settings *settings, struct error *err);

/* Make config.outputs, and open each writer and destination. */
int outputs_open(struct cli *cli, uint64_t started_at_ns, struct error *err);

/* Fail if -o or --export names the recording at `path`, and so would overwrite it. */
int outputs_spare_recording(const struct output_settings *settings, const char *path,
                            struct error *err);

/* Print the failure of each output, but for the one in `reported`. */
void outputs_report_other_failures(const struct cli *cli, const struct error *reported);
