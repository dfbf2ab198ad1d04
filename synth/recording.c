#include "synth/recording.h"

#include <inttypes.h>
#include <sys/param.h>

#include "synth/aux_files.h"
#include "synth/private/items.h"
#include "synth/private/wire.h"
#include "synth/read/internal.h"
#include "util/text.h"

static bool has_checksums(const struct recording *recording)
{
    return recording->restorer.version > 1 ||
           (recording->head.events.length && recording->head.events.items[0].attr.is_cstats);
}

static bool is_known_as_stat(const struct recording *recording)
{
    return has_checksums(recording) || recording_is_cstats(recording) || recording->head.has_config;
}

/* Returns 1 if the piece completes a round. */
static int take_piece(struct recording *recording, const struct record *record,
                      const struct message_piece *piece, struct error *err)
{
    struct container *container = &recording->container;
    struct buffer *message = &recording->message;
    if (piece->version > RECORDING_VERSION)
        return error_set(err, ENOTSUP,
                         "%s has format version %u at offset %" PRIu64
                         ", and this cstat reads up to %u",
                         container->name, piece->version, record->offset, RECORDING_VERSION);
    recording->restorer.version = MAX(recording->restorer.version, piece->version);
    if (has_checksums(recording))
        TRY(container_check_record(container, record, err));
    if (message->length > MESSAGE_LIMIT ||
        (recording->head.has_config && !recording_is_cstats(recording)))
        return container_damaged(container, record->offset, "a record of cstat's is astray", err);
    buffer_append(message, piece->bytes.at, piece->bytes.left);
    if (!piece->is_last)
        return 0;
    const char *fault = restore_message(&recording->restorer,
                                        (struct cursor){(uint8_t *)message->data, message->length});
    message->length = 0;
    return fault ? container_damaged(container, record->offset, fault, err)
                 : recording->restorer.has_round;
}

/* Returns 1 if the record completes a round. */
static int take_record(struct recording *recording, struct record *record, uint64_t last_ns,
                       struct error *err)
{
    struct message_piece piece;
    int result = 0;
    /* cstat has what it needs in its items, so damage to the features costs no round. */
    if (has_checksums(recording) && record->type == RECORD_FEATURE &&
        !recording->container.is_stream)
        return 0;
    if (has_checksums(recording) &&
        (recording->restorer.has_end ||
         (record->type == RECORD_STAT_CONFIG && !recording_is_cstats(recording))))
        return container_damaged(&recording->container, record->offset, "a record is out of order",
                                 err);
    if (record->type == RECORD_STAT)
        stats_take_total(recording, &record->body);
    else if (record->type == RECORD_STAT_ROUND)
        result = !recording_is_cstats(recording) &&
                 stats_take_perf_round(recording, &record->body, last_ns);
    else if (record->type == RECORD_EVENT_UPDATE && message_take_piece(&record->body, &piece))
        result = record->body.failed ? 0 : take_piece(recording, record, &piece, err);
    else if (record->type == RECORD_AUXTRACE_ERROR)
        recording->trace_errors++;
    else if (!recording->head.has_config)
        perf_head_take(&recording->head, record);
    if (record->body.failed)
        return container_damaged(&recording->container, record->offset,
                                 "a record holds an impossible size, count or value", err);
    return recording->aux && !result
               ? aux_files_add(recording->aux, &recording->container, record, err)
               : result;
}

static int refuse_samples(const struct recording *recording, struct error *err)
{
    error_format(err, NOT_A_STAT_RECORDING, false, "%s is not a stat recording",
                 recording->container.name);
    return error_hint(err, "perf report reads samples; cstat report -D lists the records");
}

/* The container has no more records. perf does not mark the last interval, so one is added. */
static int reach_end(struct recording *recording, uint64_t last_ns, struct error *err)
{
    struct container *container = &recording->container;
    if (!is_known_as_stat(recording) &&
        (!container->is_stream || perf_head_has_samples(&recording->head)))
        return refuse_samples(recording, err);
    if (recording_is_cstats(recording) ? !recording->restorer.has_end : !recording->rounds)
        return container_cut_short(container, err);
    if (has_checksums(recording))
        TRY(container_check_frame(container, err));
    if (recording->restorer.failure) {
        AUTO_FREE char *failure = text_printable(recording->restorer.failure);
        return error_set(err, ECANCELED, "the measurement in %s broke off: %s", container->name,
                         failure);
    }
    if (recording_is_cstats(recording) || recording->run_has_ended)
        return 0;
    recording->round.time_ns = last_ns;
    recording->round.ends_run = recording->round.hidden = recording->run_has_ended = true;
    return 1;
}

