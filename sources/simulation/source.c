/* source.c - run the command under callgrind, and turn its costs into readings. */
#include "sources/simulation/simulation.h"

#include <sys/resource.h>

#include "sources/simulation/annotation.h"
#include "sources/simulation/scratch.h"
#include "sources/simulation/tree.h"
#include "sources/simulation/valgrind.h"
#include "sources/sources.h"
#include "util/file.h"
#include "util/text.h"

#define DISTORTION                                                                                 \
    "the command ran under valgrind, so the times, the peak memory and all counters but sim.* "    \
    "are valgrind's, and say nothing of a native run"

/* Elsewhere valgrind takes some jumps for calls, and then loses track of the returns. */
#if defined(__x86_64__) || defined(__i386__)
#define TRACKS_CALLS true
#else
#define TRACKS_CALLS false
#endif

/* The costs of one function in one process. Either is NO_INDEX where nobody asks for it. */
struct part {
    struct part_key {
        uint32_t process, function;
    } key;
    struct costs costs;
};

struct simulation {
    struct perf_stat_config *config;
    struct annotation *annotation; /* or NULL */
    bool by_process, by_function, is_compared;
    struct valgrind valgrind;
    struct tree tree;

    struct key_index functions;    /* by the names of their scopes */
    VEC(uint32_t) function_scopes; /* by function: one more than its scope outside any process */
    struct key_index part_keys;    /* of this run */
    VEC(struct part) parts;
};

static int simulation_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    if (!counter_name_is_simulated(name))
        return 0;
    if (strpbrk(name, "*?["))
        return error_set(err, EINVAL,
                         "simulated counters take no patterns; name each, or use --simulate -dd");
    const size_t length = strcspn(name, ":");
    for (const struct simulated_counter *row = simulated_counters; row->name; row++) {
        if (strlen(row->name) != length || strncasecmp(row->name, name, length) != 0)
            continue;
        if (name[length] && !text_equal(name + length, ":u"))
            return error_set(err, EINVAL, "%s counts user space only, and takes no modifier but :u",
                             row->name);
        struct counter *counter = counter_add(&config->counters, name, &simulation_source);
        counter->source_key = row->events;
        counter->sparse = true;
        return 1;
    }
    return 0;
}

static void simulation_list(struct inventory *inventory)
{
    for (const struct simulated_counter *row = simulated_counters; row->name; row++) {
        struct listed *item = inventory_add(inventory, LISTED_SIMULATED, row->name);
        item->topic = simulation_source.name;
        item->is_own = true;
        item->description = row->description;
    }
}

size_t simulation_function_length(const char *scope_name)
{
    const char *last = NULL;
    for (const char *at = scope_name; (at = strstr(at, " [")); at++)
        last = at;
    return last ? (size_t)(last - scope_name) : strlen(scope_name);
}

/* A symbol's version, after the @, would only keep its rows from matching another library's. */
static uint32_t number_function(struct simulation *simulation,
                                const struct profile_function *function)
{
    const char *name = function->name ? function->name : "(no symbol)";
    const char *slash = function->object ? strrchr(function->object, '/') : NULL;
    AUTO_FREE char *label =
        xasprintf("%.*s [%s]", (int)strcspn(name, "@"), name, slash ? slash + 1 : "unknown");
    return key_index_add_name(&simulation->functions, label);
}

static void add_function(void *context, const struct profile_function *function,
                         const struct costs *costs)
{
    struct simulation *simulation = context;
    const struct part_key key = {
        .process = simulation->by_process ? simulation->tree.reading : NO_INDEX,
        .function = simulation->by_function ? number_function(simulation, function) : NO_INDEX,
    };
    const uint32_t number = key_index_add(&simulation->part_keys, &key, sizeof(key));
    if (number == simulation->parts.length)
        VEC_PUSH(&simulation->parts)->key = key;
    costs_add(&simulation->parts.items[number].costs, costs);
}

static bool enter_function(void *context, const struct profile_function *function)
{
    struct annotation *annotation = ((struct simulation *)context)->annotation;
    return annotation && annotation_enter(annotation, function);
}

static void add_instruction(void *context, uint64_t address, const struct costs *costs)
{
    annotation_add(((struct simulation *)context)->annotation, address, costs);
}

