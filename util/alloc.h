/* alloc.h - allocation that cannot fail, and growing arrays.
 * Running out of memory ends cstat with a message and status 125, in this one place. */
#pragma once

#include <stdarg.h>

#include "util/base.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void out_of_memory(void);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);
char *xstrdup_or_null(const char *text);
__attribute__((returns_nonnull)) void *xtsearch(const void *item, void **tree,
                                                int (*compare)(const void *, const void *));

/* Make room for `needed` elements, and zero the first `needed` from `length` on. */
NEVER_NULL void *vec_grow(void *items, size_t *capacity, size_t length, size_t needed, size_t size);

/* A growing array. All zeros is an empty one; pointers into it do not survive growth. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t length, capacity;                                                                   \
    }

/* Set the length; new elements are zero. */
#define VEC_RESIZE(vec, count)                                                                     \
    __extension__({                                                                                \
        const size_t vec_needed = (count);                                                         \
        (vec)->items = vec_grow((vec)->items, &(vec)->capacity, (vec)->length, vec_needed,         \
                                sizeof(__typeof__(*(vec)->items)));                                \
        (vec)->length = vec_needed;                                                                \
    })

/* Append a zeroed element and return its address. */
#define VEC_PUSH(vec)                                                                              \
    __extension__({                                                                                \
        VEC_RESIZE(vec, (vec)->length + 1);                                                        \
        &(vec)->items[(vec)->length - 1];                                                          \
    })

#define VEC_FREE(vec)                                                                              \
    do {                                                                                           \
        free((vec)->items);                                                                        \
        (vec)->items = NULL;                                                                       \
        (vec)->length = (vec)->capacity = 0;                                                       \
    } while (0)

/* `item` points at each element in turn. The array must not grow meanwhile. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *(item) = (vec)->items;                                         \
         (item) && (item) < (vec)->items + (vec)->length; (item)++)

/* A list of strings that it owns. */
typedef VEC(char *) string_list;
void string_list_add(string_list *list, const char *text);
bool string_list_has(const string_list *list, const char *text);
void string_list_free(string_list *list);
