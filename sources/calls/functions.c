/* functions.c - the entries of the functions that have a symbol. */
#include "sources/calls/sites.h"

#include "util/symbols.h"

int sites_add_function(const struct site_search *search, const struct elf_symbol *symbol)
{
    if (symbol->kind == SYMBOL_INDIRECT_FUNCTION)
        return sites_add_variants(search, symbol);
    if (symbol->kind == SYMBOL_FUNCTION && elf_file_offset(search->file, symbol->address))
        site_list_add(search->sites, (struct site){symbol->address});
    return 0;
}

/* All definitions count: each version, and static functions that share the name. */
int sites_of_symbol(const struct site_search *search)
{
    bool is_defined = false;
    VEC_EACH (symbol, &search->file->symbols) {
        if (!symbol->is_defined || !elf_symbol_is_named(symbol, search->name))
            continue;
        is_defined = true;
        TRY(sites_add_function(search, symbol));
    }
    if (!is_defined)
        return symbol_refuse_unknown(search->file, search->name, search->err);
    if (!search->sites->length)
        return error_set(search->err, EINVAL, "%s in %s is not a function", search->name,
                         search->file->path);
    return 0;
}
