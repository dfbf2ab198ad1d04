/* settings.h - what `cstat compare` was asked. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

/* Each side makes the launcher larger, and with it the least peak memory that a command can have.
 */
#define MOST_SIDES 2000

/* A command or a recording, as typed. */
struct compare_operand {
    const char *text;
    bool is_recording;
};

/* The words of -P (NAME MIN MAX) or of -L (NAME VALUES). */
struct parameter_request {
    bool is_range;
    const char *words[3];
    uint32_t word_count;
};

enum hook { HOOK_SETUP, HOOK_PRE, HOOK_POST, HOOK_CLEANUP, HOOKS };
extern const char hook_option_names[HOOKS][10];

struct compare_settings {
    VEC(struct compare_operand) operands;
    string_list names, gates;
    VEC(struct parameter_request) parameters;
    string_list steps; /* of the ranges */
    string_list hooks[HOOKS];
    int32_t runs;               /* 0 lets the results decide */
    int32_t min_runs, max_runs; /* 0 if not given */
    double max_seconds;         /* 0 if not given */
    bool lists_functions;
    int32_t top_functions; /* 0 if not given */
    const char *goal;      /* the counter of --minimize or --maximize, or NULL */
    bool maximizes;
    bool has_drift;
    double drift;      /* in percent */
    const char *shell; /* NULL to use sh only where a command needs it; or "none" */
    const char *input, *output;
    bool is_sequential, show_output, ignore_failure, fail_undecided, splits_cores;
};

int compare_settings_check(const struct compare_settings *settings, struct error *err);
void compare_settings_free(void *settings);
