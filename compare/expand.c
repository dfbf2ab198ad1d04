/* expand.c - from the commands, recordings and parameters as typed to the sides. */
#include "compare/compare.h"

#include "util/buffer.h"
#include "util/text.h"

static size_t count_commands(const struct compare_settings *settings)
{
    size_t commands = 0;
    VEC_EACH (operand, &settings->operands)
        commands += !operand->is_recording;
    return commands;
}

/* All the texts in which a parameter is replaced. */
static void list_patterns(const struct compare_settings *settings, string_list *patterns)
{
    VEC_EACH (operand, &settings->operands)
        if (!operand->is_recording)
            string_list_add(patterns, operand->text);
    VEC_EACH (name, &settings->names)
        string_list_add(patterns, *name);
    for (enum hook hook = 0; hook < HOOKS; hook++)
        VEC_EACH (text, &settings->hooks[hook])
            string_list_add(patterns, *text);
    string_list_add(patterns, settings->input ? settings->input : "");
    string_list_add(patterns, settings->output ? settings->output : "");
}

static void offer_braced_words(struct suggestion *near, const char *text)
{
    for (const char *brace = text; (brace = strchr(brace, '{')); brace++) {
        AUTO_FREE char *word = xstrndup(brace + 1, strcspn(brace + 1, "{}"));
        suggestion_offer(near, word);
    }
}

static int check_used(const struct parameter *parameter, const string_list *patterns,
                      struct error *err)
{
    struct suggestion near = {.typed = parameter->name};
    VEC_EACH (pattern, patterns) {
        if (parameter_is_in(parameter, *pattern))
            return 0;
        offer_braced_words(&near, *pattern);
    }
    error_format(err, EINVAL, false,
                 "nothing uses the parameter '%s': no command, hook or name holds {%s}",
                 parameter->name, parameter->name);
    return *near.best ? error_hint(err, "is {%s} meant for it?", near.best) : error_result(err);
}

static int check_counts(const struct compare_settings *settings, size_t points, struct error *err)
{
    const size_t commands = count_commands(settings), running = commands * points;
    const size_t sides = settings->operands.length - commands + running;
    const size_t names = settings->names.length;
    if (sides > MOST_SIDES)
        return error_set(err, E2BIG, "compare takes at most %d sides, not %zu", MOST_SIDES, sides);
    if (sides < 2 && settings->gates.length)
        return error_set(err, EINVAL, "--fail-if needs a baseline and at least one other side");
    if (names > settings->operands.length && names != sides)
        return error_set(err, EINVAL, "--name is given %zu times, for %zu sides", names, sides);
    for (enum hook hook = 0; hook < HOOKS; hook++) {
        const size_t given = settings->hooks[hook].length;
        if (given <= 1 || given == commands || given == running)
            continue;
        error_format(err, EINVAL, false, "%s is given %zu times, for %zu command%s",
                     hook_option_names[hook], given, running, running == 1 ? "" : "s");
        return error_hint(err, "give it once for all, or once for each in their order");
    }
    return 0;
}

/* Without a name of its own a side goes by its command, and the values that this does not show. */
static char *name_point(const parameter_list *parameters, uint32_t point, const char *pattern)
{
    AUTO_FREE char *filled = parameters_fill_in(parameters, point, pattern);
    AUTO_BUFFER struct buffer unshown = {0};
    VEC_EACH (parameter, parameters)
        if (!parameter_is_in(parameter, pattern))
            buffer_printf(&unshown, "%s%s = %s", unshown.length ? ", " : "", parameter->name,
                          parameter_value(parameter, point));
    return unshown.length ? xasprintf("%s (%s)", filled, buffer_text(&unshown)) : xstrdup(filled);
}

static void add_side(struct comparison *comparison, const struct compare_settings *settings,
                     size_t index, uint32_t point)
{
    const struct compare_operand *operand = &settings->operands.items[index];
    const parameter_list *parameters = &comparison->parameters;
    const string_list *names = &settings->names;
    const bool names_each_side = names->length > settings->operands.length;
    const size_t number = names_each_side ? comparison->sides.length : index;
    const char *name = number < names->length ? names->items[number] : NULL;
    struct side *side = VEC_PUSH(&comparison->sides);
    side->pattern = name && !names_each_side ? name : operand->text;
    side->point = operand->is_recording ? NO_INDEX : point;
    if (operand->is_recording) {
        side->name = xstrdup(name ? name : operand->text);
        side->recording = xstrdup(operand->text);
        return;
    }
    side->name = name ? parameters_fill_in(parameters, point, name)
                      : name_point(parameters, point, operand->text);
    side->command = parameters_fill_in(parameters, point, operand->text);
}

int expand_sides(struct comparison *comparison, const struct compare_settings *settings,
                 struct error *err)
{
    AUTO(string_list_free) string_list patterns = {0};
    TRY(parameters_parse(&comparison->parameters, settings, err));
    list_patterns(settings, &patterns);
    if (comparison->parameters.length && !count_commands(settings))
        return error_set(err, EINVAL, "-P and -L need a command");
    VEC_EACH (parameter, &comparison->parameters)
        TRY(check_used(parameter, &patterns, err));
    const uint32_t points = parameters_count_points(&comparison->parameters);
    TRY(check_counts(settings, points, err));
    for (uint32_t point = 0; point < points; point++)
        for (size_t i = 0; i < settings->operands.length; i++)
            if (!point || !settings->operands.items[i].is_recording)
                add_side(comparison, settings, i, point);
    return 0;
}
