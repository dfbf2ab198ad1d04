
#include <stdio.h>

#include "cli/commands/subcommand.h"
#include "util/text.h"

/* What the words before the last one have settled. */
struct context {
    const struct subcommand *subcommand;
    const struct option_spec *awaited; /* the option whose value comes next */
    bool is_first;
    bool options_ended, has_command;
};

static void offer(const char *typed, size_t kept, const char *word, const char *description)
{
    if (text_starts_with(word, typed + kept))
        printf("%.*s%s%s%s\n", (int)kept, typed, word, description ? "\t" : "",
               description ? description : "");
}

static const struct subcommand *find_allowed(const struct context *context, const char *word)
{
    for (size_t i = 0; context->subcommand == &count_command && subcommands[i]; i++)
        if (text_equal(subcommands[i]->name, word) &&
            (context->is_first || subcommands[i]->follows_options))
            return subcommands[i];
    return NULL;
}

static void take_word(struct context *context, const char *word)
{
    const char *value = NULL;
    if (context->awaited) {
        context->awaited = NULL;
    } else if (!context->options_ended && text_equal(word, "--")) {
        context->options_ended = true;
    } else if (!context->options_ended && word[0] == '-') {
        const struct option_spec *spec = option_in_word(context->subcommand->options, word, &value);
        context->awaited = spec && spec->arg && !spec->arg_is_optional && !value ? spec : NULL;
    } else if (!context->options_ended && find_allowed(context, word)) {
        context->subcommand = find_allowed(context, word);
    } else if (!context->subcommand->mixes_arguments) {
        context->options_ended = context->has_command = true;
    }
    context->is_first = false;
}

/* `start` is where the value begins in the word. */
static void complete_value(struct cli *cli, const struct option_spec *spec, const char *typed,
                           size_t start)
{
    AUTO(string_list_free) string_list names = {0};
    if (!spec->list_values) {
        puts(":files");
        return;
    }
    for (size_t i = start; typed[i]; i++)
        if (typed[i] == ',' || typed[i] == '{')
            start = i + 1;
    spec->list_values(cli, &names);
    VEC_EACH (name, &names)
        offer(typed, start, *name, NULL);
}

static void complete_option(const struct option_use *uses, const char *typed)
{
    for (const struct option_use *use = uses; use->group; use++) {
        for (const struct option_spec *spec = use->group->specs; spec->name; spec++) {
            AUTO_FREE char *word = xasprintf("--%s", spec->name);
            if (spec->kind != OPTION_REFUSED && option_is_offered(uses, use, spec))
                offer(typed, 0, word, spec->help);
        }
    }
}

static void complete_argument(const struct context *context, const char *typed)
{
    bool found = false;
    for (size_t i = 0; !context->options_ended && subcommands[i]; i++) {
        const char *name = subcommands[i]->name;
        if (find_allowed(context, name) && text_starts_with(name, typed)) {
            offer(typed, 0, name, subcommands[i]->summary);
            found = true;
        }
    }
    if (!found)
        puts(context->has_command || strchr(typed, '/') ? ":files" : ":programs");
}

void complete_print(struct cli *cli, char **words)
{
    struct context context = {.subcommand = &count_command, .is_first = true};
    for (; words[0] && words[1]; words++)
        take_word(&context, *words);
    const char *typed = *words ? *words : "", *value = NULL;
    if (context.awaited) {
        complete_value(cli, context.awaited, typed, 0);
        return;
    }
    if (context.options_ended || typed[0] != '-') {
        complete_argument(&context, typed);
        return;
    }
    const struct option_spec *spec = option_in_word(context.subcommand->options, typed, &value);
    if (spec && value)
        complete_value(cli, spec, typed, (size_t)(value - typed));
    else
        complete_option(context.subcommand->options, typed);
}
