#include "cli/commands/subcommand.h"

#include <stdio.h>

#define SPELLING_WIDTH 30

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

void help_print(const struct subcommand *subcommand)
{
    const bool is_main = subcommand == &count_command;
    printf("Usage: cstat %s\n\n%s\n", subcommand->usage, subcommand->summary);
    for (size_t i = 0; is_main && subcommands[i]; i++)
        printf("%s  cstat %-9s %s\n", i ? "" : "\nSubcommands, each with its own --help:\n",
               subcommands[i]->name, subcommands[i]->summary);
    for (const struct option_use *use = subcommand->options; use->group; use++)
        print_group(subcommand->options, use);
}
