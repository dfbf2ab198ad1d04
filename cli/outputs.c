#include "cli/outputs.h"

#include <fcntl.h>

#include "cli/formats.h"
#include "cli/options/groups.h"
#include "display/display.h"
#include "outputs/writers.h"
#include "util/file.h"
#include "util/text.h"

#define OUTPUT_VALUE(kind, member) CLI_VALUE(kind, outputs.member)

static int set_big_num(void *settings, const struct option_spec *spec, const char *arg,
                       struct error *err)
{
    struct output_settings *outputs = &((struct cli *)settings)->outputs;
    outputs->group_digits = outputs->asked_to_group_digits = spec->tag;
    return 0;
}

static int set_metric_only(void *settings, const struct option_spec *spec, const char *arg,
                           struct error *err)
{
    struct output_settings *outputs = &((struct cli *)settings)->outputs;
    outputs->metric_only = spec->tag;
    outputs->asked_for_counts = !spec->tag;
    return 0;
}

static void list_exports(void *shared, string_list *names)
{
    AUTO(string_list_free) string_list formats = {0};
    formats_list(shared, &formats);
    VEC_EACH (format, &formats)
        *VEC_PUSH(names) = xasprintf("%s:", *format);
}

// clang-format off
const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"format", 0, "NAME", OUTPUT_VALUE(OPTION_TEXT, format), .list_values = formats_list,
     .help = "choose the output format or a plug-in; 'help' lists them"},
    {"export", 0, "NAME:FILE", OUTPUT_VALUE(OPTION_LIST, exports), .list_values = list_exports,
     .help = "also write format NAME to FILE ('-' is stdout); may be repeated"},
    {"field-separator", 'x', "SEP", PERFS, OUTPUT_VALUE(OPTION_TEXT, separator),
     .help = "print CSV with this separator"},
    {"json-output", 'j', PERFS, OUTPUT_VALUE(OPTION_FLAG, json),
     .help = "print a JSON object on each line"},
    {"metric-only", PERFS, CLI_CALL(set_metric_only, true),
     .help = "print metrics as columns, and no counts"},
    {"no-metric-only", PERFS, CLI_CALL(set_metric_only, false),
     .help = "show the counts too, where --topdown would show only metrics"},
    {"output", 'o', "FILE", PERFS, OUTPUT_VALUE(OPTION_TEXT, path),
     .help = "write the results to FILE"},
    {"append", PERFS, OUTPUT_VALUE(OPTION_FLAG, append),
     .help = "add to the end of each output file"},
    {"log-fd", 0, "N", PERFS, OUTPUT_VALUE(OPTION_INTEGER, log_fd),
     .help = "write the results to descriptor N"},
    {"big-num", 'B', PERFS, CLI_CALL(set_big_num, true),
     .help = "group digits as the locale does (the default)"},
    {"no-big-num", PERFS, CLI_CALL(set_big_num, false),
     .help = "do not group digits"},
    {"decimal-comma", OUTPUT_VALUE(OPTION_FLAG, decimal_comma),
     .help = "write 1,5 for 1.5 in a sheet, whose separator is then ';'"},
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

static int choose_main_writer(const struct output_settings *settings,
                              const struct cstat_writer **writer, struct error *err)
{
    const char *implied = settings->separator ? "csv" : "std";
    const char *name = settings->json ? "json" : implied;
    TRY(formats_find(settings->format ? settings->format : name, writer, err));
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

static bool name_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return text_equal(a, b) ||
           (a && stat(a, &first) == 0 && stat(b, &second) == 0 && file_is_same(&first, &second));
}

int outputs_spare_recording(const struct output_settings *settings, const char *path,
                            struct error *err)
{
    bool collides = name_one_file(settings->path, path);
    VEC_EACH (export, &settings->exports) {
        const char *colon = strchr(*export, ':');
        collides |= colon && name_one_file(colon + 1, path);
    }
    return collides ? error_set(err, EINVAL, "an output would overwrite the recording '%s'", path)
                    : 0;
}

