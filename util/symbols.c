#include "util/symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>

#include "util/library.h"
#include "util/text.h"

#define HIDDEN_VERSION 0x8000

struct libelf {
    LIBRARY_FUNCTION(elf_version);
    LIBRARY_FUNCTION(elf_begin);
    LIBRARY_FUNCTION(elf_end);
    LIBRARY_FUNCTION(elf_nextscn);
    LIBRARY_FUNCTION(elf_getdata);
    LIBRARY_FUNCTION(elf_strptr);
    LIBRARY_FUNCTION(gelf_getehdr);
    LIBRARY_FUNCTION(gelf_getshdr);
    LIBRARY_FUNCTION(gelf_getphdr);
    LIBRARY_FUNCTION(gelf_getsym);
    LIBRARY_FUNCTION(gelf_getversym);
};

enum rank { RANK_NONE, RANK_STATIC, RANK_OLD_VERSION, RANK_GLOBAL };

struct search {
    struct libelf library;
    Elf *elf;
    const char *name;
    struct symbol *best;
    symbol_list *all;
    enum rank rank;
    struct suggestion *suggestion; /* NULL until the search has failed */
    bool has_full_table;
};

static int load_libelf(struct libelf *table, struct error *err)
{
    const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(struct libelf, elf_version),    LIBRARY_SYMBOL(struct libelf, elf_begin),
        LIBRARY_SYMBOL(struct libelf, elf_end),        LIBRARY_SYMBOL(struct libelf, elf_nextscn),
        LIBRARY_SYMBOL(struct libelf, elf_getdata),    LIBRARY_SYMBOL(struct libelf, elf_strptr),
        LIBRARY_SYMBOL(struct libelf, gelf_getehdr),   LIBRARY_SYMBOL(struct libelf, gelf_getshdr),
        LIBRARY_SYMBOL(struct libelf, gelf_getphdr),   LIBRARY_SYMBOL(struct libelf, gelf_getsym),
        LIBRARY_SYMBOL(struct libelf, gelf_getversym),
    };
    const struct library library = {LIBRARY_ELF, "finding a symbol", symbols, ARRAY_SIZE(symbols)};
    TRY(library_load(&library, table, err));
    table->elf_version(EV_CURRENT);
    return 0;
}

static Elf_Data *find_section(const struct search *search, uint32_t type, GElf_Shdr *header)
{
    const struct libelf *library = &search->library;
    for (Elf_Scn *section = NULL; (section = library->elf_nextscn(search->elf, section));)
        if (library->gelf_getshdr(section, header) && header->sh_type == type)
            return library->elf_getdata(section, NULL);
    return NULL;
}

static enum symbol_kind kind_of(const GElf_Sym *entry)
{
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
        return SYMBOL_FUNCTION;
    case STT_GNU_IFUNC:
        return SYMBOL_INDIRECT_FUNCTION;
    case STT_TLS:
        return SYMBOL_THREAD_LOCAL;
    default:
        return SYMBOL_DATA;
    }
}

static void add_definition(symbol_list *all, const struct symbol *definition)
{
    VEC_EACH (known, all)
        if (known->address == definition->address)
            return;
    *VEC_PUSH(all) = *definition;
}

/* The full table spells a version out: name@OLD, name@@DEFAULT. */
static void consider(struct search *search, const GElf_Sym *entry, const char *name, bool is_hidden)
{
    const char *version = strchrnul(name, '@');
    const size_t length = (size_t)(version - name);
    if (search->suggestion && !*version)
        suggestion_offer(search->suggestion, name);
    if (strncmp(name, search->name, length) != 0 || search->name[length])
        return;
    const struct symbol found = {
        .kind = kind_of(entry), .address = entry->st_value, .size = entry->st_size};
    add_definition(search->all, &found);
    enum rank rank = is_hidden || (*version && version[1] != '@') ? RANK_OLD_VERSION : RANK_GLOBAL;
    if (GELF_ST_BIND(entry->st_info) == STB_LOCAL)
        rank = RANK_STATIC;
    if (rank == search->rank)
        search->best->is_ambiguous |= entry->st_value != search->best->address;
    if (rank <= search->rank)
        return;
    search->rank = rank;
    *search->best = found;
}

