/* library.h - load a shared library on first use.
 * Linking them all would triple the time of a short run, and a copied binary would need them. */
#pragma once

#include "util/error.h"

struct library_symbol {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
};

struct library {
    const char *soname;
    const char *package; /* on Debian */
    const char *purpose; /* completes "... needs libfoo" */
    const struct library_symbol *symbols;
    size_t symbol_count;
};

/* Declare a table's member with the type of the function that it is named after, and list it. */
#define LIBRARY_FUNCTION(function) __typeof__ (&(function))(function)
#define LIBRARY_SYMBOL(table_type, function)                                                       \
    {                                                                                              \
        .name = #function, .offset = offsetof(table_type, function)                                \
    }

/* Fill `table` with the library's symbols. The library stays loaded. */
int library_load(const struct library *library, void *table, struct error *err);
