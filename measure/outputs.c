/* outputs.c - from the output options to the active writers. */
#include "measure/measure.h"

#include <fcntl.h>

#include "display/ranking.h"
#include "outputs/writers.h"
#include "sources/ptrace/tracer.h"
#include "util/file.h"
#include "util/text.h"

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

static bool exports_to_stdout(const struct output_settings *settings)
{
    VEC_EACH (export, &settings->exports)
        if (text_equal(strchr(*export, ':'), ":-"))
            return true;
    return false;
}

/* As in perf, "-o -" is stderr. The main output also goes there if an export takes stdout. */
static struct destination main_destination(const struct output_settings *settings)
{
    const int usual_fd = exports_to_stdout(settings) ? STDERR_FILENO : settings->default_fd;
    return (struct destination){
        .path = text_equal(settings->path, "-") ? NULL : settings->path,
        .fd = settings->log_fd >= 0 ? settings->log_fd : usual_fd,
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
    /* --quiet still empties the file of -o, or an earlier run's results would look like this one's.
     */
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
    if (request.writer == &std_writer && ranking_applies(&config->options))
        request.writer = &place_table_writer;
    if (request.writer->flags & CSTAT_WANTS_MACHINE)
        machine_load_identity(&config->machine);
    if (request.writer->flags & CSTAT_REPLACES_FILE)
        request.destination.replace =
            config->options.interval_ms ? REPLACE_OR_FAIL : REPLACE_IF_POSSIBLE;
    return display_add(config->outputs, request.writer, &request.destination, err);
}

int outputs_check_times(const struct measure *measure, const condition_list *conditions,
                        bool is_simulated, struct error *err)
{
    const bool has_region = condition_find(conditions, "--region", NULL);
    if (!measure->writes_only_times || (!is_simulated && !has_region))
        return 0;
    error_format(err, EINVAL, false, "hyperfine's formats hold only times, and %s",
                 is_simulated ? "under --simulate those are valgrind's"
                              : "those are the whole command's, whatever --region chose");
    return error_hint(err, "the formats sheet and ndjson hold the counters");
}

/* A recording may have no inflated counter, and one of version 1 has no conditions. The tracer's
 * note is the one sign that all of them have. */
bool outputs_times_are_traced(const struct perf_stat_config *config)
{
    VEC_EACH (note, &config->notes)
        if (strstr(note->text, TRACER_NOTE_START))
            return true;
    return config->tracer;
}

void outputs_note_traced_times(struct measure *measure)
{
    if (measure->writes_only_times && outputs_times_are_traced(&measure->config))
        note_alert(
            &measure->config.notes,
            "the times in hyperfine's format are inflated by ptrace, and it cannot mark them");
}

/* The outputs open before the sources, so this waits for the rounds. */
static void note_at_round(const void *measure, const struct shown_round *shown)
{
    outputs_note_traced_times((struct measure *)measure);
}

static void note_unused_separator(struct measure *measure, const request_list *requests)
{
    VEC_EACH (request, requests)
        if (writer_may_use_separator(request->writer))
            return;
    if (measure->outputs.separator && measure->outputs.format)
        note_add(&measure->config.notes, NOTE_WARNING, 0, "-x has no effect on the format %s",
                 measure->outputs.format);
}

int outputs_open(struct measure *measure, uint64_t started_at_ns, struct error *err)
{
    const struct output_settings *settings = &measure->outputs;
    const struct display_style style = {
        .separator = text_equal(settings->separator, "\\t") ? "\t" : settings->separator,
        .group_digits = settings->group_digits,
        .decimal_comma = settings->decimal_comma,
        .clear_intervals = settings->clear_intervals,
        .label_summary = settings->label_summary,
        .imitates_perf = settings->imitates_perf,
    };
    AUTO(request_list_free) request_list requests = {0};
    if (!measure->runner)
        TRY(inputs_spare(measure, NULL, 0, err));
    TRY(list_requests(settings, &requests, err));
    note_unused_separator(measure, &requests);
    VEC_EACH (request, &requests)
        measure->writes_only_times |=
            request->writer == &hyperfine_writer || request->writer == &hyperfine_csv_writer;
    TRY(outputs_check_times(measure, &measure->config.conditions,
                            simulated_has_counter(&measure->config.counters), err));
    measure->config.outputs = display_new(&measure->config, &style, started_at_ns);
    if (measure->writes_only_times)
        display_add_tables(measure->config.outputs, (struct round_tables){measure, note_at_round});
    VEC_EACH (request, &requests)
        TRY(add_output(&measure->config, *request, err));
    return 0;
}