struct request {
    const struct cstat_writer *writer;
    struct destination destination;
};
typedef VEC(struct request) request_list;

static void request_list_free(request_list *requests)
{
    VEC_FREE(requests);
}

static int parse_export(const char *text, bool append, struct request *request, struct error *err)
{
    const char *colon = strchr(text, ':');
    if (!colon || colon == text || !colon[1]) {
        error_format(err, EINVAL, false, "--export takes NAME:FILE, not '%s'", text);
        return error_hint(err, "such as --export sheet:counts.csv, or ndjson:- for stdout");
    }
    AUTO_FREE char *name = xstrndup(text, (size_t)(colon - text));
    request->destination =
        (struct destination){.path = text_equal(colon + 1, "-") ? NULL : colon + 1,
                             .fd = STDOUT_FILENO,
                             .append = append};
    return formats_find(name, &request->writer, err);
}

static int list_requests(const struct output_settings *settings, request_list *requests,
                         struct error *err)
{
    struct request first = {settings->own_writer, main_destination(settings)};
    if (!first.writer)
        TRY(choose_main_writer(settings, &first.writer, err));
    /* Left alone, an earlier run's file would pass for this one's. */
    static const struct cstat_writer silence = {CSTAT_WRITER_HEADER, .name = "quiet"};
    if (!settings->quiet || first.destination.path)
        *VEC_PUSH(requests) =
            (struct request){settings->quiet ? &silence : first.writer, first.destination};
    VEC_EACH (export, &settings->exports)
        TRY(parse_export(*export, settings->append, VEC_PUSH(requests), err));
    uint32_t flags = 0;
    VEC_EACH (request, requests) {
        flags |= request->writer->flags;
        if (settings->needs_tables && request->writer != &silence && !request->writer->print_table)
            return error_set(err, ENOTSUP,
                             "the format %s has no print_table, so it would show nothing here",
                             request->writer->name);
    }
    if (settings->decimal_comma && !(flags & CSTAT_TAKES_DECIMAL_COMMA))
        return error_set(err, EINVAL,
                         "--decimal-comma needs --format sheet or --export sheet:FILE");
    return 0;
}

static int add_output(struct perf_stat_config *config, struct request request, struct error *err)
{
    if (request.writer->flags & CSTAT_REPLACES_FILE && request.destination.path &&
        request.destination.append) {
        error_format(err, EINVAL, false, "cannot append to '%s': a file holds only one %s text",
                     request.destination.path, request.writer->name);
        return error_hint(err, "--append applies to -o and to every --export");
    }
    if (request.writer->flags & CSTAT_WANTS_MACHINE)
        machine_load_identity(&config->machine);
    if (request.writer->flags & CSTAT_REPLACES_FILE)
        request.destination.replace =
            config->options.interval_ms ? REPLACE_OR_FAIL : REPLACE_IF_POSSIBLE;
    return display_add(config->outputs, request.writer, &request.destination, err);
}

int outputs_open(struct cli *cli, uint64_t started_at_ns, struct error *err)
{
    const struct output_settings *settings = &cli->outputs;
    const struct display_style style = {
        .separator = text_equal(settings->separator, "\\t") ? "\t" : settings->separator,
        .group_digits = settings->group_digits,
        .decimal_comma = settings->decimal_comma,
        .clear_intervals = settings->clear_intervals,
        .label_summary = settings->label_summary,
    };
    AUTO(request_list_free) request_list requests = {0};
    TRY(list_requests(settings, &requests, err));
    cli->config.outputs = display_new(&cli->config, &style, started_at_ns);
    VEC_EACH (request, &requests)
        TRY(add_output(&cli->config, *request, err));
    return 0;
}

void outputs_report_other_failures(const struct cli *cli, const struct error *reported)
{
    struct error failure;
    const char *seen = reported->what;
    for (size_t next = 0; display_find_failure(cli->config.outputs, &next, &failure) < 0;) {
        if (text_equal(failure.what, seen))
            seen = NULL;
        else
            cli_print_error(&failure);
    }
}
