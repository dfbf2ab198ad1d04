/* annotation_table.c - the tables of --annotate: a function's instructions, with their counts. */
#include "measure/measure.h"

#include <inttypes.h>

#include "display/table.h"
#include "sources/simulation/annotation.h"
#include "sources/simulation/objdump.h"
#include "util/file.h"

#define SOURCE_LIMIT ((size_t)64 << 20)
/* Instructions that lie further apart, such as those of two static functions of one name, are
 * disassembled apart. */
#define GAP_BYTES 16384

static const struct cstat_column code_columns[] = {
    TABLE_COLUMN(.id = "address", .title = "address", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "instruction", .title = "instruction", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "target", .title = "target", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "file", .title = "file", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "line", .title = "line", .unit = "", .type = CSTAT_COUNT),
    TABLE_COLUMN(.id = "source", .title = "source", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "share", .title = "share", .unit = "%", .type = CSTAT_REAL, .decimals = 2),
};

struct annotator {
    const struct annotation *annotation;
    char *objdump;
    int64_t unlisted; /* instructions that were charged to the functions, less those shown */
    VEC(struct cstat_column) counter_columns;
    VEC(uint32_t) counter_events; /* by column */
    struct key_index source_paths;
    VEC(string_list) sources; /* by number in `source_paths`; empty if it cannot be read */
};

static void free_annotator(struct annotator *annotator)
{
    free(annotator->objdump);
    VEC_FREE(&annotator->counter_columns);
    VEC_FREE(&annotator->counter_events);
    key_index_free(&annotator->source_paths);
    VEC_EACH (lines, &annotator->sources)
        string_list_free(lines);
    VEC_FREE(&annotator->sources);
}

static void choose_columns(struct annotator *annotator, const counter_list *counters)
{
    const bool is_mean = annotator->annotation->runs > 1;
    VEC_EACH (counter, counters) {
        if (counter->source != &simulation_source || counter->source_key == SIMULATED_PROCESSES)
            continue;
        *VEC_PUSH(&annotator->counter_columns) =
            (struct cstat_column)TABLE_COLUMN(.id = counter->name, .title = counter->name,
                                              .unit = "",
                                              .type = is_mean ? CSTAT_REAL : CSTAT_COUNT,
                                              .decimals = is_mean);
        *VEC_PUSH(&annotator->counter_events) = (uint32_t)counter->source_key;
    }
}

/* NULL if it is not known. Debug information may name any file, so only regular ones are read. */
static const char *source_of(struct annotator *annotator, const struct disassembled *line)
{
    if (!line->file)
        return NULL;
    const uint32_t number = key_index_add_name(&annotator->source_paths, line->file);
    if (number == annotator->sources.length) {
        AUTO_BUFFER struct buffer content = {0};
        string_list *lines = VEC_PUSH(&annotator->sources);
        struct stat file;
        if (stat(line->file, &file) == 0 && S_ISREG(file.st_mode) &&
            file_read_all(line->file, SOURCE_LIMIT, &content) == 0)
            text_split_lines(buffer_text(&content), lines);
    }
    const string_list *lines = &annotator->sources.items[number];
    return line->line && line->line <= lines->length ? text_trim(lines->items[line->line - 1])
                                                     : NULL;
}

static void add_row(struct annotator *annotator, struct table *table,
                    const struct disassembled *line, const struct costs *costs, uint64_t whole)
{
    const uint32_t runs = annotator->annotation->runs;
    AUTO_FREE char *address = xasprintf("%#" PRIx64, line->address);
    table_add_text(table, address);
    table_add_text(table, line->instruction.text);
    table_add_text(table, line->instruction.target);
    table_add_text(table, line->file);
    if (line->file)
        table_add_count(table, line->line);
    else
        table_add_unknown(table);
    table_add_text(table, source_of(annotator, line));
    table_add_real(table, 100 * (double)costs_sum(costs, annotator->counter_events.items[0]) /
                              (double)whole);
    VEC_EACH (events, &annotator->counter_events) {
        if (runs > 1)
            table_add_real(table, (double)costs_sum(costs, *events) / runs);
        else
            table_add_count(table, costs_sum(costs, *events));
    }
}