static bool proves_sampling(const struct recording *recording, const struct record *record)
{
    return record->type == PERF_RECORD_SAMPLE && !is_known_as_stat(recording) && !recording->aux;
}

static void begin_round(struct recording *recording)
{
    recording->last_ns = recording->round.time_ns;
    round_reset(&recording->round);
    round_reset(&recording->stats);
    recording->restorer.stats_used = 0;
    recording->restorer.has_round = false;
}

static int read_round(struct recording *recording, struct error *err)
{
    struct container *container = &recording->container;
    if (!recording->is_within_round)
        begin_round(recording);
    const uint64_t last_ns = recording->last_ns;
    for (int result = 0;;) {
        struct record record;
        if (recording->restorer.has_end && container_is_unfinished(container))
            return container_cut_short(container, err);
        TRY(result = container_next(container, &record, err));
        if (!result)
            return reach_end(recording, last_ns, err);
        if (proves_sampling(recording, &record))
            return refuse_samples(recording, err);
        if ((result = take_record(recording, &record, last_ns, err)))
            return result;
    }
}

int recording_next(struct recording *recording, const struct round **round, struct error *err)
{
    *round = &recording->round;
    if (recording->round_is_waiting) {
        recording->round_is_waiting = false;
        return 1;
    }
    const int result = read_round(recording, err);
    recording->is_within_round = result == -EAGAIN;
    if (recording->is_within_round)
        return result;
    if (!result && !recording->rounds)
        return error_set(err, ENODATA, "%s holds no counts: its run ended before any were read",
                         recording->container.name);
    recording->rounds += result > 0;
    if (result <= 0 && recording->trace_errors)
        note_add(&recording->config->notes, NOTE_LOST, 0,
                 "the recording holds %" PRIu64 " instruction trace error%s; -D shows each",
                 recording->trace_errors, recording->trace_errors == 1 ? "" : "s");
    return result;
}

static struct recording *recording_new(struct aux_files *aux, struct perf_stat_config *config)
{
    struct recording *recording = xcalloc(1, sizeof(*recording));
    recording->aux = aux;
    recording->config = config;
    recording->restorer =
        (struct restorer){.config = config, .round = &recording->round, .stats = &recording->stats};
    return recording;
}

int recording_open(struct recording **result, const char *path, struct aux_files *aux,
                   struct perf_stat_config *config, struct error *err)
{
    struct recording *recording = *result = recording_new(aux, config);
    const struct round *first = NULL;
    TRY(container_open(&recording->container, path, err));
    TRY(recording_next(recording, &first, err));
    recording->round_is_waiting = true;
    return 0;
}

int recording_open_nonblocking(struct recording **result, const char *path,
                               struct perf_stat_config *config, struct error *err)
{
    *result = recording_new(NULL, config);
    return container_open_nonblocking(&(*result)->container, path, err);
}

int recording_descriptor(const struct recording *recording)
{
    return recording->container.fd;
}

void recording_rest(struct recording *recording, bool keeps_descriptor)
{
    container_rest(&recording->container, keeps_descriptor);
    if (recording->is_within_round)
        return;
    round_free(&recording->round);
    round_free(&recording->stats);
    buffer_free(&recording->message);
    features_free(&recording->head.features);
    recording->head.features = (struct features){0};
    free(recording->restorer.settings.definitions);
    recording->restorer.settings.definitions = NULL;
}

bool recording_knows_its_start(const struct recording *recording)
{
    return recording_is_cstats(recording);
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    container_close(&recording->container);
    perf_head_free(&recording->head);
    totals_free(&recording->totals);
    round_free(&recording->stats);
    round_free(&recording->round);
    buffer_free(&recording->message);
    free(recording->restorer.settings.definitions);
    free(recording->restorer.settings.sort);
    free(recording->restorer.settings.rank.job);
    free(recording->restorer.failure);
    free(recording);
}

uint64_t recording_started_at_ns(const struct recording *recording)
{
    return recording_is_cstats(recording) ? recording->restorer.started_at_ns
                                          : recording->container.modified_ns;
}

const char *recording_name(const struct recording *recording)
{
    return recording->container.name;
}

struct recorded_settings recording_settings(const struct recording *recording)
{
    return recording->restorer.settings;
}
