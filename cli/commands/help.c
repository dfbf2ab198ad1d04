#include "cli/commands/subcommand.h"
#include "util/buffer.h"
#include "util/text.h"

#include <stdio.h>

#define SPELLING_WIDTH 30

// clang-format off
static const char examples[] =
    "\nExamples:\n"
    "  cstat -r 5 --table CMD      how much does it use, and how steadily?\n"
    "  cstat --per-comm make -j8   which programs use it?\n"
    "  cstat --explain CMD         why does it take so long?\n"
    "  cstat -s CMD                in which syscalls?\n"
    "  cstat compare OLD NEW       did it get slower?\n";
// clang-format on

static void print_option(const struct option_use *uses, const struct option_spec *spec)
{
    int width = option_has_letter(uses, spec) ? printf("  -%c, --%s", spec->letter, spec->name)
                                              : printf("      --%s", spec->name);
    if (spec->arg)
        width += spec->arg_is_optional ? printf("[=%s]", spec->arg) : printf(" %s", spec->arg);
    if (width > SPELLING_WIDTH - 2) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", SPELLING_WIDTH - width, "", spec->help);
}

static void print_group(const struct option_use *uses, const struct option_use *use)
{
    bool has_title = false;
    for (const struct option_spec *spec = use->group->specs; spec->name; spec++) {
        if (spec->kind == OPTION_REFUSED || !option_is_offered(uses, use, spec))
            continue;
        if (!has_title)
            printf("\n%s:\n", use->group->title);
        has_title = true;
        print_option(uses, spec);
    }
}

/* The caller frees it. */
static char *topic_of(const struct option_group *group)
{
    char *topic = text_lower_case(group->title);
    topic[strcspn(topic, " '")] = '\0';
    return topic;
}

/* The caller frees it. */
static char *list_topics(const struct option_use *uses)
{
    struct buffer list = {0};
    AUTO(string_list_free) string_list seen = {0};
    for (const struct option_use *use = uses; use->group; use++) {
        AUTO_FREE char *topic = topic_of(use->group);
        if (*topic && !string_list_has(&seen, topic))
            buffer_printf(&list, "%s%s", list.length ? ", " : "", topic);
        string_list_add(&seen, topic);
    }
    return buffer_release(&list);
}

static void print_opening(const struct subcommand *subcommand)
{
    printf("Usage: cstat %s\n\n%s\n", subcommand->usage, subcommand->summary);
    if (subcommand != &count_command)
        return;
    AUTO_FREE char *topics = list_topics(subcommand->options);
    printf("%s\nSubcommands, each with its own --help:\n", examples);
    for (size_t i = 0; subcommands[i]; i++)
        printf("  cstat %-9s %s\n", subcommands[i]->name, subcommands[i]->summary);
    printf("\n--help=TOPIC shows one of these groups:\n  %s\n", topics);
}

int help_print(const struct subcommand *subcommand, const char *topic, struct error *err)
{
    AUTO_FREE char *word_start = xasprintf(" %s", topic);
    bool is_known = false;
    if (!*topic)
        print_opening(subcommand);
    for (const struct option_use *use = subcommand->options; use->group; use++) {
        AUTO_FREE char *words = xasprintf(" %s", use->group->title);
        if (!strcasestr(words, word_start))
            continue;
        print_group(subcommand->options, use);
        is_known = true;
    }
    if (is_known)
        return 0;
    AUTO_FREE char *topics = list_topics(subcommand->options);
    error_format(err, EINVAL, false, "--help has no topic '%s'", topic);
    return error_hint(err, "it has: %s", topics);
}
