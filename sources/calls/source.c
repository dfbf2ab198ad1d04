/* source.c - count and time the calls of functions, and count static probes, with uprobes. */
#include "sources/sources.h"

#include <inttypes.h>
#include <signal.h>

#include "sources/bpf/cells.h"
#include "sources/calls/placement.h"
#include "sources/pending.h"
#include "util/clock.h"
#include "util/elf_file.h"
#include "util/file.h"
#include "util/text.h"

/* The probes of a call take about a twentieth of this. */
#define SHORT_CALL_NS 20000

static const unsigned char image[] __attribute__((aligned(8))) = {
#include "sources/calls/calls.bpf.inc"
};

struct probed {
    struct subject subject;
    union probe_cookie cookie;
    struct call_sums {
        uint64_t calls, timed, total_ns, unreturned;
    } run;
};

struct calls {
    struct perf_stat_config *config;
    struct cells cells;
    struct pending_readings pending;
    probe_list probes;
    VEC(struct probed) subjects; /* a counter's source_key is an index of these */
    uint16_t timers;
    string_list programs; /* in which the subjects without a path were sought */
};

static void list_files(const struct event_catalog *catalog, const char *path, string_list *files)
{
    AUTO_FREE char *program = catalog->program ? program_find(catalog->program) : NULL;
    AUTO(string_list_free) string_list tasks = {0};
    if (path)
        string_list_add(files, path);
    else if (catalog->tasks)
        text_split(catalog->tasks, ',', &tasks);
    else if (program)
        code_files_of_program(program, files);
    VEC_EACH (task, &tasks)
        code_files_of_process((pid_t)strtol(*task, NULL, 10), files);
}

/* Such as Go's `main.time`. */
static bool is_whole_symbol(const struct event_catalog *catalog, const struct subject *subject)
{
    AUTO(string_list_free) string_list files = {0};
    list_files(catalog, subject->path, &files);
    VEC_EACH (path, &files) {
        AUTO(elf_file_close) struct elf_file file = {0};
        elf_file_open(&file, *path, &(struct error){0});
        VEC_EACH (symbol, &file.symbols)
            if (symbol->is_defined && elf_symbol_is_named(symbol, subject->name))
                return true;
    }
    return false;
}

static int calls_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    if (!text_starts_with(name, CALL_PREFIX) && !text_starts_with(name, STATIC_PROBE_PREFIX))
        return 0;
    AUTO(subject_free) struct subject subject = {0};
    uint32_t permille = 0;
    TRY(subject_parse(name, &subject, err));
    struct counter *counter = counter_add(&config->counters, name, &call_source);
    counter->sparse = true;
    if (subject_has_suffix(&subject, &permille) && !is_whole_symbol(&config->catalog, &subject))
        counter_set_timed(counter, permille);
    return 1;
}