static int compare_addresses(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static int disassemble(const char *objdump, const struct annotated_function *function,
                       struct disassembly *code, struct error *err)
{
    const size_t count = function->instructions.length;
    AUTO_FREE uint64_t *addresses = xcalloc(count, sizeof(*addresses));
    for (size_t i = 0; i < count; i++)
        addresses[i] = function->instructions.items[i].address;
    qsort(addresses, count, sizeof(*addresses), compare_addresses);
    for (size_t first = 0; first < count;) {
        size_t last = first;
        while (last + 1 < count && addresses[last + 1] - addresses[last] < GAP_BYTES)
            last++;
        TRY(objdump_read(objdump, function->object, addresses[first], addresses[last], code, err));
        const uint64_t end = code->lines.items[code->lines.length - 1].address;
        for (first = last + 1; first < count && addresses[first] <= end;)
            first++;
    }
    return 0;
}

/* Callgrind goes by calls and returns. So it charges f's code to f.cold after a jump back, and on
 * arm64 often a caller's code to its callee. The address tells whose an instruction is. */
static struct costs costs_at(const struct annotation *annotation, const char *object,
                             uint64_t address)
{
    struct costs sum = {0};
    VEC_EACH (function, &annotation->functions) {
        const struct costs *costs = annotation_find(function, address);
        if (costs && text_equal(function->object, object))
            costs_add(&sum, costs);
    }
    return sum;
}

/* Keep the symbols that were entered under the function's name; or all, if objdump knows none. */
static void drop_foreign_code(const struct annotated_function *function, struct disassembly *code)
{
    bool is_own = true;
    size_t kept = 0;
    VEC_EACH (line, &code->lines)
        is_own &= !line->starts_symbol || !annotation_find(function, line->address);
    if (is_own)
        return;
    VEC_EACH (line, &code->lines) {
        if (line->starts_symbol)
            is_own = annotation_find(function, line->address) != NULL;
        if (is_own)
            code->lines.items[kept++] = *line;
        else
            instruction_text_free(&line->instruction);
    }
    code->lines.length = kept;
}

static int show_function(struct annotator *annotator, struct perf_stat_config *config,
                         const struct annotated_function *function, struct error *err)
{
    AUTO(disassembly_free) struct disassembly code = {0};
    AUTO(table_free) struct table table = {0};
    struct costs whole = {0};
    TRY(disassemble(annotator->objdump, function, &code, err));
    drop_foreign_code(function, &code);
    VEC_EACH (line, &code.lines) {
        const struct costs costs = costs_at(annotator->annotation, function->object, line->address);
        costs_add(&whole, &costs);
    }
    table_add_columns(&table, code_columns, ARRAY_SIZE(code_columns));
    table_add_columns(&table, annotator->counter_columns.items, annotator->counter_columns.length);
    VEC_EACH (line, &code.lines) {
        const struct costs costs = costs_at(annotator->annotation, function->object, line->address);
        add_row(annotator, &table, line, &costs,
                costs_sum(&whole, annotator->counter_events.items[0]));
    }
    annotator->unlisted -= (int64_t)whole.of[COST_IR];
    VEC_EACH (instruction, &function->instructions)
        annotator->unlisted += (int64_t)instruction->costs.of[COST_IR];
    AUTO_FREE char *title = xasprintf("Instructions of %s in %s", function->name, function->object);
    const struct cstat_table view = table_view(&table, "annotation", title);
    display_table(config->outputs, &view);
    return 0;
}

static int refuse_name(const struct suggestion *wanted, struct error *err)
{
    error_format(err, ENOENT, false, "--annotate: no function named '%s' ran", wanted->typed);
    if (*wanted->best)
        return error_hint(err, "did you mean '%s'?", wanted->best);
    return error_hint(err,
                      "it may have been inlined or stripped; --per-function lists those that ran");
}

int annotation_tables_show(struct measure *measure, struct error *err)
{
    const struct annotation *annotation = measure->simulation.annotation;
    AUTO(free_annotator) struct annotator annotator = {.annotation = annotation};
    if (!annotation || !annotation->runs)
        return 0;
    if (!annotation->functions.length)
        return refuse_name(&annotation->wanted, err);
    TRY(objdump_find(&annotator.objdump, err));
    choose_columns(&annotator, &measure->config.counters);
    VEC_EACH (function, &annotation->functions)
        if (function->instructions.length)
            TRY(show_function(&annotator, &measure->config, function, err));
    if (annotator.unlisted > 0)
        note_add(&measure->config.notes, NOTE_WARNING, 0,
                 "valgrind charged %s with %" PRId64 " more instructions a run, which lie outside "
                 "its code and are not listed",
                 annotation->wanted.typed, annotator.unlisted / annotation->runs);
    return 0;
}
