#include "cli/cli.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "aggr/aggregation.h"
#include "display/display.h"
#include "shadow/shadow.h"

static void *allocate_for_jansson(size_t size)
{
    return xreallocarray(NULL, size, 1);
}

int cli_init(struct cli *cli, struct error *err)
{
    /* Its parser goes on after a failed allocation, and overruns a buffer. */
    json_set_alloc_funcs(allocate_for_jansson, free);
    *cli =
        (struct cli){.config.options = STAT_OPTIONS_DEFAULT, .failure_status = EXIT_CSTAT_FAILED};
    TRY(perfconfig_load(&cli->perfconfig, err));
    return output_settings_init(&cli->outputs, &cli->perfconfig, err);
}

void cli_free(struct cli *cli)
{
    runner_free(cli->runner);
    display_free(cli->config.outputs);
    shadow_free(cli->config.shadow);
    aggregation_free(cli->config.aggregation);
    metrics_free(cli->config.metrics);
    metric_settings_free(&cli->metrics);
    config_free(&cli->config);
    perfconfig_free(&cli->perfconfig);
    string_list_free(&cli->outputs.exports);
    VEC_FREE(&cli->events.steps);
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
