#include "util/alloc.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

void out_of_memory(void)
{
    fputs("cstat: out of memory\n", stderr);
    _exit(EXIT_CSTAT_FAILED);
}

static void *checked(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrdup_or_null(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
    char *text = NULL;
    if (vasprintf(&text, format, args) < 0)
        out_of_memory();
    return text;
}

char *xasprintf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    return text;
}

void *xtsearch(const void *item, void **tree, int (*compare)(const void *, const void *))
{
    return checked(tsearch(item, tree, compare));
}

void *vec_grow(void *items, size_t *capacity, size_t length, size_t needed, size_t size)
{
    if (needed > *capacity || !items) {
        const size_t doubled = *capacity ? *capacity * 2 : 8;
        *capacity = needed > doubled ? needed : doubled;
        items = xreallocarray(items, *capacity, size);
    }
    if (needed > length)
        memset((char *)items + length * size, 0, (needed - length) * size);
    return items;
}

void string_list_add(string_list *list, const char *text)
{
    *VEC_PUSH(list) = xstrdup(text);
}

bool string_list_has(const string_list *list, const char *text)
{
    VEC_EACH (item, list)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void string_list_free(string_list *list)
{
    VEC_EACH (item, list)
        free(*item);
    VEC_FREE(list);
}
