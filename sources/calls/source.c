/* source.c - count the calls of functions, with uprobes. */
#include "sources/sources.h"

#include "sources/bpf/cells.h"
#include "sources/calls/probes.h"
#include "sources/pending.h"
#include "util/file.h"
#include "util/symbols.h"
#include "util/text.h"

#define PREFIX "call:"
#define PROGRAM "count_hit"

static const unsigned char image[] __attribute__((aligned(8))) = {
#include "sources/calls/calls.bpf.inc"
};

struct calls {
    struct perf_stat_config *config;
    struct cells cells;
    struct pending_readings pending;
    probe_list probes;
    string_list names;    /* of the counters; a probe's cookie is an index of these */
    string_list programs; /* in which the functions without a path were sought */
};

static const char *function_of(const char *name)
{
    return strrchr(name, ':') + 1;
}

/* NULL if it has none. The caller frees the result. */
static char *path_of(const char *name)
{
    const char *path = name + strlen(PREFIX), *function = function_of(name);
    return function > path ? xstrndup(path, (size_t)(function - 1 - path)) : NULL;
}

static int calls_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    if (!text_starts_with(name, PREFIX))
        return 0;
    AUTO_FREE char *path = path_of(name);
    if (!*function_of(name) || strchr(function_of(name), '/') || (path && !strchr(path, '/'))) {
        error_format(err, EINVAL, false, "'%s' is neither call:FUNCTION nor call:PATH:FUNCTION",
                     name);
        return error_hint(err, "a path has a / in it, and the name takes no modifiers");
    }
    counter_add(&config->counters, name, &call_source)->sparse = true;
    return 1;
}

static int check_countable(const struct symbol *symbol, const char *function, const char *path,
                           struct error *err)
{
    if (symbol->kind == SYMBOL_INDIRECT_FUNCTION) {
        error_format(err, ENOTSUP, false,
                     "%s in %s is an IFUNC: its symbol only chooses the code that calls run",
                     function, path);
        return error_hint(err, "name that code itself, in a file that has its symbol");
    }
    if (symbol->kind != SYMBOL_FUNCTION || !symbol->file_offset)
        return error_set(err, EINVAL, "%s in %s is not a function", function, path);
    return 0;
}

/* All definitions count: each version, and static functions that share the name. */
static int probe_file(struct calls *calls, size_t index, const char *path, struct error *err)
{
    const char *function = function_of(calls->names.items[index]);
    AUTO(symbol_list_free) symbol_list symbols = {0};
    bool has_function = false;
    TRY(symbol_find_all(path, function, &symbols, err));
    VEC_EACH (symbol, &symbols) {
        has_function |= symbol->kind == SYMBOL_FUNCTION;
        if (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_INDIRECT_FUNCTION)
            TRY(check_countable(symbol, function, path, err));
    }
    if (!has_function)
        return check_countable(symbols.items, function, path, err);
    VEC_EACH (symbol, &symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            TRY(probes_add(&calls->probes, &calls->cells.loader, PROGRAM, path, symbol->file_offset,
                           index, err));
    return 0;
}

static int probe_files(struct calls *calls, size_t index, const string_list *files,
                       const char *owner, struct error *err)
{
    AUTO_FREE char *nearest = NULL;
    bool is_found = false;
    VEC_EACH (file, files) {
        struct error failure = {0};
        const int result = probe_file(calls, index, *file, &failure);
        is_found |= result == 0;
        if (result == -ENOENT && !nearest && failure.hint[0])
            nearest = xstrdup(failure.hint);
        if (result < 0 && result != -ENOENT && result != -ENOEXEC) {
            *err = failure;
            return result;
        }
    }
    if (is_found)
        return 0;
    error_format(err, ENOENT, false, "no function '%s' is known in %s or its libraries",
                 function_of(calls->names.items[index]), owner);
    if (nearest)
        error_format_hint(err, "%s", nearest);
    return error_hint(err, "for one in a child's program or a plug-in, use call:PATH:FUNCTION");
}

static int probe_pathless(struct calls *calls, const string_list *files, const char *owner,
                          struct error *err)
{
    for (size_t i = 0; i < calls->names.length; i++) {
        AUTO_FREE char *path = path_of(calls->names.items[i]);
        if (!path)
            TRY(probe_files(calls, i, files, owner, err));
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
    const char *pathless = NULL;
    for (size_t i = 0; i < calls->names.length; i++) {
        AUTO_FREE char *path = path_of(calls->names.items[i]);
        if (path)
            TRY(probe_file(calls, i, path, err));
        else
            pathless = calls->names.items[i];
    }
    if (pathless && target->ids.length)
        return probe_processes(calls, err);
    if (pathless && !target->command)
        return error_set(err, EINVAL, "without a command, %s needs a file: call:PATH:%s", pathless,
                         function_of(pathless));
    /* Only then is the command known, as runs may differ in it. */
    source->needs_held_child = pathless != NULL;
    return 0;
}

static int calls_open(struct source *source, struct error *err)
{
    struct calls *calls = source->state = xcalloc(1, sizeof(*calls));
    calls->config = source->config;
    calls->pending = pending_open(source);
    VEC_EACH (counter, &source->config->counters)
        if (counter->source == &call_source && !string_list_has(&calls->names, counter->name))
            string_list_add(&calls->names, counter->name);
    TRY(cells_open(&calls->cells, source, image, sizeof(image), "counting function calls", err));
    probes_prepare(&calls->cells.loader, PROGRAM);
    TRY(cells_start(&calls->cells, err));
    return probe_at_open(source, err);
}

static void calls_close(struct source *source)
{
    struct calls *calls = source->state;
    probes_free(&calls->probes);
    cells_close(&calls->cells);
    pending_free(&calls->pending);
    string_list_free(&calls->names);
    string_list_free(&calls->programs);
    free(calls);
}

static int calls_attach(struct source *source, pid_t pid, struct error *err)
{
    struct calls *calls = source->state;
    if (source->needs_held_child)
        TRY(probe_command(calls, err));
    pending_begin_run(&calls->pending);
    return cells_begin_run(&calls->cells, pid, err);
}

static void calls_detach(struct source *source)
{
    follow_end_run(&((struct calls *)source->state)->cells.follow);
}

static void collect(struct calls *calls)
{
    const counter_list *counters = &calls->config->counters;
    AUTO(sample_list_free) sample_list samples = {0};
    cells_drain(&calls->cells, false, &samples);
    for (uint32_t i = 0; i < calls->pending.is_on.length; i++) {
        const struct counter *counter = &counters->items[i];
        if (counter->source != &call_source)
            continue;
        VEC_EACH (sample, &samples)
            if (text_equal(counter->name, calls->names.items[sample->number]) &&
                follow_cgroup_is_in(&calls->cells.follow, sample->cgroup, counter->cgroup))
                pending_add(&calls->pending, i, sample, sample->count, NULL);
    }
}

static int calls_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct calls *calls = source->state;
    collect(calls);
    follow_enable(&calls->cells.follow, pending_switch(&calls->pending, counter, on));
    return 0;
}

static int calls_read(struct source *source, struct round *round, struct error *err)
{
    struct calls *calls = source->state;
    collect(calls);
    cells_note_losses(&calls->cells, round);
    pending_flush(&calls->pending, round);
    return 0;
}

const struct source_ops call_source = {
    .name = "calls",
    .claim = calls_claim,
    .open = calls_open,
    .close = calls_close,
    .attach = calls_attach,
    .detach = calls_detach,
    .enable = calls_enable,
    .read = calls_read,
};
