/* subcommand.h - the forms of cstat's command line. */
#pragma once

#include "cli/cli.h"
#include "cli/options/option.h"

struct subcommand {
    const char *name;
    const char *usage; /* what follows "cstat" */
    const char *summary;
    bool follows_options; /* counting's options may stand before its name, as in perf stat */
    bool is_perf_command; /* `perf NAME` runs it */
    bool mixes_arguments; /* options may also follow its arguments */
    const struct option_use *options;
    size_t settings_size; /* of its own options' values, which start as zeros */
    /* If set, it is also given each argument, for where their order among the options matters. */
    void (*take_argument)(void *settings, const char *argument);
    void (*free_settings)(void *settings);

    /* `args` is what follows the options. Returns the exit status, or a negative errno. */
    int (*run)(struct cli *cli, void *settings, char **args, struct error *err);
};

/* What runs when no other is named. */
extern const struct subcommand count_command;

extern const struct subcommand record_command, report_command, compare_command, trace_command,
    list_command, doctor_command;

/* The named ones; NULL ends the list. */
extern const struct subcommand *const subcommands[];

/* help.c: --help, from the option tables. */
/* `topic` is the first word of a group's title, or empty for the whole help. */
int help_print(const struct subcommand *subcommand, const char *topic, struct error *err);

/* complete.c: `cstat --complete WORD...`, which the shells' completion scripts call. */
/* `words` follow the program's name, and the last is the one being typed. Prints the words that
 * it may become, each with a tab and a description if it has one; or ":files" or ":programs". */
void complete_print(struct cli *cli, char **words);
