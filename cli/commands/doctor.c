/* doctor.c - say what can be counted on this machine, and what will add noise. */
#include "cli/commands/subcommand.h"
#include "cli/doctor/findings.h"
#include "cli/options/groups.h"
#include "display/display.h"
#include "util/clock.h"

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
    findings_add_rows(&table, &cli->measure.config, "counting", access_checks);
    findings_add_rows(&table, &cli->measure.config, "noise", noise_checks);
    const struct cstat_table view = table_view(&table, "doctor", "This machine");
    display_start(cli->measure.config.outputs);
    display_table(cli->measure.config.outputs, &view);
    return display_close(cli->measure.config.outputs, err);
}

const struct subcommand doctor_command = {
    .name = "doctor",
    .usage = "doctor [options]",
    .summary = "Say what can be counted here, how to get more, and what adds noise.",
    .options =
        (const struct option_use[]){
            {&output_options, " format json-output output "},
            {&general_options, " help "},
            {0},
        },
    .run = doctor_main,
};
