/* option.h - options as rows of tables, which feed the parser and --help alike. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

enum option_kind {
    OPTION_FLAG,    /* sets a bool; --no-NAME clears it */
    OPTION_NO_FLAG, /* is named no-NAME and clears a bool; --NAME sets it */
    OPTION_COUNT,   /* adds one to an int32_t */
    OPTION_INTEGER, /* an int32_t from `least` up */
    OPTION_TEXT,    /* a const char *, borrowed from argv; replacing one gets a warning */
    OPTION_LIST,    /* appends to a string_list */
    OPTION_CALL,    /* calls `set` */
    OPTION_IGNORED, /* chooses how perf works inside, so changes no result */
    OPTION_REFUSED, /* perf or another tool has it and cstat does not; `help` says why */
};

struct option_spec {
    const char *name;
    char letter;
    const char *arg; /* its name in --help; NULL if it takes none */
    bool arg_is_optional;
    uint8_t further_args; /* words after the first value, each handed to `set` in turn */
    bool from_perf;       /* only perf's options may be abbreviated */
    enum option_kind kind;
    size_t offset; /* of its value in the settings */
    int32_t least;
    int32_t tag; /* for `set` */
    int (*set)(void *settings, const struct option_spec *spec, const char *arg, struct error *err);
    const char *help;
    /* Append the names that its value may be, for completion. `shared` is a struct cli. */
    void (*list_values)(void *shared, string_list *names);
};

struct option_group {
    const char *title;
    const struct option_spec *specs; /* a row without a name ends them */
    bool is_subcommands_own;         /* its settings are the subcommand's, not a struct cli */
};

/* A group as one subcommand takes it. Where two options share a name or letter, the first wins. */
struct option_use {
    const struct option_group *group;
    const char *only; /* names between spaces, such as " pid tid "; NULL for all */
    /* The same, of those that would make a released abbreviation ambiguous; NULL for none. */
    const char *unabbreviated;
};

/* Where the two kinds of group keep their values. */
struct option_targets {
    void *shared, *own;
};

/* Parse options up to the first other word, or past "--", and leave `*argv` there.
 * `uses` ends with a row without a group. Returns 1 after "--", else 0 or an error, which is
 * -ENOTSUP for an option that cstat lacks. */
int options_parse(const struct option_use *uses, struct option_targets targets, char ***argv,
                  struct error *err);

/* Whether a use offers the option, under its name; and under its letter. */
bool option_is_offered(const struct option_use *uses, const struct option_use *use,
                       const struct option_spec *spec);
bool option_has_letter(const struct option_use *uses, const struct option_spec *spec);

/* The last option in a word such as "-ae" or "--event=cs", or NULL. `*value` is what is attached
 * to it, or NULL. */
const struct option_spec *option_in_word(const struct option_use *uses, const char *word,
                                         const char **value);
