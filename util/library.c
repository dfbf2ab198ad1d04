#include "util/library.h"

#include <dlfcn.h>
#include <string.h>

int library_load(const struct library *library, void *table, struct error *err)
{
    void *handle = dlopen(library->soname, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        error_format(err, ELIBACC, false, "%s needs %s: %s", library->purpose, library->soname,
                     dlerror());
        return error_hint(err, "install the package %s", library->package);
    }
    for (size_t i = 0; i < library->symbol_count; i++) {
        const struct library_symbol *symbol = &library->symbols[i];
        void *address = dlsym(handle, symbol->name);
        if (!address) {
            error_format(err, ELIBBAD, false, "%s needs %s, which %s lacks", library->purpose,
                         symbol->name, library->soname);
            return error_hint(err, "install a newer version of the package %s", library->package);
        }
        memcpy((char *)table + symbol->offset, &address, sizeof(address));
    }
    return 0;
}
