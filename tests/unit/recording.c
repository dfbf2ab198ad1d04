/* Random measurements come back from a recording as they went in, whole or cut at any byte. */
#include <fcntl.h>
#include <sys/mman.h>

#include "synth/recorder.h"
#include "synth/recording.h"
#include "tests/unit/unit.h"
#include "util/file.h"
#include "util/text.h"

enum { ROUNDS = 4 };

struct sample {
    struct perf_stat_config config;
    char *rounds[ROUNDS]; /* each as text, with what the config held by then */
    size_t ends[ROUNDS];  /* the size of the recording after each */
    int fd;
    char *path;
    uint64_t seed;
};

static uint64_t pick(struct sample *sample, uint64_t choices)
{
    return unit_random(&sample->seed) % choices;
}

/* Some are so large that their totals wrap around. */
static uint64_t pick_value(struct sample *sample)
{
    return pick(sample, 4) ? pick(sample, 1000) : UINT64_MAX - pick(sample, 1000);
}

static void print_config(struct buffer *text, const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        buffer_printf(text, "%s %s %s %d %a %u %d%d%d%d\n", counter->name,
                      counter->cgroup ? counter->cgroup : "-",
                      counter->reason ? counter->reason : "-", counter->status,
                      counter->encoding.scale, counter->anchor, counter->hidden, counter->sparse,
                      counter->unscaled, counter->fold);
    VEC_EACH (scope, &config->scopes.all)
        buffer_printf(text, "%d %d %s %u %u %d\n", scope->kind, scope->id, scope->name, scope->life,
                      scope->parent, scope->overlaps);
    VEC_EACH (note, &config->notes)
        buffer_printf(text, "%d %lu %s\n", note->kind, note->time_ns, note->text);
}

static char *print_round(const struct perf_stat_config *config, const struct round *round)
{
    struct buffer text = {0};
    print_config(&text, config);
    buffer_printf(&text, "%d %lu %lu %d%d %d %lu\n", round->kind, round->time_ns, round->elapsed_ns,
                  round->ends_run, round->hidden, round->exit.status, round->usage.write_bytes);
    VEC_EACH (reading, &round->readings) {
        buffer_printf(&text, "%u %d %u %u %d %lu %lu %lu\n", reading->counter, reading->cpu,
                      reading->scope, reading->instance, reading->not_counted, reading->value,
                      reading->enabled_ns, reading->running_ns);
        if (reading->distribution == NO_INDEX)
            continue;
        const struct distribution *spread = &round->distributions.items[reading->distribution];
        buffer_printf(&text, "%lu %lu %lu %lu %lu %lu\n", spread->sum, spread->count,
                      spread->minimum, spread->maximum, (uint64_t)(spread->sum_of_squares >> 64),
                      (uint64_t)spread->sum_of_squares);
    }
    return buffer_release(&text);
}

static void change_config(struct sample *sample)
{
    struct perf_stat_config *config = &sample->config;
    struct counter *counter = counter_add(&config->counters, "counter", NULL);
    counter->cgroup = pick(sample, 2) ? xstrdup("") : NULL;
    counter->encoding.scale = 1 / (double)(1 + pick(sample, 3));
    counter->hidden = !pick(sample, 4);
    counter->sparse = !pick(sample, 3);
    counter->unscaled = !pick(sample, 4);
    counter->fold = (enum counter_fold)pick(sample, 2);
    if (!pick(sample, 4))
        counter_set_status(&config->counters.items[pick(sample, config->counters.length)],
                           (enum count_status)(1 + pick(sample, 3)), "reason %lu", sample->seed);
    if (pick(sample, 2))
        scope_add(&config->scopes,
                  (struct scope){1 + pick(sample, SCOPE_KINDS - 1), (char *)"scope",
                                 (int32_t)pick(sample, 1 << 22), (uint32_t)pick(sample, 2),
                                 (uint32_t)config->scopes.all.length - 1});
    if (config->scopes.all.length && !pick(sample, 3))
        scope_rename(&config->scopes, 0, pick(sample, 2) ? "one name" : "another");
    if (pick(sample, 2))
        note_add(&config->notes, NOTE_LOST, pick_value(sample), "note %lu", sample->seed);
}

static void add_reading(struct sample *sample, struct round *round)
{
    const struct perf_stat_config *config = &sample->config;
    const size_t threads = config->scopes.all.length;
    const bool on_cpus = config->target.kind == TARGET_CPUS, is_odd = !pick(sample, 5);
    struct reading *reading = round_add_reading(
        round, (uint32_t)pick(sample, config->counters.length), pick_value(sample));
    reading->cpu = on_cpus != is_odd ? (int32_t)pick(sample, 3) : ANY_CPU;
    reading->scope = threads && on_cpus == is_odd ? (uint32_t)pick(sample, threads) : NO_INDEX;
    reading->instance = !pick(sample, 8);
    reading->not_counted = !pick(sample, 8);
    reading->enabled_ns = pick_value(sample);
    reading->running_ns = pick_value(sample);
    if (!pick(sample, 8))
        round_attach_distribution(round, reading,
                                  &(struct distribution){3, 1, pick_value(sample),
                                                         (uint128_t)pick_value(sample) * 999, 77});
}

static void make_round(struct sample *sample, struct round *round)
{
    const bool has_intervals = sample->config.options.interval_ms;
    change_config(sample);
    round_reset(round);
    round->kind = has_intervals ? ROUND_INTERVAL : ROUND_RUN;
    round->time_ns = pick(sample, 1000);
    round->elapsed_ns = pick(sample, 1000);
    round->ends_run = !has_intervals || pick(sample, 2);
    round->hidden = has_intervals && !pick(sample, 5);
    round->exit.status = (int32_t)pick(sample, 256);
    round->usage.write_bytes = pick_value(sample);
    for (uint64_t count = pick(sample, 10); count--;)
        add_reading(sample, round);
}

