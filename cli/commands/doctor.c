/* doctor.c - say what can be counted on this machine, and what will add noise. */
#include "cli/commands/subcommand.h"
#include "cli/doctor/fetch.h"
#include "cli/doctor/findings.h"
#include "cli/options/groups.h"
#include "display/display.h"
#include "util/clock.h"
#include "util/text.h"

struct doctor_settings {
    bool fetch_tables;
};

static const struct option_group doctor_options = {
    "Tables",
    (const struct option_spec[]){
        {"fetch-tables", .kind = OPTION_FLAG,
         .offset = offsetof(struct doctor_settings, fetch_tables),
         .help = "download the vendor's events and metrics for this CPU, with curl"},
        {0},
    },
    .is_subcommands_own = true};

static int show(struct perf_stat_config *config, struct cstat_table view, struct error *err)
{
    display_start(config->outputs);
    display_table(config->outputs, &view);
    return display_close(config->outputs, err);
}

static int fetch_and_show(struct perf_stat_config *config, struct error *err)
{
    AUTO(table_free) struct table table = {0};
    AUTO_FREE char *directory = NULL;
    TRY(fetch_tables(&config->catalog, &table, &directory, err));
    if (text_from_environment("CSTAT_PMU_EVENTS", NULL))
        note_add(&config->notes, NOTE_WARNING, 0,
                 "while CSTAT_PMU_EVENTS is set, cstat reads no other tables");
    AUTO_FREE char *title = xasprintf("Installed in %s", directory);
    return show(config, table_view(&table, "fetched", title), err);
}

static int doctor_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    AUTO(table_free) struct table table = {0};
    if (*args)
        return error_set(err, EINVAL, "doctor takes no arguments, and got '%s'", *args);
    cli->measure.outputs.default_fd = STDOUT_FILENO;
    cli->measure.outputs.needs_tables = true;
    TRY(outputs_check(&cli->measure.outputs, err));
    machine_load_cpus(&cli->measure.config.machine,
                      &(struct error){0}); /* the checks tell of a failure */
    TRY(outputs_open(&cli->measure, clock_read_ns(CLOCK_REALTIME), err));
    if (((const struct doctor_settings *)settings)->fetch_tables)
        return fetch_and_show(&cli->measure.config, err);
    findings_add_rows(&table, &cli->measure.config, "counting", access_checks);
    findings_add_rows(&table, &cli->measure.config, "noise", noise_checks);
    return show(&cli->measure.config, table_view(&table, "doctor", "This machine"), err);
}

const struct subcommand doctor_command = {
    .name = "doctor",
    .usage = "doctor [options]",
    .summary = "Say what can be counted here, how to get more, and what adds noise.",
    .options =
        (const struct option_use[]){
            {&doctor_options},
            {&output_options, " format json-output output "},
            {&general_options, " help "},
            {0},
        },
    .settings_size = sizeof(struct doctor_settings),
    .run = doctor_main,
};