/* Valgrind counts a command that it starts, whole, and tells nothing until a process ends. */
static int check_options(const struct perf_stat_config *config, struct error *err)
{
    const struct stat_options *options = &config->options;
    const struct {
        bool applies;
        const char *what;
    } faults[] = {
        {config->target.kind != TARGET_COMMAND, "-p, -t, -a or -C: they need a command to start"},
        {options->interval_ms != 0, "-I: they are known only when a process ends"},
        {options->delay_ms || options->control, "-D or --control: they cover whole processes"},
        {options->in_regions, "regions: they cover whole processes"},
        {!options->inherit, "-i: they cover all threads and children; try --per-process"},
        {options->all_kernel, "--all-kernel: they leave out the kernel"},
        {options->rows_by == SCOPE_THREAD, "--per-thread: try --per-process or --per-function"},
        {options->in_passes || options->drilldown, "passes: one run counts them all"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "simulated counters do not go with %s", faults[i].what);
    VEC_EACH (counter, &config->counters)
        if (counter->source == &call_source || counter->encoding.type == PERF_TYPE_BREAKPOINT)
            return error_set(err, EINVAL,
                             "simulated counters do not go with %s: valgrind runs a copy of the "
                             "code, which no probe sees",
                             counter->name);
    return 0;
}

static void mark_distortion(struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->source != &simulation_source && count_has_value(counter->status))
            counter_set_status(counter, COUNT_DISTORTED, DISTORTION);
    note_add(&config->notes, NOTE_INFO, 0,
             "sim.* are simulated, not measured, and leave out the kernel's work");
    note_add(&config->notes, NOTE_INFO, 0, DISTORTION);
}

/* Each living process takes three descriptors. The command keeps the limit that it was given. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static int simulation_open(struct source *source, struct error *err)
{
    const struct simulation_settings *settings = source->settings;
    struct perf_stat_config *config = source->config;
    const bool is_recorded = config->options.name_threads;
    struct simulation *simulation = source->state = xcalloc(1, sizeof(*simulation));
    *simulation = (struct simulation){
        .config = config,
        .annotation = settings->annotation,
        .is_compared = settings->is_compared,
        .by_process = is_recorded || config->options.rows_by == SCOPE_PROCESS,
        .by_function =
            is_recorded || settings->is_compared || config->options.rows_by == SCOPE_FUNCTION,
        .valgrind.by_instruction = settings->annotation != NULL,
    };
    const struct profile_visitor visitor = {simulation, add_function, enter_function,
                                            add_instruction};
    TRY(tree_init(&simulation->tree, &config->notes, visitor, err));
    source->poll_fd = simulation->tree.poll_fd;
    TRY(check_options(config, err));
    TRY(valgrind_find(&simulation->valgrind, err));
    VEC_EACH (counter, &config->counters)
        if (counter->source == &simulation_source)
            simulation->valgrind.events |= (uint32_t)counter->source_key;
    if (is_recorded || settings->is_compared)
        valgrind_set_conditions(&simulation->valgrind, &config->conditions);
    mark_distortion(config);
    if (!TRACKS_CALLS && (simulation->by_function || simulation->annotation))
        note_alert(&config->notes,
                   "on this architecture valgrind may charge a function's instructions to one that "
                   "it called, so counts by function are approximate; totals are exact");
    raise_descriptor_limit();
    return 0;
}

static int simulation_attach(struct source *source, pid_t pid, struct error *err)
{
    struct simulation *simulation = source->state;
    TRY(tree_begin(&simulation->tree, err));
    if (simulation->annotation)
        annotation_begin_run(simulation->annotation);
    valgrind_write_words(&simulation->valgrind, simulation->tree.directory, &source->wrapper);
    return 0;
}

static void simulation_detach(struct source *source)
{
    struct simulation *simulation = source->state;
    /* The next run may be another side's, which has lost nothing. */
    VEC_EACH (counter, &source->config->counters)
        if (simulation->is_compared && counter->source == &simulation_source)
            counter->status = COUNT_OK;
    tree_free(&simulation->tree);
    key_index_free(&simulation->part_keys);
    VEC_FREE(&simulation->parts);
    buffer_free(&source->wrapper);
}

static void simulation_close(struct source *source)
{
    struct simulation *simulation = source->state;
    simulation_detach(source);
    close_fd(&simulation->tree.poll_fd);
    key_index_free(&simulation->functions);
    VEC_FREE(&simulation->function_scopes);
    free(simulation->valgrind.path);
    free(simulation);
}

static int simulation_on_readable(struct source *source, struct error *err)
{
    return tree_serve(&((struct simulation *)source->state)->tree, err);
}

/* Another source may know the process too, but by valgrind's name. */
static uint32_t scope_of_simulated(const struct simulation *simulation, uint32_t index)
{
    struct scope_table *scopes = &simulation->config->scopes;
    const struct simulated_process *process = &simulation->tree.processes.items[index];
    const uint32_t scope = scope_of_process(scopes, process->pid, process->life, process->name);
    scope_rename(scopes, scope, process->name);
    return scope;
}

