#include "stat/events/events.h"

#include <ctype.h>

#include "pmu-events/traceevent.h"
#include "util/buffer.h"
#include "util/text.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What the kernel offers a filter on any tracepoint, beside the fields of its format. */
static const char generic_fields[][16] = {"CPU",  "cpu",         "common_cpu", "COMM",
                                          "comm", "common_comm", "stacktrace", "STACKTRACE"};

static bool takes_filter(const struct counter *counter)
{
    const struct event_encoding *encoding = &counter->encoding;
    return encoding->type == PERF_TYPE_TRACEPOINT ||
           (encoding->type >= PERF_TYPE_MAX && !encoding_is_core_event(encoding));
}

static bool has_field(const struct tep_format_field *fields, const char *name)
{
    for (; fields; fields = fields->next)
        if (text_equal(fields->name, name))
            return true;
    return false;
}

static int check_field(const struct tep_event *event, const char *name, struct error *err)
{
    AUTO_BUFFER struct buffer names = {0};
    for (size_t i = 0; i < ARRAY_SIZE(generic_fields); i++)
        if (text_equal(name, generic_fields[i]))
            return 0;
    if (has_field(event->format.fields, name) || has_field(event->format.common_fields, name))
        return 0;
    for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
        buffer_printf(&names, " %s", field->name);
    error_format(err, EINVAL, false, "%s:%s has no field '%s' to filter on", event->system,
                 event->name, name);
    return error_hint(err, "it has:%s common_pid", buffer_text(&names));
}

/* The start of the next comparison, or the end. */
static const char *skip_comparison(const char *at)
{
    char quote = '\0';
    for (; *at; at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (!quote && (text_starts_with(at, "&&") || text_starts_with(at, "||")))
            return at + 2;
    }
    return at;
}

/* The kernel judges the syntax. It says only EINVAL, though, so the usual fault is found here. */
static int check_fields(const struct tep_event *event, const char *filter, struct error *err)
{
    for (const char *at = filter; *at; at = skip_comparison(at)) {
        at += strspn(at, " \t\n(!");
        AUTO_FREE char *name = xstrndup(at, strspn(at, WORD_LETTERS));
        if (*name && !isdigit((unsigned char)*name))
            TRY(check_field(event, name, err));
    }
    return 0;
}

/* Without the library or the format, or under another name, the kernel's check must do. */
static int check_filter(struct traceevent *library, const struct counter *counter,
                        const char *filter, struct error *err)
{
    AUTO(tracepoint_list_free) tracepoint_list matches = {0};
    const char *colon = strchr(counter->name, ':');
    struct tep_event *event = NULL;
    struct error ignored;
    if (counter->encoding.type != PERF_TYPE_TRACEPOINT || !colon)
        return 0;
    AUTO_FREE char *name =
        xstrndup(counter->name, (size_t)(colon - counter->name) + 1 + strcspn(colon + 1, ":/"));
    if ((!library->handle && traceevent_open(library, &ignored) < 0) ||
        tracepoints_match(name, &matches, &ignored) < 0 ||
        traceevent_parse(library, &matches.items[0], &event, &ignored) < 0)
        return 0;
    return check_fields(event, filter, err);
}

int events_add_filter(struct perf_stat_config *config, size_t first, const char *filter,
                      struct error *err)
{
    AUTO(traceevent_close) struct traceevent library = {0};
    if (first >= config->counters.length)
        return error_set(err, EINVAL, "--filter must follow the -e that it is for");
    for (size_t i = first; i < config->counters.length; i++) {
        struct counter *counter = &config->counters.items[i];
        if (!takes_filter(counter))
            return error_set(err, EINVAL, "--filter is for tracepoints, and '%s' is none",
                             counter->name);
        TRY(check_filter(&library, counter, filter, err));
        AUTO_FREE char *earlier = counter->filter;
        counter->filter = earlier ? xasprintf("(%s) && (%s)", earlier, filter) : xstrdup(filter);
    }
    return 0;
}
