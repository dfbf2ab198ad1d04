#include "sources/calls/name.h"

#include "util/distribution.h"
#include "util/text.h"

/* The last colon before `end` that is no part of a "::" or an "[abi:tag]"; or NULL. */
static const char *last_separator(const char *start, const char *end)
{
    while (end-- > start)
        if (*end == ':' && end[1] != ':' && end[-1] != ':' &&
            !(end - start >= 4 && text_starts_with(end - 4, "[abi")))
            return end;
    return NULL;
}

int subject_parse(const char *counter, struct subject *subject, struct error *err)
{
    const bool is_static = text_starts_with(counter, STATIC_PROBE_PREFIX);
    const char *start = strchr(counter, ':') + 1;
    const char *last = last_separator(start, start + strlen(start));
    const char *after_path = is_static && last ? last_separator(start, last) : last;
    *subject = (struct subject){
        .path = after_path ? xstrndup(start, (size_t)(after_path - start)) : NULL,
        .name = xstrdup(after_path ? after_path + 1 : start),
        .is_static_probe = is_static,
    };
    const char *name = subject->name;
    const bool has_parts = *name && !text_ends_with(name, ":") && (!is_static || last);
    if (has_parts && (!strchr(name, '/') || strstr(name, "operator/")) &&
        (!subject->path || strchr(subject->path, '/')))
        return 0;
    error_format(err, EINVAL, false, "'%s' is neither %s", counter,
                 is_static ? "sdt:PROVIDER:NAME nor sdt:PATH:PROVIDER:NAME"
                           : "call:FUNCTION nor call:PATH:FUNCTION");
    return error_hint(err, "a path has a / in it, and the name takes no modifiers");
}

void subject_free(struct subject *subject)
{
    free(subject->path);
    free(subject->name);
}

bool subject_equal(const struct subject *a, const struct subject *b)
{
    return a->is_static_probe == b->is_static_probe && text_equal(a->path, b->path) &&
           text_equal(a->name, b->name);
}

bool subject_has_suffix(const struct subject *subject, uint32_t *permille)
{
    const char *dot = strrchr(subject->name, '.');
    if (subject->is_static_probe || !dot || dot == subject->name)
        return false;
    *permille = percentile_named(dot + 1);
    return *permille || text_equal(dot + 1, "time");
}

void subject_cut_suffix(struct subject *subject)
{
    subject->name[strrchr(subject->name, '.') - subject->name] = '\0';
}
