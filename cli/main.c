/* main.c - find the subcommand, run it, and turn its result into an exit status. */
#include <fcntl.h>
#include <stdio.h>

#include "cli/commands/subcommand.h"
#include "cli/real_perf.h"
#include "outputs/writers.h"
#include "stat/run/signals.h"
#include "util/text.h"
#include "util/version.h"

#define SHORTEST_PERF_WORD 3

/* Otherwise cstat's own descriptors would take their numbers, and results would go astray. The
 * command finds them closed, as they were. */
static void fill_closed_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

/* perf stat takes `rec` for `record`. */
static const struct subcommand *find_subcommand(const char *word, bool may_be_short)
{
    for (size_t i = 0; word && subcommands[i]; i++) {
        const char *name = subcommands[i]->name;
        const bool is_short = may_be_short && subcommands[i]->follows_options &&
                              strlen(word) >= SHORTEST_PERF_WORD && text_starts_with(name, word);
        if (is_short || strcmp(name, word) == 0)
            return subcommands[i];
    }
    return NULL;
}

static int run_parsed(struct cli *cli, const struct subcommand *subcommand, void *settings,
                      char **args, struct error *err)
{
    if (cli->help_topic)
        return help_print(subcommand, cli->help_topic, err);
    if (cli->wants_version)
        puts("cstat " CSTAT_VERSION);
    else if (text_equal(cli->measure.outputs.format, "help"))
        formats_print();
    else
        return subcommand->run(cli, settings, args, err);
    return 0;
}

/* Leaves the arguments at the start of `argv`, which it returns in `*args`. */
static int parse_all(const struct subcommand *subcommand, struct option_targets targets,
                     char **argv, char ***args, struct error *err)
{
    char **kept = *args = argv;
    for (int ended = 0; *argv;) {
        if (!ended)
            ended = options_parse(subcommand->options, targets, &argv, err);
        TRY(ended);
        ended |= !subcommand->mixes_arguments;
        if (*argv && subcommand->take_argument)
            subcommand->take_argument(targets.own, *argv);
        if (*argv)
            *kept++ = *argv++;
    }
    *kept = NULL;
    return 0;
}

static int run_subcommand(struct cli *cli, const struct subcommand *subcommand, char **argv,
                          struct error *err)
{
    AUTO_FREE void *settings = xcalloc(1, subcommand->settings_size + 1);
    char **args = NULL;
    int result = parse_all(subcommand, (struct option_targets){cli, settings}, argv, &args, err);
    cli->is_beyond_cstat = result == -ENOTSUP;
    if (result >= 0)
        result = run_parsed(cli, subcommand, settings, args, err);
    /* Sources may still look at the settings as they close. */
    runner_free(cli->measure.runner);
    cli->measure.runner = NULL;
    if (subcommand->free_settings)
        subcommand->free_settings(settings);
    return result;
}

static int run_counting(struct cli *cli, char **argv, bool as_perf, struct error *err)
{
    const int ended =
        options_parse(count_command.options, (struct option_targets){cli}, &argv, err);
    cli->is_beyond_cstat = ended == -ENOTSUP;
    TRY(ended);
    const struct subcommand *subcommand = ended ? NULL : find_subcommand(*argv, as_perf);
    if (subcommand && subcommand->follows_options)
        return run_subcommand(cli, subcommand, argv + 1, err);
    if (subcommand && !as_perf) {
        error_format(err, EINVAL, false, "the options of '%s' go after that word", *argv);
        return error_hint(err, "to count a program named %s, put -- before it", *argv);
    }
    return run_parsed(cli, &count_command, NULL, argv, err);
}

/* perf's own options, before its subcommand. Returns the words after them. */
static char **take_perf_options(struct cli *cli, char **argv)
{
    static const char with_value[] = " --buildid-dir --debug --debug-file --debugfs-dir ";
    for (; *argv; argv++) {
        const char *value = strchr(*argv, '=');
        AUTO_FREE char *name = xasprintf(" %.*s ", (int)strcspn(*argv, "="), *argv);
        if (strstr(" -p --paginate --no-pager ", name) ||
            (value && text_equal(name, " --exec-path ")))
            continue;
        if (!strstr(with_value, name) || (!value && !argv[1]))
            break;
        value = value ? value + 1 : *++argv;
        if (text_equal(name, " --debug ") && !text_equal(value, "verbose=0"))
            cli->measure.config.options.verbosity++;
        AUTO_FREE char *tracing = xasprintf("%s/tracing", value);
        if (text_equal(name, " --debugfs-dir "))
            setenv("TRACEFS_PATH", tracing, 1);
    }
    return argv;
}

static int run_perf_command(struct cli *cli, char **argv, struct error *err)
{
    const char *word = *argv ? *argv : "";
    const struct subcommand *subcommand = find_subcommand(word, false);
    if (text_equal(word, "--version") || text_equal(word, "-v") || text_equal(word, "version"))
        return puts("perf version " PERF_INTERFACE_VERSION) < 0;
    if (text_equal(word, "stat"))
        return run_counting(cli, argv + 1, true, err);
    if (text_equal(word, "--help") || text_equal(word, "-h"))
        return run_counting(cli, argv, true, err);
    const bool records_trace = subcommand == &trace_command && text_equal(argv[1], "record");
    if (subcommand && subcommand->is_perf_command && !records_trace)
        return run_subcommand(cli, subcommand, argv + 1, err);

    cli->is_beyond_cstat = true;
    if (*word)
        error_format(err, ENOTSUP, false, "'perf %s%s' is not supported: this perf is cstat", word,
                     records_trace ? " record" : "");
    else
        error_format(err, EINVAL, false, "perf needs a subcommand, and this perf is cstat");
    return error_hint(err, "it takes perf stat, perf list, perf trace and perf --version");
}

/* Parsing moves words about, so it gets a copy of the list. */
static int run_as_perf(struct cli *cli, char **argv, struct error *err)
{
    for (char **word = argv + 1; *word; word++)
        *VEC_PUSH(&cli->words) = *word;
    *VEC_PUSH(&cli->words) = NULL;
    cli->measure.outputs.imitates_perf = true;
    const int result = run_perf_command(cli, take_perf_options(cli, cli->words.items), err);
    if (!cli->is_beyond_cstat)
        return result;
    real_perf_exec(argv);
    return error_hint(err, "there is no other perf on PATH to do it; Debian's is in linux-perf");
}

static int run(struct cli *cli, char **argv, struct error *err)
{
    TRY(cli_init(cli, err));
    if (!*argv)
        return error_set(err, EINVAL, "the list of arguments is empty");
    if (text_equal(basename(*argv), "perf"))
        return run_as_perf(cli, argv, err);
    argv++;
    if (text_equal(*argv, "--complete")) {
        complete_print(cli, argv + 1);
        return 0;
    }
    const struct subcommand *subcommand = find_subcommand(*argv, false);
    return subcommand ? run_subcommand(cli, subcommand, argv + 1, err)
                      : run_counting(cli, argv, false, err);
}

int main(int argc, char **argv)
{
    struct cli cli;
    struct error err = {0};
    fill_closed_standard_streams();
    int status = run(&cli, argv, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status >= 0)
        status = error_system(&err, errno ? errno : EIO, "cannot write to stdout");
    if (status < 0) {
        cli_print_failure(&cli, &err);
        status = cli.measure.failure_status;
    }
    const int signal_number = cli.measure.die_by_signal;
    cli_free(&cli);
    if (signal_number)
        signals_die_by(signal_number);
    return status;
}
