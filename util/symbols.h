/* symbols.h - look up a symbol in an ELF file by its name. */
#pragma once

#include "util/elf_file.h"

struct symbol {
    enum symbol_kind kind;
    uint64_t address, size; /* as linked */
    uint64_t link_base;     /* the address at which the file's first byte is linked */
    bool is_fixed;          /* the file is no PIE or library, so this is the address at run time */
    bool is_ambiguous;      /* another symbol of the name, as good, has another address */
};

/* A global symbol beats a static one, and the default version an older one.
 * -ENOENT, with the nearest name as the hint, means only that the file defines no such symbol;
 * -ENOEXEC that it is not an ELF file. */
int symbol_find(const char *path, const char *name, struct symbol *symbol, struct error *err);

/* Fill in that error for an open file. */
int symbol_refuse_unknown(const struct elf_file *file, const char *name, struct error *err);
