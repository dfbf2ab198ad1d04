#include "stat/events/events.h"

#include <inttypes.h>

#include "stat/source.h"
#include "util/text.h"

struct parser {
    struct perf_stat_config *config;
    const char *at; /* after a failure, the fault */
    bool split_instances, only_libpfm;
    struct error *err;
};

static void skip_spaces(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\n");
}

/* Take `length` bytes, without the spaces that end them. The caller frees the result. */
static char *peek(const struct parser *parser, size_t length)
{
    char *text = xstrndup(parser->at, length);
    text_trim(text);
    return text;
}

/* To the next comma or brace, but for those in the brackets of a name such as f(int, int). */
static size_t name_length(const char *text)
{
    size_t depth = 0, length = 0;
    for (; text[length] && (depth || !strchr(",{}", text[length])); length++) {
        depth += text[length] == '(' || text[length] == '<';
        depth -= depth && (text[length] == ')' || text[length] == '>');
    }
    return depth ? strcspn(text, ",{}") : length;
}

/* Returns 1 if a source other than perf_event took the name. */
static int offer_to_sources(struct parser *parser)
{
    const size_t length = name_length(parser->at);
    AUTO_FREE char *name = peek(parser, length);
    VEC_EACH (offer, &parser->config->sources) {
        const int claimed =
            offer->ops->claim ? offer->ops->claim(parser->config, name, parser->err) : 0;
        if (claimed > 0)
            parser->at += length;
        if (claimed)
            return claimed;
    }
    return 0;
}

static void advise(struct parser *parser, const char *text, int result)
{
    const char *syscall = strstr(text, "syscalls:sys_enter_");
    if (result == -ENOENT)
        events_suggest(parser->config, text, parser->err);
    else if (syscall && (result == -EACCES || result == -ENODEV))
        error_format_hint(parser->err, "or count syscall.%s, which needs neither it nor privilege",
                          strchr(syscall, ':') + strlen(":sys_enter_"));
}

/* Its tables differ from the vendors' here and there, so the user gets to see what it chose. */
static void note_libpfm(struct parser *parser, const char *text, const struct event_encoding *found)
{
    if (found->from_libpfm && !parser->only_libpfm && !parser->config->catalog.is_probing)
        note_add(&parser->config->notes, NOTE_INFO, 0,
                 "libpfm4 encoded %s as type %u, config %#" PRIx64, text, found->type,
                 found->config[0]);
}

static int parse_modifiers(struct parser *parser, const char *letters, struct modifiers *modifiers)
{
    size_t fault = 0;
    const int result = modifiers_parse(letters, modifiers, &fault, parser->err);
    if (result < 0)
        parser->at += fault;
    return result;
}

static int parse_event(struct parser *parser, bool in_group)
{
    skip_spaces(parser);
    const int claimed = parser->only_libpfm ? 0 : offer_to_sources(parser);
    if (claimed)
        return claimed < 0 ? claimed : 0;

    const char *end = parser->at + event_text_length(parser->at);
    AUTO_FREE char *text = peek(parser, (size_t)(end - parser->at));
    AUTO(encoding_list_free) encoding_list encodings = {0};
    size_t offset = 0;
    const int result = (parser->only_libpfm ? event_resolve_in_libpfm : event_resolve)(
        &parser->config->catalog, text, &encodings, &offset, parser->err);
    parser->at += offset;
    if (result < 0 && offset == 0)
        advise(parser, text, result);
    TRY(result);

    struct modifiers modifiers;
    TRY(parse_modifiers(parser, text + offset, &modifiers));
    if (modifiers.flags & MODIFIER_WEAK && !in_group)
        return error_set(parser->err, EINVAL, "the modifier 'W' is for groups");
    note_libpfm(parser, text, &encodings.items[0]);
    expand_event(parser->config, text, &encodings, modifiers, parser->split_instances);
    parser->at = end;
    return 0;
}

static int parse_group_modifiers(struct parser *parser, struct modifiers *modifiers)
{
    *modifiers = (struct modifiers){0};
    skip_spaces(parser);
    if (*parser->at != ':')
        return 0;
    const size_t length = strcspn(++parser->at, ",");
    AUTO_FREE char *letters = peek(parser, length);
    TRY(parse_modifiers(parser, letters, modifiers));
    parser->at += length;
    return 0;
}

static int parse_group(struct parser *parser)
{
    counter_list *counters = &parser->config->counters;
    const size_t first = counters->length;
    const char *opening = parser->at;
    do {
        parser->at++;
        if (parser->at[strcspn(parser->at, ",{}/")] == '{')
            return error_set(parser->err, EINVAL, "a group cannot hold another");
        TRY(parse_event(parser, true));
    } while (*parser->at == ',');
    if (*parser->at != '}') {
        parser->at = opening;
        return error_set(parser->err, EINVAL, "no '}' closes this group");
    }
    parser->at++;
    struct modifiers modifiers;
    TRY(parse_group_modifiers(parser, &modifiers));
    const uint32_t group = counter_new_group(counters);
    for (size_t i = first; i < counters->length; i++) {
        counters->items[i].group = group;
        modifiers_merge(&counters->items[i].modifiers, modifiers);
    }
    return 0;
}

static int parse_list(struct parser *parser)
{
    for (;; parser->at++) {
        /* A group may have a name before its brace, which nothing shows. */
        const char *brace = parser->at + strcspn(parser->at, ",{}/:");
        if (*brace == '{')
            parser->at = brace;
        TRY(*brace == '{' ? parse_group(parser) : parse_event(parser, false));
        if (!*parser->at)
            return 0;
        if (*parser->at != ',')
            return error_set(parser->err, EINVAL, "unexpected '%c' in the list of events",
                             *parser->at);
    }
}

static int add_list(struct perf_stat_config *config, const char *lines, bool only_libpfm,
                    struct error *err)
{
    AUTO_FREE char *list = text_list_from_lines(lines);
    struct parser parser = {
        .config = config,
        .at = list,
        .split_instances = config->options.aggregation == AGGR_CPU,
        .only_libpfm = only_libpfm,
        .err = err,
    };
    const int result = parse_list(&parser);
    const bool is_in_text = result == -EINVAL || result == -ENOENT || result == -ERANGE;
    return is_in_text ? error_point_at(err, list, (size_t)(parser.at - list)) : result;
}

int events_add(struct perf_stat_config *config, const char *list, struct error *err)
{
    return add_list(config, list, false, err);
}

int events_add_from_libpfm(struct perf_stat_config *config, const char *list, struct error *err)
{
    return add_list(config, list, true, err);
}

int events_add_one(struct perf_stat_config *config, const char *event, struct error *err)
{
    struct parser parser = {.config = config, .at = event, .err = err};
    TRY(parse_event(&parser, false));
    return *parser.at ? error_set(err, EINVAL, "'%s' is more than one event", event) : 0;
}
