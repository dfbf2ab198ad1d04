#include "synth/recorder.h"

#include "synth/private/message.h"
#include "synth/private/wire.h"
#include "synth/write/describe.h"
#include "synth/write/trailer.h"
#include "util/file.h"

struct recorder {
    struct outlet *outlet;
    const struct perf_stat_config *config;
    struct recorded_metrics metrics;
    uint64_t started_at_ns;

    struct perf_view view;
    struct described described;
    struct buffer message; /* items that have yet to become records */
    struct buffer out;     /* bytes that have yet to be written */
    uint64_t written;
};

struct recorder *recorder_new(struct outlet *outlet, const struct perf_stat_config *config,
                              struct recorded_metrics metrics, uint64_t started_at_ns)
{
    struct recorder *recorder = xcalloc(1, sizeof(*recorder));
    *recorder = (struct recorder){
        .outlet = outlet, .config = config, .metrics = metrics, .started_at_ns = started_at_ns};
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    perf_view_free(&recorder->view);
    described_free(&recorder->described);
    buffer_free(&recorder->message);
    buffer_free(&recorder->out);
    free(recorder);
}

static void put_message(struct recorder *recorder)
{
    message_put(&recorder->out, perf_view_id(recorder->view.events.items[0]), &recorder->message);
    recorder->message.length = 0;
}

static int flush(struct recorder *recorder, struct error *err)
{
    struct buffer *out = &recorder->out;
    const int result = file_write_all(recorder->outlet->fd, out->data, out->length);
    recorder->written += out->length;
    out->length = 0;
    return result < 0 ? outlet_report_failure(recorder->outlet, -result, err) : 0;
}

/* This waits for the first round, so that perf gets the counters and threads that it brought. */
static void put_head_once(struct recorder *recorder)
{
    if (recorder->written)
        return;
    perf_view_init(&recorder->view, recorder->config);
    if (recorder->outlet->path)
        head_put_file_start(&recorder->out, &recorder->view);
    else
        head_put_stream_start(&recorder->out, &recorder->view);
    describe_session(&recorder->message, recorder->config, recorder->started_at_ns);
    wire_put_item(&recorder->message, ITEM_METRICS, &recorder->metrics);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    put_message(recorder);
    head_put_records(&recorder->out, &recorder->view);
}

int recorder_add_round(struct recorder *recorder, const struct round *round, struct error *err)
{
    put_head_once(recorder);
    perf_view_put_round(&recorder->view, round, &recorder->out);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    describe_round(&recorder->message, round, recorder->view.in_stats.items);
    put_message(recorder);
    return flush(recorder, err);
}

static int finish_file(struct recorder *recorder, struct error *err)
{
    struct file_layout layout = {.event_count = recorder->view.events.length};
    layout.data_size = recorder->written - head_data_offset(&layout);
    trailer_put(&recorder->out, &recorder->view, &layout);
    TRY(flush(recorder, err));
    if (lseek(recorder->outlet->fd, 0, SEEK_SET) < 0)
        return outlet_report_failure(recorder->outlet, errno, err);
    head_put_file_header(&recorder->out, &layout);
    return flush(recorder, err);
}

int recorder_finish(struct recorder *recorder, const char *failure, struct error *err)
{
    put_head_once(recorder);
    perf_view_put_means(&recorder->view, &recorder->out);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    wire_put_item(&recorder->message, ITEM_END, &(struct end_item){(char *)failure});
    put_message(recorder);
    TRY(flush(recorder, err));
    if (recorder->outlet->path)
        TRY(finish_file(recorder, err));
    return outlet_close(recorder->outlet, err);
}
