#include "util/symbols.h"

#include "util/text.h"

enum rank { RANK_NONE, RANK_STATIC, RANK_OLD_VERSION, RANK_GLOBAL };

static enum rank rank_of(const struct elf_symbol *symbol)
{
    if (symbol->is_static)
        return RANK_STATIC;
    return symbol->is_old_version ? RANK_OLD_VERSION : RANK_GLOBAL;
}

int symbol_refuse_unknown(const struct elf_file *file, const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    VEC_EACH (symbol, &file->symbols)
        if (symbol->is_defined && !strchr(symbol->name, '@'))
            suggestion_offer(&suggestion, symbol->name);
    error_format(err, ENOENT, false, "%s%s defines no symbol '%s'", file->path,
                 file->is_stripped ? ", which is stripped," : "", name);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -ENOENT;
}

int symbol_find(const char *path, const char *name, struct symbol *symbol, struct error *err)
{
    AUTO(elf_file_close) struct elf_file file = {0};
    enum rank best = RANK_NONE;
    TRY(elf_file_open(&file, path, err));
    VEC_EACH (entry, &file.symbols) {
        if (!entry->is_defined || !elf_symbol_is_named(entry, name))
            continue;
        if (rank_of(entry) == best)
            symbol->is_ambiguous |= entry->address != symbol->address;
        if (rank_of(entry) <= best)
            continue;
        best = rank_of(entry);
        *symbol = (struct symbol){
            .kind = entry->kind,
            .address = entry->address,
            .size = entry->size,
            .link_base = file.link_base,
            .is_fixed = file.is_fixed,
        };
    }
    return best == RANK_NONE ? symbol_refuse_unknown(&file, name, err) : 0;
}
