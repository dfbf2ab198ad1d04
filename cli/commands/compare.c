/* compare.c - the command line of `cstat compare`. */
#include <math.h>

#include "cli/commands/subcommand.h"
#include "cli/options/groups.h"
#include "compare/compare.h"
#include "util/number.h"
#include "util/text.h"

#define VALUE(option_kind, member)                                                                 \
    .kind = (option_kind), .offset = offsetof(struct compare_settings, member)

static void add_command(void *settings, const char *text)
{
    VEC_PUSH(&((struct compare_settings *)settings)->operands)->text = text;
}

static int add_recording(void *own, const struct option_spec *spec, const char *arg,
                         struct error *err)
{
    struct compare_settings *settings = own;
    *VEC_PUSH(&settings->operands) = (struct compare_operand){.text = arg, .is_recording = true};
    return 0;
}

static int set_runs(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    int64_t runs = 0;
    if (!number_parse_i64(arg, &runs) || runs > INT32_MAX)
        return error_set(err, EINVAL, "-r takes a number of runs, not '%s'", arg);
    if (runs < 2)
        return error_set(err, EINVAL, "-r %s: a comparison needs at least two runs on each side",
                         arg);
    ((struct compare_settings *)own)->runs = (int32_t)runs;
    return 0;
}

static int set_max_time(void *own, const struct option_spec *spec, const char *arg,
                        struct error *err)
{
    static const struct {
        char suffix[4];
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 0.001}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *suffix = NULL;
    const double amount = strtod(arg, &suffix);
    for (size_t i = 0; isfinite(amount) && amount > 0 && i < ARRAY_SIZE(units); i++) {
        if (text_equal(suffix, units[i].suffix)) {
            ((struct compare_settings *)own)->max_seconds = amount * units[i].seconds;
            return 0;
        }
    }
    return error_set(err, EINVAL, "--max-time takes a time such as 30, 2.5s, 500ms or 5m, not '%s'",
                     arg);
}

// clang-format off
static const struct option_group compare_options = {"Comparing", (const struct option_spec[]){
    {"input", 'i', "FILE", .kind = OPTION_CALL, .set = add_recording,
     .help = "take a recording of cstat record -r N as the next side"},
    {"name", 0, "NAME", VALUE(OPTION_LIST, names),
     .help = "name the sides, one for each use, in their order"},
    {"repeat", 'r', "N", .kind = OPTION_CALL, .set = set_runs,
     .help = "run each command N times, rather than until the result is clear"},
    {"max-time", 0, "SECONDS", .kind = OPTION_CALL, .set = set_max_time,
     .help = "stop after this long even if it is not clear (default: 10)"},
    {"fail-if", 0, "GATE", VALUE(OPTION_LIST, gates),
     .help = "exit 1 on a proven change, such as 'task-clock>3%'"},
    {"fail-undecided", VALUE(OPTION_FLAG, fail_undecided),
     .help = "exit 2 if a gate neither passes nor fails"},
    {"ignore-failure", VALUE(OPTION_FLAG, ignore_failure),
     .help = "count runs that fail, are killed or time out like any other"},
    {"stdin", 0, "FILE", VALUE(OPTION_TEXT, input),
     .help = "give each run this input in place of /dev/null"},
    {"show-output", VALUE(OPTION_FLAG, show_output),
     .help = "do not discard the commands' output"},
    {"no-hybrid-merge", VALUE(OPTION_FLAG, splits_cores),
     .help = "on a hybrid CPU, do not sum an event over the kinds of core"},
    {0},
}, .is_subcommands_own = true};
// clang-format on

static int compare_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    struct compare_session session = {.measure = &cli->measure, .settings = settings};
    const int status = compare_run(&session, err);
    if (status < 0) {
        cli_print_failure(cli, err);
        live_explain_failure(session.live);
    }
    compare_session_free(&session);
    return status < 0 ? EXIT_CSTAT_FAILED : status;
}

const struct subcommand compare_command = {
    .name = "compare",
    .usage = "compare [options] 'COMMAND A' 'COMMAND B'...",
    .summary = "Compare commands or recordings with the first, and gate on the result.",
    .mixes_arguments = true,
    .options =
        (const struct option_use[]){
            {&compare_options},
            {&event_options, " event filter pfm-events pmu-events cputype pmu-filter detailed null "
                             "group all-user all-kernel require "},
            {&metric_options,
             " metrics define-metric metrics-file metric-no-group metric-no-merge "},
            {&syscall_options, " syscalls errno-summary syscall-collector "},
            {&run_options, " warmup pre post sync wait-descendants "},
            {&time_options, " timeout "},
            {&output_options, " format export field-separator json-output output append log-fd "
                              "big-num no-big-num decimal-comma quiet "},
            {&general_options, " help version "},
            {0},
        },
    .settings_size = sizeof(struct compare_settings),
    .take_argument = add_command,
    .free_settings = compare_settings_free,
    .run = compare_main,
};
