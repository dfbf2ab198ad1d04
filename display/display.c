#include "display/display.h"

#include <sys/ioctl.h>
#include <sys/param.h>

#include "display/output.h"
#include "display/ranking.h"
#include "util/text.h"
#include "util/version.h"

struct display {
    const struct perf_stat_config *config;
    struct display_style style;
    struct cstat_report report;
    struct cstat_machine machine;
    VEC(struct output *) outputs;
    VEC(struct round_tables) tables;
    struct place_views views;
    bool has_started;
    size_t notes_told; /* on stderr */
    size_t notes_seen; /* for losses, which are shown as they happen */
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

struct display *display_new(const struct perf_stat_config *config,
                            const struct display_style *style, uint64_t started_at_ns)
{
    struct display *display = xcalloc(1, sizeof(*display));
    display->config = config;
    display->style = *style;
    display->report = (struct cstat_report){
        .size = sizeof(display->report),
        .aggregation = place_views_kind(config->options.aggregation),
        .place_key = aggr_modes[config->options.aggregation].key,
        .places_overlap = scope_kinds[config->options.rows_by].overlaps,
        .title = or_empty(config->target.title),
        .command = config->target.command,
        .cstat_version = CSTAT_VERSION,
        .started_at_ns = started_at_ns,
        .repeat = (uint32_t)config->options.repeat,
        .interval_ms = (uint32_t)config->options.interval_ms,
        .has_summary = config->options.summary,
        .counters_may_grow = config->counters_may_grow,
        .may_pause = config->options.control != NULL,
    };
    VEC_EACH (counter, &config->counters) {
        display->report.has_cgroups |= counter->cgroup != NULL;
        display->report.counters_may_grow |= counter->is_pattern;
        display->report.cgroups_come_and_go |= counter->comes_and_goes;
    }
    return display;
}

static void describe_machine(struct display *display)
{
    const struct machine *machine = &display->config->machine;
    display->machine = (struct cstat_machine){
        .size = sizeof(display->machine),
        .cpu_count = (uint32_t)machine->online.length,
        .hostname = or_empty(machine->hostname),
        .kernel = or_empty(machine->kernel),
        .architecture = or_empty(machine->architecture),
        .cpu_model = or_empty(machine->cpu_model),
    };
    display->report.machine = &display->machine;
}

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
}

int display_add(struct display *display, const struct cstat_writer *writer,
                const struct destination *destination, struct error *err)
{
    struct output *output = *VEC_PUSH(&display->outputs) = xcalloc(1, sizeof(*output));
    memcpy(&output->writer, writer, MIN(writer->size, sizeof(output->writer)));
    TRY(sink_open(&output->sink, destination, err));
    VEC_EACH (other, &display->outputs)
        if (*other != output && sink_collides(&output->sink, &(*other)->sink))
            return error_set(err, EINVAL, "two outputs would write to '%s'", destination->path);
    if (output->writer.flags & CSTAT_WANTS_MACHINE)
        describe_machine(display);
    const bool is_terminal = isatty(output->sink.fd);
    output->own_state = xcalloc(1, MAX(output->writer.state_size, 1));
    output->view = (struct cstat_output){
        .size = sizeof(output->view),
        .stream = output->sink.stream,
        .state = output->own_state,
        .report = &display->report,
        .path = output->sink.path,
        .separator = display->style.separator,
        .is_terminal = is_terminal,
        .use_colour = is_terminal && wants_colour(),
        .group_digits = display->style.group_digits,
        .decimal_comma = display->style.decimal_comma,
        .clear_intervals = display->style.clear_intervals && is_terminal,
        .label_summary = display->style.label_summary,
        .imitates_perf = display->style.imitates_perf,
        .appends = destination->append && S_ISREG(output->sink.file.st_mode),
        .replaces = output->sink.replaced != NULL,
    };
    const int result = output->writer.open ? output->writer.open(&output->view) : 0;
    output->is_open = result >= 0;
    return result < 0 ? error_system(err, -result, "cannot start the %s output", writer->name) : 0;
}

void display_add_tables(struct display *display, struct round_tables tables)
{
    *VEC_PUSH(&display->tables) = tables;
}

void display_start(struct display *display)
{
    display->has_started = true;
    VEC_EACH (output, &display->outputs)
        sink_start(&(*output)->sink);
}

static struct cstat_round describe_round(const struct tally *tally, enum cstat_round_kind kind,
                                         const struct layout *layout)
{
    return (struct cstat_round){
        .size = sizeof(struct cstat_round),
        .kind = kind,
        .run = tally->runs,
        .time_ns = tally->time_ns,
        .elapsed_ns = tally->elapsed_ns,
        .elapsed_error_ns = tally->elapsed_error_ns,
        .elapsed_spread = tally->elapsed_spread,
        .has_usage = tally->has_usage,
        .user_ns = tally->usage.user_ns,
        .system_ns = tally->usage.system_ns,
        .peak_memory_bytes = tally->usage.max_rss_bytes,
        .has_exit = tally->has_exit,
        .exit_status = tally->exit.status,
        .exit_signal = tally->exit.signal,
        .timed_out = tally->exit.timed_out,
        .failed_runs = tally->failed_runs,
        .paused_ns = tally->paused_ns,
        .counter_columns = (uint32_t)layout->counters.length,
        .metric_columns = (uint32_t)layout->metrics.length,
        .counters = (const struct cstat_series *const *)layout->counters.items,
        .metrics = (const struct cstat_series *const *)layout->metrics.items,
    };
}

