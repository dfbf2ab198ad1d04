/* saved.c - a run's metrics as the JSON text that a recording keeps:
 *
 *     {"cpuid": ..., "facts": {QUESTION: ANSWER}, "tables": [{"name", "pmu"}],
 *      "definitions": [in perf's schema, with "Origin" and "Converted"],
 *      "own_counters": [START, END],
 *      "shown": [{"definition": INDEX, "first_counter", "pmu", "modifiers", "deeper",
 *                 "node": {"level", "parent", "is_cut", "is_alone"}}]}
 *
 * Unknown keys are ignored, so that the text can grow. */
#include <jansson.h>
#include <math.h>
#include <strings.h>

#include "metrics/set.h"
#include "util/text.h"

#define FIELD(key, member)                                                                         \
    {                                                                                              \
        key, offsetof(struct metric_definition, member)                                            \
    }

static const struct field {
    char key[20];
    uint8_t offset;
} fields[] = {
    FIELD("MetricName", name),
    FIELD("MetricExpr", expression),
    FIELD("MetricThreshold", threshold),
    FIELD("MetricGroup", groups),
    FIELD("ScaleUnit", scale_unit),
    FIELD("Unit", pmu),
    FIELD("BriefDescription", description),
    FIELD("ShareOf", share_of),
    FIELD("Advice", advice),
    FIELD("NextStep", next_step),
};

static const char origins[][16] = {[ORIGIN_COMMAND_LINE] = "command line",
                                   [ORIGIN_FILE] = "file",
                                   [ORIGIN_VENDOR] = "vendor",
                                   [ORIGIN_BUILTIN] = "built-in"};

/* JSON holds UTF-8 only. */
static void put_text(json_t *object, const char *key, const char *text)
{
    json_t *string = json_string(text);
    AUTO_FREE char *printable = text && !string ? text_printable(text) : NULL;
    if (text)
        json_object_set_new(object, key, string ? string : json_string(printable));
}

static json_t *append_object(json_t *array)
{
    json_t *object = json_object();
    if (json_array_append_new(array, object) < 0)
        out_of_memory();
    return object;
}

static bool is_used(const struct metric_set *set, const struct metric_definition *definition)
{
    VEC_EACH (metric, &set->metrics)
        VEC_EACH (part, &(*metric)->parts)
            if (*part == definition)
                return true;
    return false;
}

static void save_definition(json_t *object, const struct metric_definition *definition)
{
    for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
        put_text(object, field->key,
                 *(const char *const *)((const char *)definition + field->offset));
    put_text(object, "Origin", origins[definition->origin]);
    if (definition->dialect == EXPR_CONVERTED)
        json_object_set_new(object, "Converted", json_true());
}

static json_t *save_node(const struct tree_node *node)
{
    json_t *object = json_pack("{sI sb sb}", "level", (json_int_t)node->level, "is_cut",
                               node->is_cut, "is_alone", node->is_alone);
    put_text(object, "parent", node->parent);
    return object;
}

static void save_metrics(const struct metric_set *set, json_t *definitions, json_t *shown)
{
    VEC_EACH (metric, &set->metrics) {
        json_t *object = append_object(shown);
        json_object_set_new(object, "first_counter", json_integer((*metric)->first_counter));
        put_text(object, "pmu", (*metric)->pmu);
        put_text(object, "modifiers", (*metric)->modifiers);
        put_text(object, "deeper", (*metric)->deeper);
        if ((*metric)->node.level)
            json_object_set_new(object, "node", save_node(&(*metric)->node));
    }
    VEC_EACH (definition, &set->library.definitions) {
        if (!is_used(set, *definition))
            continue;
        for (size_t i = 0; i < set->metrics.length; i++)
            if (set->metrics.items[i]->definition == *definition)
                json_object_set_new(json_array_get(shown, i), "definition",
                                    json_integer((json_int_t)json_array_size(definitions)));
        save_definition(append_object(definitions), *definition);
    }
}

char *metrics_save(struct perf_stat_config *config)
{
    struct metric_set *set = set_of(config);
    json_t *facts = json_object(), *tables = json_array();
    json_t *definitions = json_array(), *shown = json_array();
    facts_learn_literals(set);
    builtin_choose_tables(set);
    VEC_EACH (fact, &set->facts)
        json_object_set_new(facts, fact->question,
                            isfinite(fact->answer) ? json_real(fact->answer) : json_null());
    VEC_EACH (choice, &set->tables) {
        json_t *object = append_object(tables);
        put_text(object, "name", choice->name);
        put_text(object, "pmu", choice->pmu);
    }
    save_metrics(set, definitions, shown);
    json_auto_t *root = json_pack("{so so so so s[II]}", "facts", facts, "tables", tables,
                                  "definitions", definitions, "shown", shown, "own_counters",
                                  (json_int_t)set->own_start, (json_int_t)set->own_end);
    put_text(root, "cpuid", facts_cpuid(set));
    char *text = json_dumps(root, JSON_COMPACT);
    if (!text)
        out_of_memory();
    return text;
}