static void make_config(struct sample *sample, size_t title_length)
{
    struct perf_stat_config *config = &sample->config;
    struct error err;
    config->options = STAT_OPTIONS_DEFAULT;
    config->options.interval_ms = pick(sample, 4) ? 10 : 0;
    config->options.repeat = config->options.interval_ms ? 1 : ROUNDS;
    config->options.aggregation = pick(sample, 2) ? AGGR_SOCKET : AGGR_GLOBAL;
    config->target.kind = pick(sample, 2) ? TARGET_CPUS : TARGET_COMMAND;
    config->target.title = xasprintf("'%*s'", (int)title_length, "");
    assert_int_equal(cpu_list_parse("0-1", &config->target.cpus, &err), 0);
}

static void record_sample(struct sample *sample, unsigned seed, size_t title_length)
{
    AUTO(round_free) struct round round = {0};
    struct error err;
    *sample = (struct sample){.seed = ~(uint64_t)seed * 0x9e3779b97f4a7c15,
                              .fd = memfd_create("recording", 0)};
    sample->path = xasprintf("/proc/self/fd/%d", sample->fd);
    struct record_file out_file = {.path = seed % 2 ? sample->path : NULL, .fd = dup(sample->fd)};
    make_config(sample, title_length);
    struct recorder *recorder =
        recorder_new(&out_file, &sample->config, (struct recorded_settings){0}, 0);
    for (size_t i = 0; i < ROUNDS; i++) {
        make_round(sample, &round);
        assert_int_equal(recorder_add_round(recorder, &round, &err), 0);
        sample->rounds[i] = print_round(&sample->config, &round);
        sample->ends[i] = (size_t)lseek(sample->fd, 0, SEEK_CUR);
    }
    assert_int_equal(recorder_finish(recorder, NULL, &err), 0);
    recorder_free(recorder);
}

static void free_sample(struct sample *sample)
{
    config_free(&sample->config);
    for (size_t i = 0; i < ROUNDS; i++)
        free(sample->rounds[i]);
    free(sample->path);
    close(sample->fd);
}

/* Returns how the reading ended, and counts the rounds, which must be the sample's. */
static int replay(const struct sample *sample, size_t *rounds, struct error *err)
{
    AUTO(config_free) struct perf_stat_config config = {0};
    struct recording *recording = NULL;
    const struct round *round = NULL;
    int result = recording_open(&recording, sample->path, NULL, &config, err);
    for (*rounds = 0; result >= 0 && (result = recording_next(recording, &round, err)) > 0;) {
        AUTO_FREE char *text = print_round(&config, round);
        assert_in_range(*rounds, 0, ROUNDS - 1);
        assert_string_equal(text, sample->rounds[(*rounds)++]);
        assert_string_equal(config.target.title, sample->config.target.title);
    }
    recording_close(recording);
    return result;
}

static void rounds_come_back_as_they_were(void **state)
{
    for (unsigned seed = 0; seed < 300; seed++) {
        AUTO(free_sample) struct sample sample;
        struct error err;
        size_t rounds = 0;
        record_sample(&sample, seed, seed < 4 ? 200000 : seed);
        assert_int_equal(replay(&sample, &rounds, &err), 0);
        assert_int_equal(rounds, ROUNDS);
    }
}

static void every_prefix_gives_its_whole_rounds_and_an_error(void **state)
{
    for (unsigned seed = 0; seed < 4; seed++) {
        AUTO(free_sample) struct sample sample;
        record_sample(&sample, seed, 1);
        size_t whole = ROUNDS;
        for (off_t size = lseek(sample.fd, 0, SEEK_END); size-- > 0;) {
            struct error err;
            size_t rounds = 0;
            whole -= whole && (size_t)size < sample.ends[whole - 1];
            assert_int_equal(ftruncate(sample.fd, size), 0);
            assert_int_equal(replay(&sample, &rounds, &err), -ENODATA);
            assert_non_null(strstr(err.what, "cut short"));
            assert_int_equal(rounds, whole);
        }
    }
}

static void flip(int fd, size_t bit)
{
    uint8_t byte = 0;
    assert_int_equal(pread(fd, &byte, 1, (off_t)(bit / 8)), 1);
    byte ^= 1U << bit % 8;
    assert_int_equal(pwrite(fd, &byte, 1, (off_t)(bit / 8)), 1);
}

/* replay() checks that each round that it gets is right. */
static void every_flipped_bit_gives_the_rounds_before_it_and_an_error(void **state)
{
    for (unsigned seed = 0; seed < 2; seed++) {
        AUTO(free_sample) struct sample sample;
        record_sample(&sample, seed, 1);
        const size_t size = (size_t)lseek(sample.fd, 0, SEEK_END);
        for (size_t bit = 0, whole = 0; bit < 8 * size; bit++) {
            struct error err;
            size_t rounds = 0;
            whole += whole < ROUNDS && bit / 8 >= sample.ends[whole];
            flip(sample.fd, bit);
            assert_true(replay(&sample, &rounds, &err) < 0);
            assert_non_null(strstr(err.what, "offset"));
            assert_in_range(rounds, whole, ROUNDS);
            flip(sample.fd, bit);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_come_back_as_they_were),
        cmocka_unit_test(every_flipped_bit_gives_the_rounds_before_it_and_an_error),
        cmocka_unit_test(every_prefix_gives_its_whole_rounds_and_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
