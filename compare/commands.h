/* commands.h - what is started for the sides that run here: their commands and their hooks. */
#pragma once

#include "compare/comparison.h"
#include "compare/sampler.h"
#include "compare/streams.h"

struct live_side {
    struct sampler sampler;
    uint32_t index; /* among all sides */
    string_list words;
    char *own_input, *own_output; /* the files of --stdin with a parameter, and of --stdout */
    /* Indexes of the launcher's commands. */
    uint32_t keeping_errors, discarding_errors;
    uint32_t hooks[HOOKS]; /* NO_INDEX where it has none */
    bool discards_errors;
    bool needs_cleanup;
};

struct commands {
    VEC(struct live_side) sides;
    VEC(struct command) launched;
    VEC(string_list) hook_words;
    struct streams streams;
};

/* Start with STREAMS_NONE. Call before the launcher starts. The sides are borrowed. */
int commands_make(struct commands *commands, const struct compare_settings *settings,
                  struct comparison *comparison, struct perf_stat_config *config,
                  struct error *err);
void commands_free(struct commands *commands);

/* The text of a side's hook, or "". */
const char *commands_hook_text(const struct commands *commands, const struct live_side *side,
                               enum hook hook);
/* Whether the sides' setups are not all the same. */
bool commands_setups_differ(const struct commands *commands);

/* Just before a run: empty the file of --stdout, and see that the side's own input is there. */
int commands_ready_files(const struct live_side *side, struct error *err);
