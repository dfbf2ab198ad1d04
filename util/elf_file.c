#include "util/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>

#include "util/library.h"
#include "util/text.h"

#define HIDDEN_VERSION 0x8000

#define LIBELF_FUNCTIONS(EACH)                                                                     \
    EACH(elf_version)                                                                              \
    EACH(elf_begin)                                                                                \
    EACH(elf_end)                                                                                  \
    EACH(elf_nextscn)                                                                              \
    EACH(elf_getdata)                                                                              \
    EACH(elf_getshdrstrndx)                                                                        \
    EACH(elf_strptr)                                                                               \
    EACH(gelf_getehdr)                                                                             \
    EACH(gelf_getshdr)                                                                             \
    EACH(gelf_getphdr)                                                                             \
    EACH(gelf_getsym)                                                                              \
    EACH(gelf_getversym)
#define LIBELF_MEMBER(function) LIBRARY_FUNCTION(function);
#define LIBELF_SYMBOL(function) LIBRARY_SYMBOL(struct elf_handle, function),

struct elf_handle {
    LIBELF_FUNCTIONS(LIBELF_MEMBER)
    Elf *elf;
    uint64_t linker_offset; /* of the dynamic linker's path, or 0 */
};

static Elf_Data *find_table(const struct elf_handle *handle, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = handle->elf_nextscn(handle->elf, section));)
        if (handle->gelf_getshdr(section, header) && header->sh_type == type)
            return handle->elf_getdata(section, NULL);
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

/* Returns whether the file has such a table. */
static bool load_symbols(struct elf_file *file, uint32_t type)
{
    const struct elf_handle *handle = file->handle;
    GElf_Shdr header;
    GElf_Sym entry;
    Elf_Data *versions = type == SHT_DYNSYM ? find_table(handle, SHT_GNU_versym, &header) : NULL;
    Elf_Data *table = find_table(handle, type, &header);
    for (int i = 0; table && handle->gelf_getsym(table, i, &entry); i++) {
        const char *name = handle->elf_strptr(handle->elf, header.sh_link, entry.st_name);
        GElf_Versym version = 0;
        if (!name || !*name || entry.st_shndx == SHN_ABS)
            continue;
        if (versions)
            handle->gelf_getversym(versions, i, &version);
        *VEC_PUSH(&file->symbols) = (struct elf_symbol){
            .name = name,
            .kind = kind_of(&entry),
            .address = entry.st_value,
            .size = entry.st_size,
            .is_defined = entry.st_shndx != SHN_UNDEF,
            .is_static = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
            .is_old_version =
                version & HIDDEN_VERSION || (strchr(name, '@') && !strstr(name, "@@")),
        };
    }
    return table != NULL;
}

static void load_sections(struct elf_file *file)
{
    const struct elf_handle *handle = file->handle;
    GElf_Shdr header;
    size_t names = 0;
    handle->elf_getshdrstrndx(handle->elf, &names);
    for (Elf_Scn *section = NULL; (section = handle->elf_nextscn(handle->elf, section));)
        if (handle->gelf_getshdr(section, &header))
            *VEC_PUSH(&file->sections) = (struct elf_section){
                handle->elf_strptr(handle->elf, names, header.sh_name),
                header.sh_addr,
                header.sh_offset,
                header.sh_size,
                .is_code = header.sh_flags & SHF_EXECINSTR,
            };
}

static void load_segments(struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; file->handle->gelf_getphdr(file->handle->elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            file->handle->linker_offset = segment.p_offset;
        if (segment.p_type != PT_LOAD)
            continue;
        if (!file->segments.length)
            file->link_base = segment.p_vaddr - segment.p_offset;
        *VEC_PUSH(&file->segments) =
            (struct elf_section){NULL, segment.p_vaddr, segment.p_offset, segment.p_filesz};
    }
}

static int open_header(struct elf_file *file, const char *path, struct error *err)
{
    static const struct library_symbol symbols[] = {LIBELF_FUNCTIONS(LIBELF_SYMBOL)};
    const struct library library = {LIBRARY_ELF, "finding a symbol", symbols, ARRAY_SIZE(symbols)};
    struct elf_handle *handle = xcalloc(1, sizeof(*handle));
    GElf_Ehdr header;
    *file =
        (struct elf_file){path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .handle = handle};
    if (file->fd < 0)
        return error_set(err, EIO, "cannot read %s: %s", path, strerror(errno));
    TRY(library_load(&library, handle, err));
    handle->elf_version(EV_CURRENT);
    handle->elf = handle->elf_begin(file->fd, ELF_C_READ, NULL);
    if (!handle->elf || !handle->gelf_getehdr(handle->elf, &header))
        return error_set(err, ENOEXEC, "%s is not an ELF file, so it has no symbols", path);
    file->machine = header.e_machine;
    file->is_fixed = header.e_type == ET_EXEC;
    file->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    load_segments(file);
    return 0;
}

int elf_file_open(struct elf_file *file, const char *path, struct error *err)
{
    TRY(open_header(file, path, err));
    load_sections(file);
    load_symbols(file, SHT_DYNSYM);
    file->is_stripped = !load_symbols(file, SHT_SYMTAB);
    return 0;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->handle)
        return;
    if (file->handle->elf)
        file->handle->elf_end(file->handle->elf);
    close_fd(&file->fd);
    VEC_FREE(&file->symbols);
    VEC_FREE(&file->sections);
    VEC_FREE(&file->segments);
    free(file->handle);
    file->handle = NULL;
}

uint64_t elf_file_offset(const struct elf_file *file, uint64_t address)
{
    VEC_EACH (segment, &file->segments)
        if (address - segment->address < segment->size)
            return address - segment->address + segment->offset;
    return 0;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, uint64_t size,
                   struct buffer *bytes)
{
    char block[4096];
    for (uint64_t done = 0; done < size;) {
        const size_t wanted = size - done < sizeof(block) ? (size_t)(size - done) : sizeof(block);
        const ssize_t got = pread(file->fd, block, wanted, (off_t)(offset + done));
        if (got <= 0)
            return false;
        buffer_append(bytes, block, (size_t)got);
        done += (uint64_t)got;
    }
    return true;
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
    VEC_EACH (section, &file->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const struct elf_symbol *elf_file_function_around(const struct elf_file *file, uint64_t address)
{
    VEC_EACH (symbol, &file->symbols)
        if (symbol->is_defined && symbol->kind == SYMBOL_FUNCTION &&
            address - symbol->address < symbol->size)
            return symbol;
    return NULL;
}

bool elf_symbol_is_named(const struct elf_symbol *symbol, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(symbol->name, name, length) == 0 &&
           (!symbol->name[length] || symbol->name[length] == '@');
}

char *program_dynamic_linker(const char *path)
{
    AUTO(elf_file_close) struct elf_file file = {0};
    char linker[PATH_MAX] = "";
    if (open_header(&file, path, &(struct error){0}) < 0 || !file.handle->linker_offset ||
        pread(file.fd, linker, sizeof(linker) - 1, (off_t)file.handle->linker_offset) <= 0)
        return NULL;
    return xstrdup(linker);
}
