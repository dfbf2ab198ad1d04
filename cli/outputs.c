#include "cli/outputs.h"

#include <fcntl.h>

#include "cli/options/groups.h"
#include "display/display.h"
#include "outputs/writers.h"
#include "util/text.h"

#define OUTPUT_VALUE(kind, member) CLI_VALUE(kind, outputs.member)

static int set_big_num(void *settings, const struct option_spec *spec, const char *arg,
                       struct error *err)
{
    struct output_settings *outputs = &((struct cli *)settings)->outputs;
    outputs->group_digits = outputs->asked_to_group_digits = spec->tag;
    return 0;
}

// clang-format off
const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"format", 0, "NAME", OUTPUT_VALUE(OPTION_TEXT, format),
     .help = "choose the output format"},
    {"field-separator", 'x', "SEP", PERFS, OUTPUT_VALUE(OPTION_TEXT, separator),
     .help = "print CSV with this separator"},
    {"json-output", 'j', PERFS, OUTPUT_VALUE(OPTION_FLAG, json),
     .help = "print a JSON object on each line"},
    {"metric-only", PERFS, OUTPUT_VALUE(OPTION_FLAG, metric_only),
     .help = "print metrics as columns, and no counts"},
    {"output", 'o', "FILE", PERFS, OUTPUT_VALUE(OPTION_TEXT, path),
     .help = "write to FILE in place of stderr"},
    {"append", PERFS, OUTPUT_VALUE(OPTION_FLAG, append),
     .help = "add to the end of that file"},
    {"log-fd", 0, "N", PERFS, OUTPUT_VALUE(OPTION_INTEGER, log_fd),
     .help = "write to descriptor N in place of stderr"},
    {"big-num", 'B', PERFS, CLI_CALL(set_big_num, true),
     .help = "group digits as the locale does (the default)"},
    {"no-big-num", PERFS, CLI_CALL(set_big_num, false),
     .help = "do not group digits"},
    {"interval-clear", PERFS, OUTPUT_VALUE(OPTION_FLAG, clear_intervals),
     .help = "clear the terminal before each interval"},
    {"no-csv-summary", PERFS, OUTPUT_VALUE(OPTION_NO_FLAG, label_summary),
     .help = "do not start the CSV rows of --summary with that word"},
    {"quiet", PERFS, OUTPUT_VALUE(OPTION_FLAG, quiet),
     .help = "print no results"},
    {0},
}};
// clang-format on

int output_settings_init(struct output_settings *settings, const struct perfconfig *perfconfig,
                         struct error *err)
{
    bool no_label = false;
    *settings =
        (struct output_settings){.log_fd = -1, .default_fd = STDERR_FILENO, .group_digits = true};
    TRY(perfconfig_flag(perfconfig, "stat.big-num", &settings->group_digits, err));
    TRY(perfconfig_flag(perfconfig, "stat.no-csv-summary", &no_label, err));
    settings->label_summary = !no_label;
    return 0;
}

static int find_writer(const char *name, const struct cstat_writer **writer, struct error *err)
{
    *writer = writer_find(name);
    if (*writer)
        return 0;
    AUTO_BUFFER struct buffer names = {0};
    for (const struct cstat_writer *const *known = builtin_writers; *known; known++)
        buffer_printf(&names, "%s%s", names.length ? ", " : "", (*known)->name);
    error_format(err, EINVAL, false, "unknown format '%s'", name);
    return error_hint(err, "the formats are %s", buffer_text(&names));
}

static int choose_main_writer(const struct output_settings *settings,
                              const struct cstat_writer **writer, struct error *err)
{
    const char *implied = settings->separator ? "csv" : "std";
    const char *name = settings->json ? "json" : implied;
    TRY(find_writer(settings->format ? settings->format : name, writer, err));
    if (settings->json && *writer != &json_writer && *writer != &metric_only_json_writer)
        return error_set(err, EINVAL, "-j and --format %s exclude each other", settings->format);
    if (!settings->metric_only || (*writer)->flags & CSTAT_METRICS_ONLY)
        return 0;
    AUTO_FREE char *variant = xasprintf("metric-only-%s", (*writer)->name);
    *writer = *writer == &std_writer ? &metric_only_writer : writer_find(variant);
    if (!*writer)
        return error_set(err, EINVAL, "the format %s has no metric-only form", settings->format);
    return 0;
}

/* As in perf, "-o -" is stderr. */
static struct destination main_destination(const struct output_settings *settings)
{
    return (struct destination){
        .path = text_equal(settings->path, "-") ? NULL : settings->path,
        .fd = settings->log_fd >= 0 ? settings->log_fd : settings->default_fd,
        .append = settings->append,
    };
}

int outputs_check(const struct output_settings *settings, struct error *err)
{
    const struct destination destination = main_destination(settings);
    if (settings->json && settings->separator)
        return error_set(err, EINVAL, "-j and -x exclude each other");
    if (settings->separator && !*settings->separator)
        return error_set(err, EINVAL, "the separator of -x is empty");
    if (settings->separator && settings->asked_to_group_digits)
        return error_set(err, EINVAL, "-B and -x exclude each other: CSV never groups digits");
    if (settings->path && settings->log_fd >= 0)
        return error_set(err, EINVAL, "-o and --log-fd exclude each other");
    const int flags = settings->log_fd >= 0 ? fcntl(settings->log_fd, F_GETFL) : O_WRONLY;
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return error_set(err, EBADF, "--log-fd: descriptor %d is not open for writing",
                         settings->log_fd);
    if (settings->clear_intervals && (destination.path || !isatty(destination.fd)))
        return error_set(err, ENOTTY, "--interval-clear needs a terminal for the output");
    return 0;
}

static int add_output(struct perf_stat_config *config, const struct cstat_writer *writer,
                      const struct destination *destination, struct error *err)
{
    if (writer->flags & CSTAT_WANTS_MACHINE)
        machine_load_identity(&config->machine);
    return display_add(config->outputs, writer, destination, err);
}

int outputs_open(struct cli *cli, uint64_t started_at_ns, struct error *err)
{
    const struct output_settings *settings = &cli->outputs;
    const struct display_style style = {
        .separator = text_equal(settings->separator, "\\t") ? "\t" : settings->separator,
        .group_digits = settings->group_digits,
        .clear_intervals = settings->clear_intervals,
        .label_summary = settings->label_summary,
    };
    const struct destination destination = main_destination(settings);
    const struct cstat_writer *writer = NULL;
    TRY(choose_main_writer(settings, &writer, err));
    cli->config.outputs = display_new(&cli->config, &style, started_at_ns);
    return settings->quiet ? 0 : add_output(&cli->config, writer, &destination, err);
}
