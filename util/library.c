#include "util/library.h"

#include <dlfcn.h>
#include <string.h>

const struct library_file library_files[LIBRARIES] = {
    [LIBRARY_BPF] = {"libbpf.so.1", "libbpf1", "BPF"},
    [LIBRARY_ELF] = {"libelf.so.1", "libelf1", "symbols"},
    [LIBRARY_TRACEEVENT] = {"libtraceevent.so.1", "libtraceevent1", "tracepoints"},
    [LIBRARY_PFM] = {"libpfm.so.4", "libpfm4", "further event names"},

};

#if IS_STATIC
#define dlopen(path, flags) NULL
#endif

void *library_open(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

const char *library_failure(void)
{
    return IS_STATIC ? "this cstat is linked statically, so it loads no library" : dlerror();
}

int library_load(const struct library *library, void *table, struct error *err)
{
    const struct library_file *file = &library_files[library->id];
    void *handle = library_open(file->soname);
    if (!handle) {
        error_format(err, ELIBACC, false, "%s needs %s: %s", library->purpose, file->soname,
                     library_failure());
        return error_hint(err, "install the package %s%s", file->package,
                          IS_STATIC ? ", and use a cstat that is linked dynamically" : "");
    }
    for (size_t i = 0; i < library->symbol_count; i++) {
        const struct library_symbol *symbol = &library->symbols[i];
        void *address = dlsym(handle, symbol->name);
        if (!address) {
            error_format(err, ELIBBAD, false, "%s needs %s, which %s lacks", library->purpose,
                         symbol->name, file->soname);
            return error_hint(err, "install a newer version of the package %s", file->package);
        }
        memcpy((char *)table + symbol->offset, &address, sizeof(address));
    }
    return 0;
}