static const char *get_text(struct metric_set *set, const json_t *object, const char *key)
{
    return metric_library_keep(&set->library, json_string_value(json_object_get(object, key)));
}

static uint32_t get_index(const json_t *value)
{
    return (uint32_t)json_integer_value(value);
}

static int refuse(const char *cause, struct error *err)
{
    return error_set(err, EINVAL, "the recording's metrics are damaged: %s", cause);
}

static void load_machine(struct metric_set *set, json_t *root)
{
    const json_t *tables = json_object_get(root, "tables");
    const char *question = NULL;
    json_t *value = NULL;
    set->cpuid = xstrdup_or_null(json_string_value(json_object_get(root, "cpuid")));
    json_object_foreach(json_object_get(root, "facts"), question, value)
    {
        const double answer = json_is_number(value) ? json_number_value(value) : NAN;
        *VEC_PUSH(&set->facts) = (struct fact){xstrdup(question), answer};
    }
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        const struct table_choice choice = {get_text(set, table, "name"),
                                            get_text(set, table, "pmu")};
        if (choice.name)
            *VEC_PUSH(&set->tables) = choice;
    }
    set->own_start = get_index(json_array_get(json_object_get(root, "own_counters"), 0));
    set->own_end = get_index(json_array_get(json_object_get(root, "own_counters"), 1));
}

static int load_definition(struct metric_set *set, const json_t *object, struct error *err)
{
    struct metric_definition definition = {.origin = ORIGIN_FILE, .is_recorded = true};
    for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
        *(const char **)((char *)&definition + field->offset) = get_text(set, object, field->key);
    for (size_t origin = 0; origin < ARRAY_SIZE(origins); origin++)
        if (text_equal(json_string_value(json_object_get(object, "Origin")), origins[origin]))
            definition.origin = (enum metric_origin)origin;
    definition.dialect = definition.origin == ORIGIN_COMMAND_LINE ? EXPR_COMMAND_LINE : EXPR_PERF;
    if (json_is_true(json_object_get(object, "Converted")))
        definition.dialect = EXPR_CONVERTED;
    if (!definition.name || !definition.expression)
        return refuse("a definition has no name or no expression", err);
    metric_library_add(&set->library, definition);
    return 0;
}

static struct tree_node load_node(struct metric_set *set, const json_t *shown)
{
    const json_t *object = json_object_get(shown, "node");
    const uint32_t level = get_index(json_object_get(object, "level"));
    if (!level || level > TREE_DEPTH_LIMIT)
        return (struct tree_node){0};
    return (struct tree_node){
        .level = level,
        .parent = get_text(set, object, "parent"),
        .is_cut = json_is_true(json_object_get(object, "is_cut")),
        .is_alone = json_is_true(json_object_get(object, "is_alone")),
    };
}

/* `first` is the index of the first recorded definition. One that is defined anew gives way. */
static int show(struct metric_set *set, const json_t *object, size_t first,
                const struct metric_request *request, struct error *err)
{
    const size_t index = first + get_index(json_object_get(object, "definition"));
    if (index >= set->library.definitions.length)
        return refuse("a metric has no definition", err);
    const struct metric wanted = {
        .definition = set->library.definitions.items[index],
        .pmu = get_text(set, object, "pmu"),
        .modifiers = get_text(set, object, "modifiers"),
        .deeper = get_text(set, object, "deeper"),
        .first_counter = get_index(json_object_get(object, "first_counter")),
        .node = load_node(set, object),
    };
    for (size_t i = 0; i < first; i++)
        if (strcasecmp(set->library.definitions.items[i]->name, wanted.definition->name) == 0)
            return 0;
    return select_add(set, &wanted, request, err);
}

int saved_load(struct metric_set *set, const char *text, const struct metric_request *request,
               struct error *err)
{
    json_error_t fault;
    json_auto_t *root = json_loads(text, 0, &fault);
    if (!json_is_object(root))
        return refuse(root ? "they are no JSON object" : fault.text, err);
    const json_t *definitions = json_object_get(root, "definitions");
    const json_t *shown = json_object_get(root, "shown");
    const size_t first = set->library.definitions.length;
    load_machine(set, root);
    for (size_t i = 0; i < json_array_size(definitions); i++)
        TRY(load_definition(set, json_array_get(definitions, i), err));
    for (size_t i = 0; i < json_array_size(shown); i++) {
        const uint32_t level = load_node(set, json_array_get(shown, i)).level;
        set->recorded_depth = level > set->recorded_depth ? level : set->recorded_depth;
    }
    for (size_t i = 0; i < json_array_size(shown) && !select_names_any(request); i++)
        TRY(show(set, json_array_get(shown, i), first, request, err));
    return 0;
}
