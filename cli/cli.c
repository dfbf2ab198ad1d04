#include "cli/cli.h"

#include <stdio.h>

#include "util/text.h"

int cli_init(struct cli *cli, struct error *err)
{
    struct output_settings *outputs = &cli->measure.outputs;
    bool no_label = false;
    *cli = (struct cli){0};
    measure_init(&cli->measure);
    TRY(perfconfig_load(&cli->perfconfig, err));
    TRY(perfconfig_flag(&cli->perfconfig, "stat.big-num", &outputs->group_digits, err));
    TRY(perfconfig_flag(&cli->perfconfig, "stat.no-csv-summary", &no_label, err));
    outputs->label_summary = !no_label;
    return 0;
}

void cli_free(struct cli *cli)
{
    measure_free(&cli->measure);
    perfconfig_free(&cli->perfconfig);
    string_list_free(&cli->id_lists);
    VEC_FREE(&cli->words);
}

void cli_print_error(const struct error *err)
{
    /* Whoever closed the pipe has seen enough. */
    if (err->code == EPIPE)
        return;
    fprintf(stderr, "cstat: %s\n", err->what);
    for (const char *line = err->hint; *line;) {
        const size_t length = strcspn(line, "\n");
        fprintf(stderr, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

void cli_print_failure(const struct cli *cli, const struct error *err)
{
    struct error failure;
    const char *seen = err->what;
    cli_print_error(err);
    for (size_t next = 0; display_find_failure(cli->measure.config.outputs, &next, &failure) < 0;) {
        if (text_equal(failure.what, seen))
            seen = NULL;
        else
            cli_print_error(&failure);
    }
}