static void search_table(struct search *search, uint32_t type)
{
    const struct libelf *library = &search->library;
    GElf_Shdr header;
    GElf_Sym entry;
    Elf_Data *versions = type == SHT_DYNSYM ? find_section(search, SHT_GNU_versym, &header) : NULL;
    Elf_Data *table = find_section(search, type, &header);
    search->has_full_table |= table && type == SHT_SYMTAB;
    for (int i = 0; table && library->gelf_getsym(table, i, &entry); i++) {
        const char *name = library->elf_strptr(search->elf, header.sh_link, entry.st_name);
        GElf_Versym version = 0;
        if (versions)
            library->gelf_getversym(versions, i, &version);
        if (name && *name && entry.st_shndx != SHN_UNDEF && entry.st_shndx != SHN_ABS)
            consider(search, &entry, name, version & HIDDEN_VERSION);
    }
}

static void place_in_file(const struct search *search, const GElf_Ehdr *header,
                          struct symbol *symbol)
{
    GElf_Phdr segment;
    bool is_first = true;
    symbol->is_fixed = header->e_type == ET_EXEC;
    for (int i = 0; search->library.gelf_getphdr(search->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        if (is_first)
            symbol->link_base = segment.p_vaddr - segment.p_offset;
        is_first = false;
        if (symbol->address - segment.p_vaddr < segment.p_filesz)
            symbol->file_offset = symbol->address - segment.p_vaddr + segment.p_offset;
    }
}

static int refuse_unknown(struct search *search, const char *path, struct error *err)
{
    struct suggestion suggestion = {.typed = search->name};
    search->suggestion = &suggestion;
    search_table(search, search->has_full_table ? SHT_SYMTAB : SHT_DYNSYM);
    search->suggestion = NULL;
    error_format(err, ENOENT, false, "%s%s defines no symbol '%s'", path,
                 search->has_full_table ? "" : ", which is stripped,", search->name);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -ENOENT;
}

static int search_file(struct search *search, const char *path, struct error *err)
{
    GElf_Ehdr header;
    if (!search->elf || !search->library.gelf_getehdr(search->elf, &header))
        return error_set(err, ENOEXEC, "%s is not an ELF file, so it has no symbols", path);
    search_table(search, SHT_DYNSYM);
    search_table(search, SHT_SYMTAB);
    if (search->rank == RANK_NONE)
        return refuse_unknown(search, path, err);
    place_in_file(search, &header, search->best);
    VEC_EACH (symbol, search->all)
        place_in_file(search, &header, symbol);
    return 0;
}

static int search_path(struct search search, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set(err, EIO, "cannot read %s: %s", path, strerror(errno));
    TRY(load_libelf(&search.library, err));
    search.elf = search.library.elf_begin(fd, ELF_C_READ, NULL);
    const int result = search_file(&search, path, err);
    search.library.elf_end(search.elf);
    return result;
}

int symbol_find(const char *path, const char *name, struct symbol *symbol, struct error *err)
{
    AUTO(symbol_list_free) symbol_list all = {0};
    return search_path((struct search){.name = name, .best = symbol, .all = &all}, path, err);
}

int symbol_find_all(const char *path, const char *name, symbol_list *symbols, struct error *err)
{
    struct symbol best = {0};
    return search_path((struct search){.name = name, .best = &best, .all = symbols}, path, err);
}

void symbol_list_free(symbol_list *symbols)
{
    VEC_FREE(symbols);
}

char *program_dynamic_linker(const char *path)
{
    struct libelf library;
    struct error unused;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || load_libelf(&library, &unused) < 0)
        return NULL;
    Elf *elf = library.elf_begin(fd, ELF_C_READ, NULL);
    GElf_Phdr segment;
    char linker[PATH_MAX] = "";
    ssize_t size = 0;
    for (int i = 0; elf && library.gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            size = pread(fd, linker, sizeof(linker) - 1, (off_t)segment.p_offset);
    library.elf_end(elf);
    return size > 0 ? xstrdup(linker) : NULL;
}
