/* sites.h - find the instructions of an ELF file that a counter must probe. */
#pragma once

#include "stat/notes.h"
#include "util/elf_file.h"

/* Both are addresses as linked. */
struct site {
    uint64_t address;
    uint64_t semaphore; /* that switches a static probe on, or 0 */
    bool is_variant;    /* one of the functions among which an IFUNC chooses */
};

typedef VEC(struct site) site_list;

static inline void site_list_free(site_list *sites)
{
    VEC_FREE(sites);
}

static inline void site_list_add(site_list *sites, struct site site)
{
    VEC_EACH (known, sites)
        if (known->address == site.address)
            return;
    *VEC_PUSH(sites) = site;
}

/* What is sought, and what has been found. The functions that take one return -ENOENT, with the
 * nearest name as the hint, only if the file has nothing of that name. */
struct site_search {
    const struct elf_file *file;
    const char *name;
    note_list *notes;
    site_list *sites;
    struct error *err;
};

/* functions.c: the first instruction of every definition of a symbol. */
int sites_of_symbol(const struct site_search *search);
int sites_add_function(const struct site_search *search, const struct elf_symbol *symbol);

/* demangle.c: the same for a name as it is written in C++ or Rust. */
int sites_of_source_name(const struct site_search *search);

/* ifunc.c: every function that a resolver may choose. */
int sites_add_variants(const struct site_search *search, const struct elf_symbol *resolver);

/* static_probes.c: the probes of <sys/sdt.h> that are called PROVIDER:NAME. */
int sites_of_static_probe(const struct site_search *search);

/* code.c: append a function's lines of disassembly. Returns false if objdump fails. */
bool code_list(const struct elf_file *file, const struct elf_symbol *function, string_list *lines);
/* A line without its address and the prefixes that change nothing here; NULL if it is no code. */
const char *code_instruction_of(const char *line, uint64_t *address);
/* The address in "jne    1139 <f+0x10>" or "cbz\tx0, 400 <f>"; 0 if it is no such jump. */
uint64_t code_target_of(const char *instruction);
/* Warn if a probe at one of the entries would also see the turns of a loop. */
void code_note_loops(const struct site_search *search, const site_list *entries);

/* returns.c: how to see the functions at `entries` return. If it adds no sites, that takes the
 * kernel's return probes. Fails where neither way is safe. */
int sites_of_returns(const struct site_search *search, const site_list *entries);