static uint32_t scope_of_part(struct simulation *simulation, struct part_key key)
{
    struct scope_table *scopes = &simulation->config->scopes;
    const uint32_t process =
        key.process == NO_INDEX ? NO_INDEX : scope_of_simulated(simulation, key.process);
    if (key.function == NO_INDEX)
        return process;
    const struct scope scope = {.kind = SCOPE_FUNCTION,
                                .name =
                                    (char *)key_index_name(&simulation->functions, key.function),
                                .parent = process};
    if (process != NO_INDEX)
        return scope_add(scopes, scope);
    VEC_RESIZE(&simulation->function_scopes, key_index_count(&simulation->functions));
    uint32_t *known = &simulation->function_scopes.items[key.function];
    if (!*known)
        *known = scope_add(scopes, scope) + 1;
    return *known - 1;
}

static void add_readings(struct simulation *simulation, struct round *round)
{
    const counter_list *counters = &simulation->config->counters;
    VEC_EACH (part, &simulation->parts) {
        const uint32_t scope = scope_of_part(simulation, part->key);
        for (uint32_t i = 0; i < counters->length; i++) {
            const uint32_t events = (uint32_t)counters->items[i].source_key;
            if (counters->items[i].source == &simulation_source && events != SIMULATED_PROCESSES)
                round_add_reading(round, i, costs_sum(&part->costs, events))->scope = scope;
        }
    }
}

static void count_processes(const struct simulation *simulation, struct round *round)
{
    const counter_list *counters = &simulation->config->counters;
    for (uint32_t i = 0; i < counters->length; i++) {
        if (counters->items[i].source != &simulation_source ||
            counters->items[i].source_key != SIMULATED_PROCESSES)
            continue;
        for (uint32_t process = 0; process < simulation->tree.processes.length; process++)
            round_add_reading(round, i, 1)->scope =
                simulation->by_process ? scope_of_simulated(simulation, process) : NO_INDEX;
    }
}

static int refuse_empty_run(const struct simulation *simulation, const struct round *round,
                            struct error *err)
{
    const struct tree *tree = &simulation->tree;
    const char *program = simulation->config->target.program;
    AUTO_FREE char *path = program_find(program);
    if (path && program_has_privilege(path))
        return error_set(err, EPERM,
                         "valgrind cannot run %s: it is set-user-ID, set-group-ID or has "
                         "capabilities",
                         program);
    if (scratch_is_full(tree->directory)) {
        error_format(err, ENOSPC, false, "valgrind has no room for its files in %s",
                     text_from_environment("TMPDIR", "/tmp"));
        return error_hint(err, "set TMPDIR to a directory that has room");
    }
    if (round->exit.timed_out) {
        error_format(err, ETIMEDOUT, false, "%s timed out before valgrind had any counts", program);
        return error_hint(err, "a command takes 10 to 50 times as long under valgrind");
    }
    if (round->exit.signal)
        return error_set(err, ENODATA, "%s was killed by signal %d (%s), and left no counts",
                         program, round->exit.signal, strsignal(round->exit.signal));
    return error_set(err, ENODATA, "valgrind gave no counts for %s, and exited with status %d",
                     program, round->exit.status);
}

static int simulation_read(struct source *source, struct round *round, struct error *err)
{
    struct simulation *simulation = source->state;
    struct tree *tree = &simulation->tree;
    TRY(tree_finish(tree, err));
    if (!simulation->parts.length)
        return refuse_empty_run(simulation, round, err);
    if (round->exit.timed_out)
        tree_add_loss(tree, "they end at the timeout");
    else if (round->exit.signal && !tree->loss)
        tree_add_loss(tree, "they end at the signal that killed the command");
    VEC_EACH (counter, &source->config->counters)
        if (tree->loss && counter->source == &simulation_source && counter->status == COUNT_OK)
            counter_set_status(counter, COUNT_DISTORTED, "%s", tree->loss);
    if (simulation->annotation)
        annotation_keep_run(simulation->annotation);
    add_readings(simulation, round);
    count_processes(simulation, round);
    return 0;
}

const struct source_ops simulation_source = {
    .name = "simulation",
    .claim = simulation_claim,
    .list = simulation_list,
    .listed_as = LISTED_SIMULATED,
    .open = simulation_open,
    .close = simulation_close,
    .attach = simulation_attach,
    .detach = simulation_detach,
    .on_readable = simulation_on_readable,
    .read = simulation_read,
};
