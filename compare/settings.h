/* settings.h - what `cstat compare` was asked. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

#define DEFAULT_MAX_SECONDS 10

/* A command or a recording, as typed. */
struct compare_operand {
    const char *text;
    bool is_recording;
};

struct compare_settings {
    VEC(struct compare_operand) operands;
    string_list names, gates;
    int32_t runs;       /* 0 lets the results decide */
    double max_seconds; /* 0 if not given */
    const char *input;
    bool show_output, ignore_failure, fail_undecided, splits_cores;
};

int compare_settings_check(const struct compare_settings *settings, struct error *err);
void compare_settings_free(void *settings);
