#include "stat/events/parse.h"

#include "stat/sources/perf_source.h"
#include "util/text.h"

struct parser {
    struct perf_stat_config *config;
    const char *at; /* after a failure, the fault */
    bool split_instances;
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

/* Returns 1 if a source other than perf_event took the name. */
static int offer_to_sources(struct parser *parser)
{
    const size_t length = strcspn(parser->at, ",{}");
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

/* The catalog knows nothing of the other sources' names, one of which may be what was meant. */
static void suggest_from_sources(struct parser *parser, const char *typed)
{
    AUTO(string_list_free) string_list names = {0};
    struct suggestion suggestion = {.typed = typed};
    VEC_EACH (offer, &parser->config->sources)
        if (offer->ops->list_names)
            offer->ops->list_names(&names);
    VEC_EACH (name, &names)
        suggestion_offer(&suggestion, *name);
    if (*suggestion.best && !parser->err->hint[0])
        error_format_hint(parser->err, "did you mean '%s'?", suggestion.best);
}

static void add_counters(struct parser *parser, const char *typed, const encoding_list *encodings,
                         struct modifiers modifiers)
{
    counter_list *counters = &parser->config->counters;
    const bool split = parser->split_instances && encodings->length > 1 &&
                       encodings->items[1].joins_previous && encodings->items[0].pmu->is_uncore;
    VEC_EACH (encoding, encodings) {
        const char *name = encoding->name ? encoding->name : typed;
        struct event_encoding nameless = *encoding;
        nameless.name = NULL;
        if (encoding->joins_previous && !split) {
            *VEC_PUSH(&counters->items[counters->length - 1].instances) = nameless;
            continue;
        }
        AUTO_FREE char *with_pmu = split ? xasprintf("%s [%s]", name, encoding->pmu->name) : NULL;
        struct counter *counter = counter_add(counters, split ? with_pmu : name, &perf_source);
        counter->encoding = nameless;
        counter->modifiers = modifiers;
    }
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
    const int claimed = offer_to_sources(parser);
    if (claimed)
        return claimed < 0 ? claimed : 0;

    const char *end = parser->at + event_text_length(parser->at);
    AUTO_FREE char *text = peek(parser, (size_t)(end - parser->at));
    AUTO(encoding_list_free) encoding_list encodings = {0};
    size_t offset = 0;
    const int result =
        event_resolve(&parser->config->catalog, text, &encodings, &offset, parser->err);
    parser->at += offset;
    if (result == -ENOENT && offset == 0)
        suggest_from_sources(parser, text);
    TRY(result);

    struct modifiers modifiers;
    TRY(parse_modifiers(parser, text + offset, &modifiers));
    if (modifiers.flags & MODIFIER_WEAK && !in_group)
        return error_set(parser->err, EINVAL, "the modifier 'W' is for groups");
    add_counters(parser, text, &encodings, modifiers);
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

int events_add(struct perf_stat_config *config, const char *list, struct error *err)
{
    struct parser parser = {
        .config = config,
        .at = list,
        .split_instances = config->options.aggregation == AGGR_CPU,
        .err = err,
    };
    return parse_list(&parser) < 0 ? error_point_at(err, list, (size_t)(parser.at - list)) : 0;
}

int events_add_one(struct perf_stat_config *config, const char *event, struct error *err)
{
    struct parser parser = {.config = config, .at = event, .err = err};
    TRY(parse_event(&parser, false));
    return *parser.at ? error_set(err, EINVAL, "'%s' is more than one event", event) : 0;
}

static bool takes_filter(const struct counter *counter)
{
    const struct event_encoding *encoding = &counter->encoding;
    return encoding->type == PERF_TYPE_TRACEPOINT ||
           (encoding->type >= PERF_TYPE_MAX && !encoding_is_core_event(encoding));
}

int events_add_filter(struct perf_stat_config *config, size_t first, const char *filter,
                      struct error *err)
{
    if (first >= config->counters.length)
        return error_set(err, EINVAL, "--filter must follow the -e that it is for");
    for (size_t i = first; i < config->counters.length; i++) {
        struct counter *counter = &config->counters.items[i];
        if (!takes_filter(counter))
            return error_set(err, EINVAL, "--filter is for tracepoints, and '%s' is none",
                             counter->name);
        AUTO_FREE char *earlier = counter->filter;
        counter->filter = earlier ? xasprintf("(%s) && (%s)", earlier, filter) : xstrdup(filter);
    }
    return 0;
}
