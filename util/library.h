/* library.h - load a shared library on first use.
 * Linking them all would triple the time of a short run, and a copied binary would need them. */
#pragma once

#include "util/error.h"

#ifdef CSTAT_STATIC
#define IS_STATIC 1
#else
#define IS_STATIC 0
#endif

struct library_symbol {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
};

enum library_id { LIBRARY_BPF, LIBRARY_ELF, LIBRARY_TRACEEVENT, LIBRARY_PFM, LIBRARIES };

struct library_file {
    char soname[20];
    char package[16]; /* on Debian */
    char use[20];     /* completes "for ..." */
};

extern const struct library_file library_files[LIBRARIES];

struct library {
    enum library_id id;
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

/* dlopen() and dlerror(), which in a static build fail and say why. */
void *library_open(const char *path);
const char *library_failure(void);

/* Fill `table` with the library's symbols. The library stays loaded. */
int library_load(const struct library *library, void *table, struct error *err);
