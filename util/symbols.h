/* symbols.h - look up a symbol in an ELF file, through libelf, which is loaded on first use. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

enum symbol_kind {
    SYMBOL_DATA,
    SYMBOL_FUNCTION,
    SYMBOL_INDIRECT_FUNCTION, /* an IFUNC: the address is that of its resolver */
    SYMBOL_THREAD_LOCAL,
};

struct symbol {
    enum symbol_kind kind;
    uint64_t address, size; /* as linked */
    uint64_t file_offset;   /* what a uprobe takes; 0 for data that the file does not hold */
    uint64_t link_base;     /* the address at which the file's first byte is linked */
    bool is_fixed;          /* the file is no PIE or library, so this is the address at run time */
    bool is_ambiguous;      /* another symbol of the name, as good, has another address */
};

/* A global symbol beats a static one, and the default version an older one.
 * -ENOENT, with the nearest name as the hint, means only that the file defines no such symbol;
 * -ENOEXEC that it is not an ELF file. */
int symbol_find(const char *path, const char *name, struct symbol *symbol, struct error *err);

typedef VEC(struct symbol) symbol_list;

/* The same, for every definition of the name: one for each address. */
int symbol_find_all(const char *path, const char *name, symbol_list *symbols, struct error *err);
void symbol_list_free(symbol_list *symbols);

/* The path of a program's dynamic linker, for the caller to free; or NULL. */
char *program_dynamic_linker(const char *path);
