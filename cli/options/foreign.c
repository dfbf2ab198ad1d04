/* foreign.c - options that people bring from hyperfine and strace, and what each is called here. */
#include "cli/options/groups.h"
#include "util/buffer.h"
#include "util/text.h"

#define FOREIGN(text) .kind = OPTION_REFUSED, .help = (text)
#define OF_COMPARE FOREIGN("it is an option of cstat compare, which takes each command in quotes")
#define OF_TOTALS FOREIGN("compare judges totals; it sums the rows of recordings that have them")

int foreign_check_events(const char *list, struct error *err)
{
    if (!text_starts_with(list, "trace="))
        return 0;
    AUTO(string_list_free) string_list calls = {0};
    AUTO_BUFFER struct buffer events = {0};
    text_split(list + strlen("trace="), ',', &calls);
    error_format(err, EINVAL, false, "'-e %s' is strace's form", list);
    VEC_EACH (call, &calls) {
        if (!**call || strpbrk(*call, "%!/?"))
            return error_hint(err, "name syscalls as in -e syscall.read,syscall.write, or count "
                                   "them all with -s");
        buffer_printf(&events, "%ssyscall.%s", events.length ? "," : "", *call);
    }
    return error_hint(err, "here it is -e %s; cstat trace lists the single calls",
                      buffer_text(&events));
}

static bool is_one_of(const char *word, const char *words)
{
    AUTO_FREE char *spaced = xasprintf(" %s ", word ? word : "");
    return strstr(words, spaced);
}

/* Such as "/bin/bash --norc", which runs nothing. */
static bool is_bare_shell(const char *command)
{
    AUTO(string_list_free) string_list words = {0};
    text_split(command, ' ', &words);
    for (size_t i = 1; i < words.length; i++)
        if (*words.items[i] != '-')
            return false;
    return words.length &&
           is_one_of(basename(words.items[0]), " none default sh bash dash zsh fish ksh ");
}

/* As in: -n gzip 'gzip -1 file' */
static void warn_of_names_as_commands(struct measure *measure, char *const *commands)
{
    for (; measure->events.no_defaults && commands[0] && commands[1]; commands++) {
        AUTO_FREE char *start = xasprintf("%s ", commands[0]);
        if (!strchr(commands[0], ' ') && text_starts_with(commands[1], start))
            note_alert(&measure->config.notes,
                       "-n is --null, so '%s' is a side; hyperfine's -n NAME is --name NAME here",
                       commands[0]);
    }
}

int foreign_check_comparison(struct measure *measure, char *const *commands, struct error *err)
{
    const char *path = measure->outputs.path;
    if (is_one_of(path, " null pipe inherit ")) {
        error_format(err, EINVAL, false, "--output %s would write the results to that file", path);
        error_format_hint(err,
                          "hyperfine's --output is --stdout null|pipe|FILE or --show-output here");
        return error_hint(err, "for a file of that name, write ./%s", path);
    }
    VEC_EACH (list, &measure->metrics.request.lists)
        if (**list && !(*list)[strspn(*list, "0123456789")]) {
            error_format(err, EINVAL, false, "-M takes metrics, not '%s'", *list);
            return error_hint(err, "hyperfine's -M N is --max-runs N here");
        }
    warn_of_names_as_commands(measure, commands);
    for (; measure->config.options.sync && *commands; commands++)
        if (is_bare_shell(*commands)) {
            error_format(err, EINVAL, false, "-S is --sync, so '%s' would be a command", *commands);
            return error_hint(err, "hyperfine's -S SHELL is --shell SHELL here");
        }
    return 0;
}

void foreign_explain_failure(const struct measure *measure, bool has_recording, struct error *err)
{
    const bool exec_failed = measure->runner && runner_outcome(measure->runner)->exec_failed;
    if (exec_failed && measure->events.no_defaults)
        error_format_hint(err, "-n is --null; hyperfine's -n NAME is --name NAME here");
    else if (has_recording && !exec_failed && !*err->hint &&
             (err->code == ENOENT || err->code == EBADMSG))
        error_format_hint(err, "-i reads a recording; hyperfine's -i is --ignore-failure here, "
                               "and its --input is --stdin");
}

// clang-format off
const struct option_group foreign_counting_options = {"", (const struct option_spec[]){
    {"summary-only", 'c', FOREIGN("strace's -c is -s here, as in: cstat -s COMMAND")},
    {"follow-forks", 'f', FOREIGN("strace's -f is the default here; -i turns it off")},
    {"runs", FOREIGN("hyperfine's --runs N is -r N here")},
    {"prepare", FOREIGN("hyperfine's --prepare is --pre here")},
    {"conclude", FOREIGN("hyperfine's --conclude is --post here")},
    {"export-json", FOREIGN("hyperfine's --export-json FILE is --export hyperfine:FILE here")},
    {"export-csv", FOREIGN("hyperfine's --export-csv FILE is --export hyperfine-csv:FILE here")},
    {"export-markdown", FOREIGN("hyperfine's --export-markdown FILE is --export markdown:FILE here")},
    {"parameter-scan", 'P', OF_COMPARE},
    {"parameter-list", 'L', OF_COMPARE},
    {"shell", 'N', OF_COMPARE},
    {"setup", OF_COMPARE},
    {"cleanup", OF_COMPARE},
    {"min-runs", OF_COMPARE},
    {"max-runs", OF_COMPARE},
    {0},
}};

/* A row that repeats the name of a real option is there for its letter. */
const struct option_group foreign_compare_options = {"", (const struct option_spec[]){
    {"min-runs", 'm', FOREIGN("hyperfine's -m N is --min-runs N here")},
    {"prepare", 'p', FOREIGN("hyperfine's -p COMMAND is --pre COMMAND here")},
    {"cleanup", 'c', FOREIGN("hyperfine's -c COMMAND is --cleanup COMMAND here, and strace's -c is -s")},
    {"parameter-step-size", 'D', FOREIGN("hyperfine's -D STEP is --parameter-step-size STEP here")},
    {"conclude", 'C', FOREIGN("hyperfine's -C COMMAND is --conclude COMMAND here")},
    {"per-thread", OF_TOTALS},
    {"per-process", OF_TOTALS},
    {"per-comm", OF_TOTALS},
    {"per-region", FOREIGN("compare takes one region at a time, with --region NAME")},
    {"waits", FOREIGN("compare takes them as events: -e wait.cpu,wait.blocked,wait.io")},
    {"sort", FOREIGN("the sides are always shown in the order given")},
    {"version", 'V', FOREIGN("hyperfine's -V is --version here")},
    {"time-unit", 'u', FOREIGN("cstat chooses the unit for people; --export-csv and --export-json are in seconds")},
    {"style", FOREIGN("colour is for terminals only, NO_COLOR=1 turns it off, and --quiet prints no results")},
    {"reference", FOREIGN("the first command is the reference here")},
    {"export-asciidoc", FOREIGN("write --export-markdown FILE, and convert it: pandoc -f gfm -t asciidoc FILE")},
    {"export-orgmode", FOREIGN("write --export-markdown FILE, and convert it: pandoc -f gfm -t org FILE")},
    {0},
}};
// clang-format on
