/* ifunc.c - find the functions among which an IFUNC's resolver chooses.
 * Running the resolver would run a stranger's code in cstat, and tell nothing of a process with
 * other settings. So every address of code that the resolver computes is taken. */
#include "sources/calls/sites.h"

#include <elf.h>
#include <string.h>

#include "util/text.h"

#define LONGEST_RESOLVER 4096
#define ARM_REGISTERS 32

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void add_if_code(const struct elf_file *file, uint64_t address, site_list *variants)
{
    VEC_EACH (section, &file->sections)
        if (section->is_code && address - section->address < section->size)
            site_list_add(variants, (struct site){address, .is_variant = true});
}

/* lea DISPLACEMENT(%rip), REGISTER */
static void scan_x86(const struct elf_file *file, uint64_t address, const uint8_t *code,
                     size_t size, site_list *variants)
{
    enum { LENGTH = 7 };
    for (size_t i = 0; i + LENGTH <= size; i++)
        if ((code[i] & 0xfb) == 0x48 && code[i + 1] == 0x8d && (code[i + 2] & 0xc7) == 5)
            add_if_code(file, address + i + LENGTH + (uint64_t)(int32_t)word_at(code + i + 3),
                        variants);
}

/* adrp REGISTER, PAGE and later add REGISTER, REGISTER, OFFSET */
static void scan_arm(const struct elf_file *file, uint64_t address, const uint8_t *code,
                     size_t size, site_list *variants)
{
    uint64_t pages[ARM_REGISTERS] = {0};
    uint32_t holds_page = 0;
    for (size_t i = 0; i + 4 <= size; i += 4) {
        const uint32_t word = word_at(code + i), to = word & 31, from = word >> 5 & 31;
        if ((word & 0x9f000000) == 0x90000000) {
            const uint32_t distance = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);
            pages[to] =
                ((address + i) & ~UINT64_C(0xfff)) + (uint64_t)(int32_t)(distance << 11) * 2;
            holds_page |= 1U << to;
        } else if ((word & 0xffc00000) == 0x91000000 && holds_page & 1U << from) {
            add_if_code(file, pages[from] + (word >> 10 & 0xfff), variants);
            holds_page &= ~(1U << to);
        }
    }
}

static site_list variants_of(const struct elf_file *file, const struct elf_symbol *resolver)
{
    AUTO_BUFFER struct buffer code = {0};
    site_list variants = {0};
    if (resolver->size > LONGEST_RESOLVER ||
        !elf_file_read(file, elf_file_offset(file, resolver->address), resolver->size, &code))
        return variants;
    if (file->machine == EM_X86_64)
        scan_x86(file, resolver->address, (const uint8_t *)code.data, code.length, &variants);
    else if (file->machine == EM_AARCH64)
        scan_arm(file, resolver->address, (const uint8_t *)code.data, code.length, &variants);
    return variants;
}

static bool have_one_in_common(const site_list *first, const site_list *second)
{
    VEC_EACH (a, first)
        VEC_EACH (b, second)
            if (a->address == b->address)
                return true;
    return false;
}

/* On x86-64, glibc's memcpy and memmove are the same code. */
static void note_shared_code(const struct site_search *search, const struct elf_symbol *resolver,
                             const site_list *variants)
{
    VEC_EACH (other, &search->file->symbols) {
        if (!other->is_defined || other->kind != SYMBOL_INDIRECT_FUNCTION || other->is_static ||
            other->address == resolver->address || *other->name == '_' ||
            elf_symbol_is_named(other, search->name))
            continue;
        AUTO(site_list_free) site_list others = variants_of(search->file, other);
        if (have_one_in_common(variants, &others))
            note_alert(search->notes,
                       "%s shares its code with %.*s, so the calls of both are counted together",
                       search->name, (int)strcspn(other->name, "@"), other->name);
    }
}

int sites_add_variants(const struct site_search *search, const struct elf_symbol *resolver)
{
    const char *name = search->name + strspn(search->name, "_");
    if (text_equal(name, "time") || text_equal(name, "gettimeofday"))
        return error_set(search->err, ENOTSUP,
                         "%s runs in the kernel's vDSO, where no probe can be set", search->name);
    AUTO(site_list_free) site_list variants = variants_of(search->file, resolver);
    if (!variants.length) {
        error_format(search->err, ENOTSUP, false,
                     "%s in %s is an IFUNC, and cstat cannot tell which code it chooses",
                     search->name, search->file->path);
        return error_hint(search->err, "name that code itself, in a file that has its symbol");
    }
    VEC_EACH (variant, &variants)
        site_list_add(search->sites, *variant);
    note_add(search->notes, NOTE_INFO, 0,
             "%s has a variant for each kind of CPU; a call that one hands to another counts twice",
             search->name);
    note_shared_code(search, resolver, &variants);
    return 0;
}
