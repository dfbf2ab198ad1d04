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

/* The words of one -P or -L arrive one by one. */
static int add_parameter_word(void *own, const struct option_spec *spec, const char *arg,
                              struct error *err)
{
    struct compare_settings *settings = own;
    const size_t count = settings->parameters.length;
    struct parameter_request *request = count ? &settings->parameters.items[count - 1] : NULL;
    if (!request || request->word_count == (request->is_range ? 3 : 2))
        request = VEC_PUSH(&settings->parameters);
    request->is_range = spec->letter == 'P';
    request->words[request->word_count++] = arg;
    return 0;
}

static int set_goal(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    struct compare_settings *settings = own;
    if (settings->goal)
        return error_set(err, EINVAL, "only one counter can be minimized or maximized");
    settings->goal = arg;
    settings->maximizes = spec->tag;
    return 0;
}

static int set_shell(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    struct compare_settings *settings = own;
    const char *shell = arg ? arg : "none";
    if (settings->shell && !text_equal(settings->shell, shell))
        return error_set(err, EINVAL, "all commands run under one shell, not '%s' and '%s'",
                         settings->shell, shell);
    settings->shell = shell;
    return 0;
}

static int set_drift(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    struct compare_settings *settings = own;
    AUTO_FREE char *number = xstrndup(arg, strlen(arg) - text_ends_with(arg, "%"));
    settings->has_drift = true;
    if (!number_parse_real(number, &settings->drift) || settings->drift < 0)
        return error_set(err, EINVAL, "--drift takes a percentage such as 5%% or 0, not '%s'", arg);
    return 0;
}

