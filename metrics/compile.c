/* compile.c - make one program of a definition and those that it names. Each of them is in it
 * once, and nothing is that a constant condition rules out. */

#include <math.h>

#include "metrics/set.h"
#include "pmu-events/forms.h"
#include "pmu-events/resolve.h"
#include "util/buffer.h"
#include "util/text.h"

struct compiler {
    struct metric_set *set;
    struct metric *metric;
    VEC(uint32_t) results; /* by part: its step */
    VEC(const struct metric_definition *) path;
    struct error *err;
};

/* An expression or a threshold, and whose it is. */
struct source_text {
    const struct metric_definition *definition;
    const char *text;
};

static int compile_part(struct compiler *compiler, const struct metric_definition *definition,
                        uint32_t *result);

static uint32_t emit(struct metric *metric, struct expr_step step)
{
    step.name = NULL;
    *VEC_PUSH(&metric->program) = step;
    return (uint32_t)metric->program.length - 1;
}

static bool is_time(const char *event)
{
    AUTO(event_name_free) struct event_name name = event_name_parse(event);
    return text_equal(name.event, "duration_time") || text_equal(name.event, "user_time") ||
           text_equal(name.event, "system_time");
}

static uint32_t find_input(struct metric *metric, struct source_text source,
                           const struct expr_step *step)
{
    AUTO_FREE char *event = event_name_with_modifiers(step->name, metric->modifiers);
    for (uint32_t i = 0; i < metric->inputs.length; i++)
        if (text_equal(metric->inputs.items[i].event, event))
            return i;
    *VEC_PUSH(&metric->inputs) = (struct metric_input){
        xstrdup(event), is_time(event), source.definition, source.text, step->offset};
    return (uint32_t)metric->inputs.length - 1;
}

static int refuse_cycle(const struct compiler *compiler, const struct metric_definition *again)
{
    AUTO_BUFFER struct buffer names = {0};
    VEC_EACH (definition, &compiler->path)
        if (names.length || *definition == again)
            buffer_printf(&names, "%s -> ", (*definition)->name);
    return error_set(compiler->err, ELOOP, "metrics form a cycle: %s%s", buffer_text(&names),
                     again->name);
}

static int check_reference(const struct compiler *compiler, const struct metric_definition *named)
{
    const struct metric *metric = compiler->metric;
    if (metric->parts.length >= METRIC_PART_LIMIT || metric->inputs.length >= METRIC_PART_LIMIT)
        return error_set(compiler->err, E2BIG,
                         "a metric may use at most %d events, and as many metrics",
                         METRIC_PART_LIMIT);
    if (!named)
        return 0;
    VEC_EACH (definition, &compiler->path)
        if (*definition == named)
            return refuse_cycle(compiler, named);
    if (compiler->path.length >= METRIC_DEPTH_LIMIT)
        return error_set(compiler->err, E2BIG, "metrics name each other more than %d deep",
                         METRIC_DEPTH_LIMIT);
    if (named->pmu && !metric->pmu)
        return error_set(compiler->err, EXDEV, "'%s' is for one kind of core", named->name);
    return 0;
}

static int compile_name(struct compiler *compiler, struct source_text source,
                        const struct expr_step *step, uint32_t *result)
{
    struct metric *metric = compiler->metric;
    const struct metric_definition *named = metric_library_find(
        &compiler->set->library, step->name, source.definition->origin, metric->pmu);
    if (!named)
        named = substitute_find_stand_in(compiler->set, step->name, metric->pmu);
    if (check_reference(compiler, named) < 0)
        return metric_definition_blame(source.definition, source.text, step->offset, compiler->err);
    if (named)
        return compile_part(compiler, named, result);
    const uint32_t input = find_input(metric, source, step);
    *result = emit(metric, (struct expr_step){.op = EXPR_NAME, .operands = {input}});
    return 0;
}

static bool is_question(const struct expr_step *step)
{
    return step->op > EXPR_NAME && !expr_operand_count(step->op);
}