/* -r 0 shows each run as it ends. Their mean follows, except in perf's CSV and JSON,
 * where it would look like one more run. */
static bool takes_round(const struct display *display, const struct output *output,
                        enum cstat_round_kind kind)
{
    const struct stat_options *options = &display->config->options;
    const bool is_endless = options->repeat == REPEAT_FOREVER && !options->interval_ms;
    if (kind == CSTAT_ROUND_RUN)
        return is_endless || output->writer.flags & CSTAT_WANTS_RUNS;
    return kind != CSTAT_ROUND_TOTAL || !is_endless || !(output->writer.flags & CSTAT_FIXED_FIELDS);
}

static void print_note(struct output *output, const struct note *note)
{
    const struct cstat_note view = {
        .size = sizeof(view),
        .kind = (enum cstat_note_kind)note->kind,
        .text = note->text,
        .time_ns = note->time_ns,
    };
    if (!(output->writer.flags & CSTAT_FIXED_FIELDS))
        OUTPUT_CALL(output, print_note, &view);
}

static void print_new_losses(const struct display *display, struct output *output)
{
    const note_list *notes = &display->config->notes;
    for (size_t i = display->notes_seen; i < notes->length; i++)
        if (notes->items[i].kind == NOTE_LOST)
            print_note(output, &notes->items[i]);
}

static void print_once(struct output *output, const struct note *note)
{
    VEC_EACH (told, &output->told)
        if (text_equal(told->text, note->text))
            return;
    note_add(&output->told, note->kind, note->time_ns, "%s", note->text);
    print_note(output, note);
}

static void print_early_notes(const struct display *display, struct output *output)
{
    VEC_EACH (counter, &display->config->counters)
        if (counter->reason)
            print_once(output, &(struct note){.kind = NOTE_INFO, .text = counter->reason});
    VEC_EACH (note, &display->config->notes)
        if (note->kind != NOTE_LOST)
            print_once(output, note);
}

static void measure_terminal(struct output *output)
{
    struct winsize size = {0};
    if (output->view.is_terminal)
        ioctl(output->sink.fd, TIOCGWINSZ, &size);
    output->view.terminal_columns = size.ws_col;
    output->view.terminal_lines = size.ws_row;
}

/* A writer that sums intervals needs all their rows. A live view needs no more than fit. */
static uint32_t most_places(const struct shown_round *shown)
{
    enum { LINES_AROUND_TABLE = 11 };
    const struct stat_options *options = &shown->config->options;
    const struct cstat_output *view = &shown->output->view;
    const bool is_summed = options->interval_ms && shown->writer_flags & CSTAT_SUMS_INTERVALS;
    const uint32_t asked = options->top && !is_summed ? (uint32_t)options->top : UINT32_MAX;
    if (shown->kind != CSTAT_ROUND_INTERVAL || !view->clear_intervals || !view->terminal_lines)
        return asked;
    return MIN(asked, MAX(view->terminal_lines, LINES_AROUND_TABLE + 1) - LINES_AROUND_TABLE);
}

static void print_round(const struct display *display, struct shown_round *shown)
{
    struct output *output = shown->output;
    AUTO_FREE bool *is_cut = NULL;
    AUTO(ranking_free) struct ranking ranking = {.column = NO_INDEX};
    layout_update(&output->layout, shown->config, &output->writer);
    measure_terminal(output);
    if (ranking_applies(&shown->config->options)) {
        ranking = ranking_of(shown, &output->layout, most_places(shown));
        shown->ranking = &ranking;
    }
    VEC_EACH (tables, &display->tables)
        if (tables->cut_cells && !is_cut)
            is_cut = tables->cut_cells(tables->context, shown);
    struct cstat_round round = describe_round(shown->tally, shown->kind, &output->layout);
    round.has_gaps = is_cut || rows_have_gaps(shown) || ranking.other_count;
    if (ranking.column != NO_INDEX)
        round.sorted_by =
            (ranking.column_is_metric ? round.metrics : round.counters)[ranking.column];

    OUTPUT_CALL(output, begin_round, &round);
    rows_print(shown, is_cut);
    VEC_EACH (tables, &display->tables)
        if (output->writer.print_table)
            tables->print(tables->context, shown);
    OUTPUT_CALL(output, end_round, &round);
    shown->ranking = NULL;
}

