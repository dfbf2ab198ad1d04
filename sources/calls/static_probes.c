/* static_probes.c - read the notes that the macros of <sys/sdt.h> leave in a file. */
#include "sources/calls/sites.h"

#include <elf.h>
#include <sys/param.h>

#include "util/text.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3
#define LISTING_LENGTH 300

enum { PROBE_ADDRESS, BASE_ADDRESS, SEMAPHORE_ADDRESS, ADDRESSES };

static uint64_t address_at(const struct elf_file *file, const char *description, size_t index)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (file->is_64_bit)
        memcpy(&wide, description + index * sizeof(wide), sizeof(wide));
    else
        memcpy(&narrow, description + index * sizeof(narrow), sizeof(narrow));
    return wide + narrow;
}

/* Three addresses, then the provider, the name and the arguments as strings. */
static void take_note(const struct site_search *search, const char *description, size_t size,
                      string_list *names)
{
    const struct elf_file *file = search->file;
    const size_t skipped = ADDRESSES * (file->is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t));
    if (size <= skipped || description[size - 1])
        return;
    const char *provider = description + skipped, *probe = provider + strlen(provider) + 1;
    if (probe == description + size)
        return;
    AUTO_FREE char *name = xasprintf("%s:%s", provider, probe);
    if (!string_list_has(names, name))
        string_list_add(names, name);
    if (!text_equal(name, search->name))
        return;
    /* A tool such as prelink may have moved the file since, and this section with it. */
    const struct elf_section *base = elf_file_section(file, ".stapsdt.base");
    const uint64_t shift = base ? base->address - address_at(file, description, BASE_ADDRESS) : 0;
    const uint64_t semaphore = address_at(file, description, SEMAPHORE_ADDRESS);
    site_list_add(search->sites, (struct site){address_at(file, description, PROBE_ADDRESS) + shift,
                                               semaphore ? semaphore + shift : 0});
}

static int refuse_unknown(const struct site_search *search, const string_list *names)
{
    struct suggestion suggestion = {.typed = search->name};
    AUTO_BUFFER struct buffer listing = {0};
    size_t listed = 0;
    VEC_EACH (name, names) {
        suggestion_offer(&suggestion, *name);
        if (listing.length < LISTING_LENGTH)
            buffer_printf(&listing, "%s%s", listed++ ? ", " : "", *name);
    }
    error_format(search->err, ENOENT, false, "%s has no static probe '%s'", search->file->path,
                 search->name);
    if (*suggestion.best)
        return error_hint(search->err, "did you mean '%s'?", suggestion.best);
    if (listed)
        error_format_hint(search->err, "%s has %s%s", search->file->path, buffer_text(&listing),
                          listed < names->length ? " and more: see readelf -n" : "");
    return -ENOENT;
}

int sites_of_static_probe(const struct site_search *search)
{
    const struct elf_section *section = elf_file_section(search->file, ".note.stapsdt");
    AUTO_BUFFER struct buffer notes = {0};
    AUTO(string_list_free) string_list names = {0};
    Elf64_Nhdr header;
    if (section)
        elf_file_read(search->file, section->offset, section->size, &notes);
    for (uint64_t at = 0; at + sizeof(header) <= notes.length;) {
        memcpy(&header, notes.data + at, sizeof(header));
        const uint64_t owner = at + sizeof(header);
        const uint64_t description = owner + roundup((uint64_t)header.n_namesz, 4);
        at = description + roundup((uint64_t)header.n_descsz, 4);
        if (description + header.n_descsz <= notes.length && header.n_type == NOTE_TYPE &&
            header.n_namesz == sizeof(NOTE_OWNER) &&
            memcmp(notes.data + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0)
            take_note(search, notes.data + description, header.n_descsz, &names);
    }
    return search->sites->length ? 0 : refuse_unknown(search, &names);
}