static int answer(struct compiler *compiler, struct expr_step *step, struct error *err)
{
    TRY(facts_answer(compiler->set, step, compiler->metric->pmu, &step->number, err));
    if (isnan(step->number))
        note_add(&compiler->set->config->notes, NOTE_WARNING, 0,
                 "the machine does not tell %s, so what depends on it is empty", step->name);
    step->op = EXPR_NUMBER;
    return 0;
}

/* `placed` has the program's step for each earlier one of the text. */
static int compile_step(struct compiler *compiler, struct source_text source, struct expr_step step,
                        const uint32_t *placed, uint32_t *result)
{
    if (step.op == EXPR_NAME)
        return compile_name(compiler, source, &step, result);
    if (is_question(&step) && answer(compiler, &step, compiler->err) < 0)
        return metric_definition_blame(source.definition, source.text, step.offset, compiler->err);
    for (size_t i = 0; i < ARRAY_SIZE(step.operands); i++)
        step.operands[i] = i < expr_operand_count(step.op) ? placed[step.operands[i]] : 0;
    *result = step.op == EXPR_COPY ? step.operands[0] : emit(compiler->metric, step);
    return 0;
}

static int compile_text(struct compiler *compiler, struct source_text source, uint32_t *result)
{
    AUTO(expr_free) expr steps = {0};
    TRY(metric_definition_parse(source.definition, source.text, &steps, compiler->err));
    if (source.definition->origin != ORIGIN_COMMAND_LINE)
        substitute_latencies(compiler->set, &steps);
    /* A question without an answer is a fault only if the result turns out to need it. */
    VEC_EACH (step, &steps)
        if (is_question(step) &&
            facts_answer(compiler->set, step, compiler->metric->pmu, &step->number,
                         &(struct error){0}) >= 0 &&
            !isnan(step->number))
            step->op = EXPR_NUMBER;
    AUTO_FREE bool *is_needed = xcalloc(steps.length, sizeof(*is_needed));
    AUTO_FREE uint32_t *placed = xcalloc(steps.length, sizeof(*placed));
    expr_fold(&steps, is_needed);
    for (size_t i = 0; i < steps.length; i++)
        if (is_needed[i])
            TRY(compile_step(compiler, source, steps.items[i], placed, &placed[i]));
    *result = placed[steps.length - 1];
    return 0;
}

static int compile_part(struct compiler *compiler, const struct metric_definition *definition,
                        uint32_t *result)
{
    struct metric *metric = compiler->metric;
    for (size_t part = 0; part < compiler->results.length; part++) {
        *result = compiler->results.items[part];
        if (metric->parts.items[part] == definition)
            return 0;
    }
    *VEC_PUSH(&compiler->path) = definition;
    TRY(compile_text(compiler, (struct source_text){definition, definition->expression}, result));
    compiler->path.length--;
    *VEC_PUSH(&metric->parts) = definition;
    *VEC_PUSH(&compiler->results) = *result;
    return 0;
}

static void compiler_free(struct compiler *compiler)
{
    VEC_FREE(&compiler->results);
    VEC_FREE(&compiler->path);
}

int metric_compile(struct metric_set *set, struct metric *metric, bool with_threshold,
                   struct error *err)
{
    AUTO(compiler_free) struct compiler compiler = {.set = set, .metric = metric, .err = err};
    const struct metric_definition *definition = metric->definition;
    TRY(compile_part(&compiler, definition, &metric->value_step));
    metric->value_inputs = metric->inputs.length;
    metric->threshold_step = NO_INDEX;
    if (with_threshold && definition->threshold)
        TRY(compile_text(&compiler, (struct source_text){definition, definition->threshold},
                         &metric->threshold_step));
    metric->scale = 1;
    if (definition->scale_unit)
        metric->unit = scale_unit_split(definition->scale_unit, &metric->scale);
    metric->scratch = xcalloc(metric->inputs.length + metric->program.length, sizeof(double));
    return 0;
}

void metric_free(struct metric *metric)
{
    VEC_EACH (input, &metric->inputs)
        free(input->event);
    VEC_FREE(&metric->inputs);
    VEC_FREE(&metric->parts);
    expr_free(&metric->program);
    free(metric->scratch);
    free(metric);
}