/* Only where some format has no place for them. */
static void tell_stderr_of_losses(struct display *display)
{
    const note_list *notes = &display->config->notes;
    bool are_unseen = false;
    VEC_EACH (output, &display->outputs)
        are_unseen |= (*output)->writer.flags & CSTAT_FIXED_FIELDS || !(*output)->writer.print_note;
    while (are_unseen && display->notes_told < notes->length) {
        const struct note *note = &notes->items[display->notes_told++];
        AUTO_FREE char *text = text_printable(note->text);
        if (note->kind == NOTE_LOST || note->is_alert)
            fprintf(stderr, "# cstat: %s\n", text);
    }
}

void display_round(struct display *display, const struct tally *tally, enum cstat_round_kind kind)
{
    const struct perf_stat_config *config = display->config;
    place_views_update(&display->views, config);
    VEC_EACH (entry, &display->outputs) {
        struct output *output = *entry;
        if (!takes_round(display, output, kind))
            continue;
        if (kind != CSTAT_ROUND_TOTAL && output->writer.flags & CSTAT_WANTS_EARLY_NOTES)
            print_early_notes(display, output);
        print_round(display, &(struct shown_round){config, tally, kind, display->views.places.items,
                                                   output->writer.flags, output});
        if (kind == CSTAT_ROUND_INTERVAL)
            print_new_losses(display, output);
        sink_flush(&output->sink);
    }
    if (kind == CSTAT_ROUND_INTERVAL)
        display->notes_seen = config->notes.length;
    /* A live view of a fleet may never end. */
    if (kind == CSTAT_ROUND_INTERVAL && config->is_job)
        tell_stderr_of_losses(display);
}

void display_round_table(const struct shown_round *shown, const struct cstat_table *table)
{
    OUTPUT_CALL(shown->output, print_table, table);
}

void display_final_tables(struct display *display, struct round_tables tables)
{
    VEC_EACH (entry, &display->outputs) {
        struct output *output = *entry;
        if (output->writer.print_table)
            tables.print(tables.context, &(struct shown_round){.config = display->config,
                                                               .writer_flags = output->writer.flags,
                                                               .output = output});
    }
}

void display_hold_table(struct display *display, const struct cstat_table *table)
{
    VEC_EACH (output, &display->outputs)
        OUTPUT_CALL(*output, print_table, table);
}

bool display_wants(const struct display *display, uint32_t flags)
{
    VEC_EACH (output, &display->outputs)
        if ((*output)->writer.flags & flags)
            return true;
    return false;
}

void display_table_for(struct display *display, uint32_t flags, const struct cstat_table *table)
{
    VEC_EACH (output, &display->outputs)
        if ((*output)->writer.flags & flags)
            OUTPUT_CALL(*output, print_table, table);
}

void display_flush(struct display *display)
{
    VEC_EACH (output, &display->outputs)
        sink_flush(&(*output)->sink);
}

void display_table(struct display *display, const struct cstat_table *table)
{
    display_hold_table(display, table);
    display_flush(display);
}

int display_all_failed(const struct display *display)
{
    int code = 0;
    VEC_EACH (output, &display->outputs) {
        code = (*output)->sink.error;
        if (!code)
            break;
    }
    return code;
}

int display_find_failure(const struct display *display, size_t *next, struct error *err)
{
    while (display && *next < display->outputs.length) {
        const struct sink *sink = &display->outputs.items[(*next)++]->sink;
        if (sink->error)
            return sink_report_failure(sink, err);
    }
    return 0;
}

/* One note for each reason why counters lack a value, then the measurement's own. */
static void list_last_notes(const struct display *display, note_list *last)
{
    const struct perf_stat_config *config = display->config;
    VEC_EACH (counter, &config->counters)
        if (counter->reason)
            note_add(last, NOTE_INFO, 0, "%s", counter->reason);
    for (size_t i = 0; i < config->notes.length; i++) {
        const struct note *note = &config->notes.items[i];
        if (note->kind != NOTE_LOST || i >= display->notes_seen)
            note_add(last, note->kind, note->time_ns, "%s", note->text);
    }
}

static void close_output(struct output *output)
{
    const int result =
        output->is_open && output->writer.close ? output->writer.close(&output->view) : 0;
    output->is_open = false;
    sink_close(&output->sink);
    if (result < 0 && !output->sink.error)
        output->sink.error = -result;
}

int display_close(struct display *display, struct error *err)
{
    AUTO(note_list_free) note_list notes = {0};
    list_last_notes(display, &notes);
    VEC_EACH (entry, &display->outputs) {
        struct output *output = *entry;
        VEC_EACH (note, &notes)
            if (output->is_open)
                print_once(output, note);
        close_output(output);
    }
    if (display->has_started)
        tell_stderr_of_losses(display);
    return display_find_failure(display, &(size_t){0}, err);
}

void display_free(struct display *display)
{
    if (!display)
        return;
    VEC_EACH (output, &display->outputs) {
        close_output(*output);
        sink_free(&(*output)->sink);
        layout_free(&(*output)->layout);
        note_list_free(&(*output)->told);
        free((*output)->own_state);
        free(*output);
    }
    VEC_FREE(&display->outputs);
    VEC_FREE(&display->tables);
    place_views_free(&display->views);
    free(display);
}
