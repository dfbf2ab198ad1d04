#include "metrics/event_name.h"

#include <ctype.h>
#include <inttypes.h>

#include "pmu-events/generic.h"
#include "util/text.h"

/* Where the modifiers start, with their colon; or the end. A tracepoint's colon starts none. */
static const char *find_modifiers(const char *text, uint16_t *flags)
{
    const char *slash = strrchr(text, '/'), *colon = strrchr(slash ? slash : text, ':');
    const char *start = colon ? colon : (slash ? slash + 1 : NULL);
    struct modifiers modifiers = {0};
    struct error ignored;
    size_t fault = 0;
    const bool found =
        start && modifiers_parse(start + (*start == ':'), &modifiers, &fault, &ignored) == 0;
    *flags = found ? modifiers.flags : 0;
    return found ? start : text + strlen(text);
}

static char *spell_event(const char *text, size_t length)
{
    AUTO_FREE char *event = xstrndup(text, length);
    uint32_t type = 0;
    uint64_t config = 0;
    if (generic_event_find(event, &type, &config))
        return xasprintf("%u/%" PRIx64, type, config);
    /* The names of functions, probes and regions differ by case. */
    const bool keeps_case = text_starts_with(event, "call:") || text_starts_with(event, "sdt:") ||
                            text_starts_with(event, "region.");
    for (char *letter = event; *letter && !keeps_case; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return xstrdup(text_equal(event, "topdown.slots") ? "slots" : event);
}

struct event_name event_name_parse(const char *text)
{
    struct event_name name = {0};
    const char *end = find_modifiers(text, &name.exclusions), *slash = strchr(text, '/');
    name.exclusions &= MODIFIER_EXCLUSIONS;
    if (slash && slash < end - 1 && end[-1] == '/') {
        name.pmu = xstrndup(text, (size_t)(slash - text));
        text = slash + 1;
        end--;
    }
    name.event = spell_event(text, (size_t)(end - text));
    return name;
}

void event_name_free(struct event_name *name)
{
    free(name->pmu);
    free(name->event);
}

char *event_name_on_pmu(const char *text, const char *pmu)
{
    uint16_t flags = 0;
    const char *end = find_modifiers(text, &flags);
    return xasprintf("%s/%.*s/%s", pmu, (int)(end - text), text, end + (*end == ':'));
}

char *event_name_with_modifiers(const char *text, const char *modifiers)
{
    uint16_t flags = 0;
    const bool needs_colon = modifiers && !*find_modifiers(text, &flags) && !strchr(text, '/');
    return xasprintf("%s%s%s", text, needs_colon ? ":" : "", modifiers ? modifiers : "");
}
