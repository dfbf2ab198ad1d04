#include "synth/recorder.h"

#include "synth/private/wire.h"
#include "synth/put.h"
#include "synth/write/describe.h"
#include "synth/write/head.h"
#include "util/file.h"

struct recorder {
    struct record_file *out_file;
    const struct perf_stat_config *config;
    struct recorded_settings settings;
    uint64_t started_at_ns;

    struct perf_view view;
    struct described described;
    struct buffer message; /* items that have yet to become records */
    struct buffer out;     /* bytes that have yet to be written */
    uint64_t written;
    struct checksum *data_sum; /* of the records */
    struct buffer file_start;  /* all before them */
};

struct recorder *recorder_new(struct record_file *out_file, const struct perf_stat_config *config,
                              struct recorded_settings settings, uint64_t started_at_ns)
{
    struct recorder *recorder = xcalloc(1, sizeof(*recorder));
    *recorder = (struct recorder){.out_file = out_file,
                                  .config = config,
                                  .settings = settings,
                                  .started_at_ns = started_at_ns,
                                  .data_sum = checksum_new()};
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
    buffer_free(&recorder->file_start);
    free(recorder->data_sum);
    free(recorder);
}

static int flush(struct recorder *recorder, struct error *err)
{
    struct buffer *out = &recorder->out;
    const int result = file_write_all(recorder->out_file->fd, out->data, out->length);
    recorder->written += out->length;
    out->length = 0;
    return result < 0 ? record_file_report_failure(recorder->out_file, -result, err) : 0;
}

static int send_message(struct recorder *recorder, struct error *err)
{
    message_put(&recorder->out, perf_view_id(recorder->view.events.items[0]), &recorder->message,
                recorder->data_sum);
    recorder->message.length = 0;
    return flush(recorder, err);
}

/* This waits for the first round, so that perf gets the counters and threads that it brought. */
static int put_head_once(struct recorder *recorder, struct error *err)
{
    if (recorder->written)
        return 0;
    perf_view_init(&recorder->view, recorder->config);
    if (recorder->out_file->path) {
        head_put_file_start(&recorder->file_start, &recorder->view);
        buffer_append(&recorder->out, recorder->file_start.data, recorder->file_start.length);
        TRY(flush(recorder, err));
    } else {
        head_put_stream_start(&recorder->out, &recorder->view);
    }
    describe_session(&recorder->message, recorder->config, &recorder->settings,
                     recorder->started_at_ns);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    TRY(send_message(recorder, err));
    head_put_records(&recorder->out, &recorder->view);
    return 0;
}

int recorder_add_round(struct recorder *recorder, const struct round *round, struct error *err)
{
    TRY(put_head_once(recorder, err));
    perf_view_put_round(&recorder->view, round, &recorder->out);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    describe_round(&recorder->message, round, recorder->view.in_stats.items);
    return send_message(recorder, err);
}

/* The last word of a file is the checksum of all that lies before and after its records. */
static int finish_file(struct recorder *recorder, struct error *err)
{
    struct file_layout layout = {.event_count = recorder->view.events.length};
    layout.data_size = recorder->written - head_data_offset(&layout);
    AUTO_FREE struct checksum *frame = checksum_new();
    AUTO_BUFFER struct buffer header = {0};
    trailer_put(&recorder->out, &recorder->view, &layout);
    head_put_file_header(&header, &layout);
    memcpy(recorder->file_start.data, header.data, header.length);
    checksum_add(frame, recorder->file_start.data, recorder->file_start.length);
    checksum_add(frame, recorder->out.data, recorder->out.length);
    put_u64(&recorder->out, checksum_value(frame));
    TRY(flush(recorder, err));
    if (lseek(recorder->out_file->fd, 0, SEEK_SET) < 0)
        return record_file_report_failure(recorder->out_file, errno, err);
    buffer_append(&recorder->out, header.data, header.length);
    return flush(recorder, err);
}

int recorder_finish(struct recorder *recorder, const char *failure, struct error *err)
{
    TRY(put_head_once(recorder, err));
    perf_view_put_means(&recorder->view, &recorder->out);
    describe_changes(&recorder->message, recorder->config, &recorder->described);
    wire_put_item(&recorder->message, ITEM_END, &(struct end_item){(char *)failure});
    TRY(send_message(recorder, err));
    if (recorder->out_file->path)
        TRY(finish_file(recorder, err));
    return record_file_close(recorder->out_file, err);
}
