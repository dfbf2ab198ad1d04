/* elf_file.h - the symbols and sections of an ELF file, through libelf, loaded on first use. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

enum symbol_kind {
    SYMBOL_DATA,
    SYMBOL_FUNCTION,
    SYMBOL_INDIRECT_FUNCTION, /* an IFUNC: the address is that of its resolver */
    SYMBOL_THREAD_LOCAL,
};

/* Addresses are as linked. */
struct elf_symbol {
    const char *name; /* the full table spells a version out: name@OLD, name@@DEFAULT */
    enum symbol_kind kind;
    uint64_t address, size;
    bool is_defined, is_static, is_old_version;
};

struct elf_section {
    const char *name;
    uint64_t address, offset, size;
    bool is_code;
};

struct elf_file {
    const char *path; /* borrowed */
    int fd;
    uint16_t machine; /* EM_X86_64 */
    bool is_fixed;    /* no PIE or library, so its addresses are those at run time */
    bool is_64_bit, is_stripped;
    uint64_t link_base;             /* the address at which its first byte is linked */
    VEC(struct elf_symbol) symbols; /* the dynamic ones, then all */
    VEC(struct elf_section) sections;
    VEC(struct elf_section) segments; /* those that are loaded, without names */
    struct elf_handle *handle;
};

/* -ENOEXEC if it is no ELF file. Close it even after a failure; all zeros is a closed one. */
int elf_file_open(struct elf_file *file, const char *path, struct error *err);
void elf_file_close(struct elf_file *file);

/* What a uprobe takes; 0 for an address that the file does not hold. */
uint64_t elf_file_offset(const struct elf_file *file, uint64_t address);
/* Append what lies at an offset. Returns false if it is not all there. */
bool elf_file_read(const struct elf_file *file, uint64_t offset, uint64_t size,
                   struct buffer *bytes);

/* Each is NULL if there is none. */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
const struct elf_symbol *elf_file_function_around(const struct elf_file *file, uint64_t address);

/* Whether it has this name, in any version. */
bool elf_symbol_is_named(const struct elf_symbol *symbol, const char *name);

/* The path of a program's dynamic linker, for the caller to free; or NULL. */
char *program_dynamic_linker(const char *path);
