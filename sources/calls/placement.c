#include "sources/calls/placement.h"

#include "sources/calls/sites.h"

typedef int site_finder(const struct site_search *search);

static int add_probe(const struct placement *placement, const struct elf_file *file,
                     const struct site *site, enum probe_role role, struct error *err)
{
    struct probe probe = {
        .offset = elf_file_offset(file, site->address),
        .semaphore = site->semaphore ? elf_file_offset(file, site->semaphore) : 0,
        .cookie = placement->cookie,
    };
    probe.cookie.role = (uint8_t)role;
    if (!probe.offset || (site->semaphore && !probe.semaphore))
        return error_set(err, EINVAL, "%s does not hold the code of %s", file->path,
                         placement->subject->name);
    return probes_add(placement->probes, placement->loader, file->path, probe, err);
}

/* A variant that the kernel cannot probe is mostly one for another CPU. */
static int add_entries(const struct placement *placement, const struct elf_file *file,
                       const site_list *entries, bool needs_return_probes, struct error *err)
{
    size_t refused = 0;
    VEC_EACH (entry, entries) {
        struct error failure = {0};
        const int result = add_probe(placement, file, entry, PROBE_ENTRY, &failure);
        if (result < 0 &&
            (result != -ENOTSUP || !entry->is_variant || ++refused == entries->length)) {
            *err = failure;
            return result;
        }
        if (result == 0 && needs_return_probes)
            TRY(add_probe(placement, file, entry, PROBE_AFTER_RETURN, err));
    }
    if (refused)
        note_add(placement->notes, NOTE_LOST, 0,
                 "the kernel cannot probe %zu of the %zu variants of %s; if this CPU uses one of "
                 "those, its calls are missing",
                 refused, entries->length, placement->subject->name);
    return 0;
}

static int place_in_file(const struct placement *placement, const char *path, site_finder *find,
                         struct error *err)
{
    AUTO(elf_file_close) struct elf_file file = {0};
    AUTO(site_list_free) site_list entries = {0};
    AUTO(site_list_free) site_list returns = {0};
    struct site_search search = {&file, placement->subject->name, placement->notes, &entries, err};
    const bool is_timed = placement->cookie.timer;
    TRY(elf_file_open(&file, path, err));
    TRY(find(&search));
    if (!placement->subject->is_static_probe)
        code_note_loops(&search, &entries);
    search.sites = &returns;
    if (is_timed)
        TRY(sites_of_returns(&search, &entries));
    VEC_EACH (site, &returns)
        TRY(add_probe(placement, &file, site, PROBE_AT_RETURN, err));
    return add_entries(placement, &file, &entries, is_timed && !returns.length, err);
}

static site_finder *first_finder(const struct subject *subject)
{
    return subject->is_static_probe ? sites_of_static_probe : sites_of_symbol;
}

int placement_in_own_file(const struct placement *placement, struct error *err)
{
    const struct subject *subject = placement->subject;
    struct error unknown = {0};
    int result = place_in_file(placement, subject->path, first_finder(subject), &unknown);
    if (result == -ENOENT && !subject->is_static_probe) {
        result = place_in_file(placement, subject->path, sites_of_source_name, err);
        if (result != -ENOENT)
            return result;
    }
    if (result < 0)
        *err = unknown;
    return result;
}

static bool is_absence(int result)
{
    return result == -ENOENT || result == -ENOEXEC;
}

/* A symbol counts in every file that has it. A name in C++ or Rust, which may be the end of many,
 * counts in the first. */
int placement_in_files(const struct placement *placement, const string_list *files,
                       const char *owner, struct error *err)
{
    const struct subject *subject = placement->subject;
    AUTO_FREE char *nearest = NULL;
    bool is_found = false;
    VEC_EACH (file, files) {
        struct error failure = {0};
        const int result = place_in_file(placement, *file, first_finder(subject), &failure);
        is_found |= result == 0;
        if (result == -ENOENT && !nearest && failure.hint[0])
            nearest = xstrdup(failure.hint);
        if (result < 0 && !is_absence(result)) {
            *err = failure;
            return result;
        }
    }
    if (is_found)
        return 0;
    for (size_t i = 0; !subject->is_static_probe && i < files->length; i++) {
        const int result = place_in_file(placement, files->items[i], sites_of_source_name, err);
        if (!is_absence(result))
            return result;
    }
    error_format(err, ENOENT, false, "no %s '%s' is known in %s or its libraries",
                 subject->is_static_probe ? "static probe" : "function", subject->name, owner);
    if (nearest)
        error_format_hint(err, "%s", nearest);
    return error_hint(err, "for one in a child's program or a plug-in, use %s",
                      subject->is_static_probe ? "sdt:PATH:PROVIDER:NAME" : "call:PATH:FUNCTION");
}
