/* inputs.c - find, open and wait for the recordings of a job. */
#include <fcntl.h>
#include <poll.h>

#include "synth/job/internal.h"
#include "synth/perf_format.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

#define GRACE_NS (2 * NS_PER_SECOND)

/* A job's directory may also hold its logs. A damaged recording is known by its name alone. */
static bool is_recording(const char *path)
{
    struct stat file;
    uint64_t magic = 0;
    if (text_ends_with(path, ".data"))
        return true;
    if (text_ends_with(path, ".old") || stat(path, &file) < 0 || !S_ISREG(file.st_mode))
        return false;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && read(fd, &magic, sizeof(magic)) > 0 &&
           (magic == PERF_MAGIC || magic == __builtin_bswap64(PERF_MAGIC));
}

int job_list_recordings(const char *path, string_list *paths, struct error *err)
{
    struct stat file;
    if (text_equal(path, "-") || stat(path, &file) < 0 || !S_ISDIR(file.st_mode)) {
        string_list_add(paths, path);
        return 0;
    }
    AUTO(string_list_free) string_list names = {0};
    const int result = file_list_directory(&names, "%s", path);
    if (result < 0)
        return error_system(err, -result, "cannot read '%s'", path);
    const size_t before = paths->length;
    VEC_EACH (name, &names) {
        AUTO_FREE char *entry =
            xasprintf("%s%s%s", path, text_ends_with(path, "/") ? "" : "/", *name);
        if (is_recording(entry))
            string_list_add(paths, entry);
    }
    if (paths->length > before)
        return 0;
    error_format(err, ENOENT, false, "the directory '%s' holds no recording", path);
    return error_hint(err, "cstat record --output-dir DIR fills one");
}

void member_open(struct job *job, struct member *member)
{
    struct input *input = member->input = xcalloc(1, sizeof(*input));
    struct error err;
    struct stat file;
    input->config.options = STAT_OPTIONS_DEFAULT;
    if (recording_open_nonblocking(&input->recording, member->path, &input->config, &err) < 0)
        return member_leave_out(job, member, err.what);
    member->is_pipe = text_equal(member->path, "-") ||
                      fstat(recording_descriptor(input->recording), &file) < 0 ||
                      !S_ISREG(file.st_mode);
}

void member_close(struct member *member)
{
    struct input *input = member->input;
    if (!input)
        return;
    recording_close(input->recording);
    config_free(&input->config);
    VEC_FREE(&input->counters);
    VEC_FREE(&input->scopes);
    key_index_free(&input->keys);
    VEC_FREE(&input->key_readings);
    free(input);
    member->input = NULL;
}

/* perf keeps no time of day. Its file was last written at its end, which is known to a second. */
static void place_in_time(struct member *member)
{
    const struct input *input = member->input;
    const uint64_t length_ns = input->first->elapsed_ns * (uint64_t)member->repeat;
    const uint64_t stamp_ns = recording_started_at_ns(input->recording);
    member->knows_its_start = recording_knows_its_start(input->recording);
    member->started_at_ns = stamp_ns;
    if (member->interval_ms || member->repeat == REPEAT_FOREVER) {
        member->ended_at_ns = UINT64_MAX;
    } else if (member->knows_its_start || member->is_pipe) {
        member->ended_at_ns = stamp_ns + length_ns;
    } else {
        member->started_at_ns -= length_ns < stamp_ns ? length_ns : 0;
        member->ended_at_ns = stamp_ns + NS_PER_SECOND;
    }
}

static void identify(struct member *member)
{
    const struct perf_stat_config *config = &member->input->config;
    const struct job_rank rank = recording_settings(member->input->recording).rank;
    const char *host = config->machine.hostname;
    if (rank_is_one_of_several(&rank)) {
        member->rank = rank;
        member->rank.job = xstrdup_or_null(rank.job);
    }
    member->host = xstrdup(host && *host ? host : member->path);
    member->counts_whole_host =
        config->target.kind == TARGET_CPUS || config->target.kind == TARGET_ALL_THREADS;
    member->interval_ms = config->options.interval_ms;
    member->repeat = config->options.repeat;
    place_in_time(member);
    member->state = MEMBER_KNOWN;
}

bool member_read_first(struct job *job, struct member *member)
{
    struct input *input = member->input;
    struct error err;
    if (!input)
        return false;
    const int result = recording_next(input->recording, &input->first, &err);
    if (result < 0 && result != -EAGAIN)
        member_leave_out(job, member, err.what);
    if (result > 0 && member->state == MEMBER_UNKNOWN)
        identify(member);
    return result > 0;
}

/* The hosts' intervals may end up to one interval apart, and then have to cross the network. */
uint64_t job_patience_ns(int32_t interval_ms)
{
    return (uint64_t)interval_ms * NS_PER_MS + GRACE_NS;
}

void job_wait(struct job *job, uint64_t timeout_ns)
{
    AUTO_FREE struct pollfd *pipes = xcalloc(job->all.length, sizeof(*pipes));
    nfds_t count = 0;
    VEC_EACH (member, &job->all)
        if (member->input && member->state != MEMBER_KNOWN && member->progress != PENDING_WHOLE)
            pipes[count++] =
                (struct pollfd){recording_descriptor(member->input->recording), POLLIN};
    const struct timespec timeout = {(time_t)(timeout_ns / NS_PER_SECOND),
                                     (long)(timeout_ns % NS_PER_SECOND)};
    const uint64_t start_ns = clock_now_ns();
    if (ppoll(pipes, count, timeout_ns == UINT64_MAX ? NULL : &timeout, NULL) < 0)
        job->was_interrupted = true;
    job->waited_ns += clock_now_ns() - start_ns;
}
