#include "sources/simulation/annotation.h"

struct annotation *annotation_new(const char *function)
{
    struct annotation *annotation = xcalloc(1, sizeof(*annotation));
    annotation->wanted.typed = function;
    return annotation;
}

void annotation_free(struct annotation *annotation)
{
    if (!annotation)
        return;
    VEC_EACH (function, &annotation->functions) {
        free(function->name);
        free(function->object);
        key_index_free(&function->addresses);
        VEC_FREE(&function->instructions);
    }
    VEC_FREE(&annotation->functions);
    free(annotation);
}

void annotation_begin_run(struct annotation *annotation)
{
    VEC_EACH (function, &annotation->functions)
        VEC_EACH (instruction, &function->instructions)
            instruction->in_run = (struct costs){0};
}

static bool is_in_parentheses(const char *symbol, const char *at)
{
    int depth = 0;
    for (; symbol < at; symbol++)
        depth += (*symbol == '(') - (*symbol == ')');
    return depth > 0;
}

/* A name stands for the longer ones that end in it, "ns::f"; for its overloads and instances,
 * "int f<int>(int)"; for the pieces that a compiler makes of it, "f.cold"; and for its versions,
 * "f@@V2". */
static bool is_named(const char *symbol, const char *wanted)
{
    const size_t length = strlen(wanted), parameters = strcspn(symbol, "(");
    for (const char *at = symbol; (at = strstr(at, wanted)); at++) {
        const bool follows_type = at > symbol && at[-1] == ' ' && at < symbol + parameters;
        const bool starts_name = at == symbol || (at[-1] == ':' && !is_in_parentheses(symbol, at));
        if ((starts_name && strchr("(<.@[", at[length])) ||
            (follows_type && at[length] && strchr("(<", at[length])))
            return true;
    }
    return false;
}

/* A row of --per-function, "f [libc.so.6]", is a name too. */
static bool is_wanted(const char *wanted, const struct profile_function *function)
{
    AUTO_FREE char *object = xasprintf(" [%s]", basename(function->object));
    AUTO_FREE char *name = xstrdup(wanted);
    if (text_ends_with(name, object))
        name[strlen(name) - strlen(object)] = '\0';
    return *name && is_named(function->name, name);
}

bool annotation_enter(struct annotation *annotation, const struct profile_function *function)
{
    if (!function->name || !function->object)
        return false;
    if (!is_wanted(annotation->wanted.typed, function)) {
        if (!annotation->functions.length) {
            AUTO_FREE char *bare = xstrndup(function->name, strcspn(function->name, "(@"));
            suggestion_offer(&annotation->wanted, bare);
        }
        return false;
    }
    annotation->current = 0;
    VEC_EACH (known, &annotation->functions) {
        if (text_equal(known->name, function->name) && text_equal(known->object, function->object))
            return true;
        annotation->current++;
    }
    *VEC_PUSH(&annotation->functions) = (struct annotated_function){
        .name = xstrdup(function->name), .object = xstrdup(function->object)};
    return true;
}

void annotation_add(struct annotation *annotation, uint64_t address, const struct costs *costs)
{
    struct annotated_function *function = &annotation->functions.items[annotation->current];
    const uint32_t number = key_index_add(&function->addresses, &address, sizeof(address));
    if (number == function->instructions.length)
        VEC_PUSH(&function->instructions)->address = address;
    costs_add(&function->instructions.items[number].in_run, costs);
}

void annotation_keep_run(struct annotation *annotation)
{
    annotation->runs++;
    VEC_EACH (function, &annotation->functions)
        VEC_EACH (instruction, &function->instructions)
            costs_add(&instruction->costs, &instruction->in_run);
}

const struct costs *annotation_find(const struct annotated_function *function, uint64_t address)
{
    const uint32_t number = key_index_find(&function->addresses, &address, sizeof(address));
    return number == NO_INDEX ? NULL : &function->instructions.items[number].costs;
}