static void calls_list(struct inventory *inventory)
{
    static const char *const forms[][2] = {
        {"call:[<path>:]<function>[.time|.p50|.p90|.p99|.p999]", "Calls of a function"},
        {"sdt:[<path>:]<provider>:<name>", "Static probe"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        struct listed *item = inventory_add(inventory, LISTED_FORM, forms[i][0]);
        item->topic = forms[i][1];
        item->is_own = true;
    }
}

static int add_subject(struct calls *calls, struct counter *counter, struct error *err)
{
    AUTO(subject_free) struct subject subject = {0};
    TRY(subject_parse(counter->name, &subject, err));
    if (counter->has_distribution)
        subject_cut_suffix(&subject);
    size_t index = 0;
    while (index < calls->subjects.length &&
           !subject_equal(&calls->subjects.items[index].subject, &subject))
        index++;
    if (index == calls->subjects.length) {
        *VEC_PUSH(&calls->subjects) = (struct probed){subject, {.subject = (int32_t)index}};
        subject = (struct subject){0};
    }
    counter->source_key = index;
    if (!counter->has_distribution)
        return 0;
    union probe_cookie *cookie = &calls->subjects.items[index].cookie;
    cookie->wants_buckets |= counter->permille || calls->config->options.histogram;
    if (cookie->wants_buckets)
        cells_want_buckets(&calls->cells);
    if (!cookie->timer)
        cookie->timer = ++calls->timers;
    if (calls->timers > MOST_TIMERS)
        return error_set(err, E2BIG, "at most %d functions can be timed at once", MOST_TIMERS);
    return 0;
}

static struct placement placement_of(struct calls *calls, const struct probed *probed)
{
    return (struct placement){&probed->subject, probed->cookie, &calls->probes,
                              &calls->cells.loader, &calls->config->notes};
}

static int probe_pathless(struct calls *calls, const string_list *files, const char *owner,
                          struct error *err)
{
    VEC_EACH (probed, &calls->subjects) {
        const struct placement placement = placement_of(calls, probed);
        if (!probed->subject.path)
            TRY(placement_in_files(&placement, files, owner, err));
    }
    return 0;
}

static int probe_processes(struct calls *calls, struct error *err)
{
    const struct target *target = &calls->config->target;
    AUTO(string_list_free) string_list files = {0};
    VEC_EACH (id, &target->ids)
        code_files_of_process(*id, &files);
    if (!files.length)
        return error_set(err, EACCES, "cannot see which files %s runs; use call:PATH:FUNCTION",
                         target->title);
    return probe_pathless(calls, &files, target->title, err);
}

/* A command that does not exist fails at its exec, as always. */
static int probe_command(struct calls *calls, struct error *err)
{
    const char *program = calls->config->target.program;
    if (string_list_has(&calls->programs, program))
        return 0;
    string_list_add(&calls->programs, program);
    AUTO(string_list_free) string_list files = {0};
    AUTO_FREE char *path = program_find(program);
    if (path)
        code_files_of_program(path, &files);
    return files.length ? probe_pathless(calls, &files, files.items[0], err) : 0;
}

static int probe_at_open(struct source *source, struct error *err)
{
    struct calls *calls = source->state;
    const struct target *target = &calls->config->target;
    const struct subject *pathless = NULL;
    VEC_EACH (probed, &calls->subjects) {
        const struct placement placement = placement_of(calls, probed);
        if (probed->subject.path)
            TRY(placement_in_own_file(&placement, err));
        else
            pathless = &probed->subject;
    }
    if (pathless && target->ids.length)
        return probe_processes(calls, err);
    if (pathless && !target->command)
        return error_set(
            err, EINVAL, "without a command, %s needs a file: %sPATH:%s", pathless->name,
            pathless->is_static_probe ? STATIC_PROBE_PREFIX : CALL_PREFIX, pathless->name);
    /* Only then is the command known, as runs may differ in it. */
    source->needs_held_child = pathless != NULL;
    return 0;
}

static int calls_open(struct source *source, struct error *err)
{
    struct calls *calls = source->state = xcalloc(1, sizeof(*calls));
    calls->config = source->config;
    calls->pending = pending_open(source);
    TRY(cells_open(&calls->cells, source, image, sizeof(image), "counting function calls", err));
    VEC_EACH (counter, &source->config->counters)
        if (counter->source == &call_source)
            TRY(add_subject(calls, counter, err));
    probes_prepare(&calls->cells.loader);
    TRY(cells_start(&calls->cells, err));
    return probe_at_open(source, err);
}

static void calls_close(struct source *source)
{
    struct calls *calls = source->state;
    probes_free(&calls->probes);
    cells_close(&calls->cells);
    pending_free(&calls->pending);
    VEC_EACH (probed, &calls->subjects)
        subject_free(&probed->subject);
    VEC_FREE(&calls->subjects);
    string_list_free(&calls->programs);
    free(calls);
}

static int calls_attach(struct source *source, pid_t pid, struct error *err)
{
    struct calls *calls = source->state;
    if (source->needs_held_child)
        TRY(probe_command(calls, err));
    VEC_EACH (probed, &calls->subjects)
        probed->run = (struct call_sums){0};
    pending_begin_run(&calls->pending);
    return cells_begin_run(&calls->cells, pid, err);
}

static void calls_detach(struct source *source)
{
    follow_end_run(&((struct calls *)source->state)->cells.follow);
}

static void post(struct calls *calls, const struct sample *sample)
{
    const struct distribution *durations = &sample->durations;
    struct call_sums *run = &calls->subjects.items[sample->number].run;
    const uint64_t interval_ns = (uint64_t)calls->config->options.interval_ms * NS_PER_MS;
    run->calls += sample->count;
    run->timed += durations->count;
    run->total_ns += durations->sum;
    run->unreturned += sample->in_progress;
    if (interval_ns && durations->count && durations->maximum > interval_ns / 10)
        note_alert(&calls->config->notes,
                   "a call of %s is long beside the intervals, and all its time is in the one in "
                   "which it returned",
                   calls->subjects.items[sample->number].subject.name);
    for (uint32_t i = 0; i < calls->pending.is_on.length; i++) {
        const struct counter *counter = &calls->config->counters.items[i];
        if (counter->source != &call_source || counter->source_key != (uint64_t)sample->number ||
            !follow_cgroup_is_in(&calls->cells.follow, sample->cgroup, counter->cgroup))
            continue;
        if (!counter->has_distribution && sample->count)
            pending_add(&calls->pending, i, sample, sample->count, NULL);
        else if (counter->has_distribution && durations->count)
            pending_add(&calls->pending, i, sample, durations->sum, durations);
    }
}

static void collect(struct calls *calls, bool at_end)
{
    AUTO(sample_list_free) sample_list samples = {0};
    cells_drain(&calls->cells, at_end, &samples);
    VEC_EACH (sample, &samples)
        post(calls, sample);
}

static void check_times(const struct calls *calls, uint32_t counter, struct round *round)
{
    struct perf_stat_config *config = calls->config;
    const struct probed *probed =
        &calls->subjects.items[config->counters.items[counter].source_key];
    const struct call_sums *run = &probed->run;
    if (run->unreturned)
        note_add(&config->notes, NOTE_LOST, round->time_ns,
                 "the time of %s leaves out %" PRIu64 " of its calls, which were still running or "
                 "were left by an exception, a longjmp or an exit",
                 probed->subject.name, run->unreturned);
    if (run->unreturned && (round->exit.signal == SIGABRT || round->exit.signal == SIGSEGV))
        note_alert(&config->notes,
                   "the command died within %s. Timing it may be the cause, if a callback throws "
                   "through it or switches stacks",
                   probed->subject.name);
    if (config->options.delay_ms || config->options.control || config->target.ids.length)
        note_alert(&config->notes,
                   "the time of %s is that of the calls that began while counting was on",
                   probed->subject.name);
    if (run->unreturned && !run->timed)
        round_add_reading(round, counter, 0)->not_counted = true;
    if (run->timed && run->total_ns < run->calls * SHORT_CALL_NS)
        note_alert(&config->notes,
                   "%s is so short that its probes, at about a microsecond a call, may be over 5%% "
                   "of its time",
                   probed->subject.name);
}

static int calls_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct calls *calls = source->state;
    collect(calls, false);
    follow_enable(&calls->cells.follow, pending_switch(&calls->pending, counter, on));
    return 0;
}

static int calls_read(struct source *source, struct round *round, struct error *err)
{
    struct calls *calls = source->state;
    collect(calls, round->ends_run);
    cells_note_losses(&calls->cells, round);
    pending_flush(&calls->pending, round);
    for (uint32_t i = 0; round->ends_run && i < source->config->counters.length; i++) {
        const struct counter *counter = &source->config->counters.items[i];
        if (counter->source == &call_source && counter->has_distribution)
            check_times(calls, i, round);
    }
    return 0;
}

const struct source_ops call_source = {
    .name = "calls",
    .claim = calls_claim,
    .list = calls_list,
    .listed_as = LISTED_FORM,
    .open = calls_open,
    .close = calls_close,
    .attach = calls_attach,
    .detach = calls_detach,
    .enable = calls_enable,
    .read = calls_read,
};
