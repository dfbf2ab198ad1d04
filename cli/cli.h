/* cli.h - what one invocation of cstat was told. */
#pragma once

#include "cli/perfconfig.h"
#include "measure/measure.h"

struct cli {
    struct measure measure; /* first, so that the options' functions can take just this */
    struct perfconfig perfconfig;
    VEC(char *) words;      /* under the name perf, those after it */
    const char *help_topic; /* NULL without --help; empty for all of it */
    string_list id_lists;   /* what the target's -p and -t point to */
    bool wants_version;
    bool is_beyond_cstat; /* the command line asks for a part of perf that cstat lacks */
};

int cli_init(struct cli *cli, struct error *err);
void cli_free(struct cli *cli);
void cli_print_error(const struct error *err);

/* The same, and then the failure of each output that it does not tell of. */
void cli_print_failure(const struct cli *cli, const struct error *err);
