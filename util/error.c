#include "util/error.h"

#include <stdio.h>

#include "util/text.h"

/* Messages quote the user's text, which must not break the line or reach the terminal raw. */
static void copy_printable(char *to, size_t size, const char *from)
{
    AUTO_FREE char *printable = text_printable(from);
    const size_t length = strlen(printable);
    if (length < size) {
        memcpy(to, printable, length + 1);
        return;
    }
    /* The cause stands at the end, so a long name loses its middle. */
    const int half = (int)(size / 2) - 3;
    snprintf(to, size, "%.*s...%s", half, printable, printable + length - half);
}

void error_format(struct error *err, int code, bool with_cause, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *thing = xvasprintf(format, args);
    va_end(args);
    err->unknown_event[0] = '\0';
    AUTO_FREE char *what = with_cause ? xasprintf("%s: %s", thing, strerror(code)) : NULL;
    copy_printable(err->what, sizeof(err->what), what ? what : thing);
    err->code = code;
    err->hint[0] = '\0';
}

void error_format_hint(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *line = xvasprintf(format, args);
    va_end(args);
    size_t used = strlen(err->hint);
    if (used + 16 > sizeof(err->hint))
        return;
    if (used)
        err->hint[used++] = '\n';
    copy_printable(err->hint + used, sizeof(err->hint) - used, line);
}

int error_point_at(struct error *err, const char *text, size_t offset)
{
    enum { CONTEXT = 36 };
    const size_t start = offset > CONTEXT ? offset - CONTEXT : 0;
    AUTO_FREE char *remedy = xstrdup(err->hint);
    AUTO_FREE char *before = xstrndup(text + start, offset - start);
    AUTO_FREE char *shown_before = text_printable(before);
    err->hint[0] = '\0';
    error_format_hint(err, "%s%s%.*s%s", start ? "..." : "", before, CONTEXT, text + offset,
                      strlen(text + offset) > CONTEXT ? "..." : "");
    const int column = (int)text_width(shown_before) + (start ? 3 : 0);
    return error_hint(err, "%*s^%s%s", column, "", remedy[0] ? " " : "", remedy);
}