static int add_export(void *shared, const struct option_spec *spec, const char *arg,
                      struct error *err)
{
    static const char formats[][16] = {"hyperfine", "hyperfine-csv", "markdown"};
    if (!*arg)
        return error_set(err, EINVAL, "--%s needs the name of a file", spec->name);
    *VEC_PUSH(&((struct measure *)shared)->outputs.exports) =
        xasprintf("%s:%s", formats[spec->tag], arg);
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
    {"minimize", 0, "NAME", .kind = OPTION_CALL, .set = set_goal,
     .help = "judge by this counter or metric in place of the elapsed time"},
    {"maximize", 0, "NAME", .kind = OPTION_CALL, .set = set_goal, .tag = true,
     .help = "the same, where more is better"},
    {"repeat", 'r', "N", VALUE(OPTION_INTEGER, runs), .least = 1,
     .help = "run each command N times, rather than until the result is clear"},
    {"min-runs", 0, "N", VALUE(OPTION_INTEGER, min_runs), .least = 1,
     .help = "run each command at least N times (default: 2)"},
    {"max-runs", 0, "N", VALUE(OPTION_INTEGER, max_runs), .least = 1,
     .help = "run each command at most N times"},
    {"max-time", 0, "SECONDS", .kind = OPTION_CALL, .set = set_max_time,
     .help = "stop after this long even if it is not clear (default: 10, or 1 a side)"},
    {"fail-if", 0, "GATE", VALUE(OPTION_LIST, gates),
     .help = "exit 1 on a proven change, such as 'task-clock>3%'"},
    {"fail-undecided", VALUE(OPTION_FLAG, fail_undecided),
     .help = "exit 2 if a gate neither passes nor fails"},
    {"drift", 0, "PERCENT", .kind = OPTION_CALL, .set = set_drift,
     .help = "allow for this change of speed between sides that take no turns"},
    {"ignore-failure", VALUE(OPTION_FLAG, ignore_failure),
     .help = "count runs that fail, are killed or time out like any other"},
    {"no-hybrid-merge", VALUE(OPTION_FLAG, splits_cores),
     .help = "on a hybrid CPU, do not sum an event over the kinds of core"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group function_options = {"Functions", (const struct option_spec[]){
    {"per-function", VALUE(OPTION_FLAG, lists_functions),
     .help = "list the functions whose simulated counts moved most"},
    {"top", 0, "N", VALUE(OPTION_INTEGER, top_functions),
     .least = 1, .help = "list N of them (default 10)"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group scan_options = {"Scans", (const struct option_spec[]){
    {"parameter-scan", 'P', "NAME MIN MAX", .further_args = 2, .kind = OPTION_CALL,
     .set = add_parameter_word, .help = "run with each number from MIN to MAX in place of {NAME}"},
    {"parameter-step-size", 0, "STEP", VALUE(OPTION_LIST, steps),
     .help = "go through -P in steps of STEP (default: 1)"},
    {"parameter-list", 'L', "NAME LIST", .further_args = 1, .kind = OPTION_CALL,
     .set = add_parameter_word, .help = "run with each value of a,b,c in place of {NAME}"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group command_options = {"Commands and hooks", (const struct option_spec[]){
    {"setup", 0, "COMMAND", VALUE(OPTION_LIST, hooks[HOOK_SETUP]),
     .help = "run this shell command once for each side, before its runs"},
    {"pre", 0, "COMMAND", FROM_PERF, VALUE(OPTION_LIST, hooks[HOOK_PRE]),
     .help = "run this before each run; give a hook once, or once for each side"},
    {"post", 0, "COMMAND", FROM_PERF, VALUE(OPTION_LIST, hooks[HOOK_POST]),
     .help = "run this after each run"},
    {"cleanup", 0, "COMMAND", VALUE(OPTION_LIST, hooks[HOOK_CLEANUP]),
     .help = "run this once for each side at the end, also after Ctrl-C"},
    {"no-interleave", VALUE(OPTION_FLAG, is_sequential),
     .help = "finish each side, from setup to cleanup, before the next"},
    {"shell", 0, "SHELL", .kind = OPTION_CALL, .set = set_shell,
     .help = "run all commands and hooks under this shell, such as 'bash --norc'"},
    {"no-shell", 'N', .kind = OPTION_CALL, .set = set_shell,
     .help = "run no command under a shell, whatever it holds"},
    {"stdin", 0, "FILE", VALUE(OPTION_TEXT, input),
     .help = "give each run this input in place of /dev/null"},
    {"stdout", 0, "WHERE", VALUE(OPTION_TEXT, output),
     .help = "send the commands' output to null (the default), a pipe or a file"},
    {"show-output", VALUE(OPTION_FLAG, show_output),
     .help = "do not discard the commands' output"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group alias_options = {"hyperfine's names", (const struct option_spec[]){
    {"runs", 0, "N", VALUE(OPTION_INTEGER, runs), .least = 1, .help = "as -r"},
    {"command-name", 0, "NAME", VALUE(OPTION_LIST, names), .help = "as --name"},
    {"prepare", 0, "COMMAND", VALUE(OPTION_LIST, hooks[HOOK_PRE]), .help = "as --pre"},
    {"conclude", 0, "COMMAND", VALUE(OPTION_LIST, hooks[HOOK_POST]), .help = "as --post"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group export_options = {"hyperfine's exports", (const struct option_spec[]){
    {"export-json", 0, "FILE", CLI_CALL(add_export, 0), .help = "as --export hyperfine:FILE"},
    {"export-csv", 0, "FILE", CLI_CALL(add_export, 1), .help = "as --export hyperfine-csv:FILE"},
    {"export-markdown", 0, "FILE", CLI_CALL(add_export, 2), .help = "as --export markdown:FILE"},
    {0},
}};
// clang-format on

static int compare_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    struct compare_session session = {.measure = &cli->measure, .settings = settings};
    int status = foreign_check_comparison(&cli->measure, args, err);
    if (status == 0 && text_equal(session.settings->output, "inherit"))
        status = error_set(err, EINVAL,
                           "--stdout inherit is --show-output here; for a file, write ./inherit");
    if (status == 0)
        status = compare_run(&session, err);
    if (status < 0) {
        foreign_explain_failure(&cli->measure, session.has_recording, err);
        cli_print_failure(cli, err);
        live_explain_failure(session.live);
    }
    compare_session_free(&session);
    return status < 0 ? EXIT_CSTAT_FAILED : status;
}

const struct subcommand compare_command = {
    .name = "compare",
    .usage = "compare [options] 'COMMAND'...",
    .summary = "Benchmark commands, scan parameters, compare, and gate on the result.",
    .mixes_arguments = true,
    .options =
        (const struct option_use[]){
            {&compare_options},
            {&scan_options},
            {&command_options},
            {&event_options, " event filter pfm-events pmu-events cputype pmu-filter detailed null "
                             "group all-user all-kernel require "},
            {&metric_options,
             " metrics topdown td-level td-tree define-metric metrics-file "
             "metric-no-group metric-no-merge ",
             .unabbreviated = " topdown td-level "},
            {&simulation_options, " simulate "},
            {&function_options},
            {&syscall_options, " syscalls errno-summary syscall-collector "},
            {&run_options, " warmup pin sync wait-descendants "},
            {&time_options, " timeout "},
            {&aggregation_options, " region "},
            {&output_options, " format export field-separator json-output output append log-fd "
                              "big-num no-big-num decimal-comma quiet "},
            {&alias_options},
            {&export_options},
            {&general_options, " help version "},
            {&foreign_compare_options},
            {0},
        },
    .settings_size = sizeof(struct compare_settings),
    .take_argument = add_command,
    .free_settings = compare_settings_free,
    .run = compare_main,
};
