/* groups.h - the options that several subcommands share. Their values go into a struct cli. */
#pragma once

#include "cli/cli.h"
#include "cli/options/option.h"

extern const struct option_group event_options, metric_options, target_options, run_options,
    time_options, aggregation_options, syscall_options, output_options, general_options,
    perf_only_options;
extern const struct option_group wait_options;

extern const struct option_group simulation_options;

/* foreign.c: hyperfine's and strace's spellings, which are refused with cstat's own. */
extern const struct option_group foreign_counting_options, foreign_compare_options;
/* Fails for strace's -e trace=LIST. */
int foreign_check_events(const char *list, struct error *err);
/* Some of hyperfine's options are valid in cstat compare, and mean something else. The first fails
 * where that would go unnoticed, and the second adds a hint to an error that they may have caused.
 */
int foreign_check_comparison(struct measure *measure, char *const *commands, struct error *err);
void foreign_explain_failure(const struct measure *measure, bool has_recording, struct error *err);

/* The rows of an option_use list that give a subcommand all of counting's options. */
#define COUNTING_OPTIONS                                                                           \
    {&event_options}, {&metric_options}, {&syscall_options}, {&wait_options}, {&target_options},   \
        {&run_options}, {&time_options}, {&aggregation_options}, {&output_options},                \
        {&general_options}, {&simulation_options},                                                 \
    {                                                                                              \
        &perf_only_options                                                                         \
    }

/* For the tables: where a value lives, and of what kind it is. */
#define CLI_VALUE(option_kind, member)                                                             \
    .kind = (option_kind), .offset = offsetof(struct cli, measure.member)
#define CLI_CALL(function, with_tag) .kind = OPTION_CALL, .set = (function), .tag = (with_tag)
#define FROM_PERF .from_perf = true

/* For -p and -t, which add up, and take their ids as pidof and pgrep print them too. */
int option_add_ids(void *settings, const struct option_spec *spec, const char *arg,
                   struct error *err);
#define CLI_IDS(member) CLI_VALUE(OPTION_CALL, member), .set = option_add_ids
