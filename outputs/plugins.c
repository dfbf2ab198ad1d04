#include "outputs/writers.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "plugin_directory.h"
#include "util/file.h"
#include "util/library.h"
#include "util/text.h"

#define SUFFIX ".so"
#define SYMBOL "cstat_plugin"
#define KNOWN_FLAGS (CSTAT_SUMS_INTERVALS * 2U - 1)
/* The size of a writer in the first release of this version of the interface. */
#define LEAST_SIZE (offsetof(struct cstat_writer, print_note) + sizeof(void (*)(void)))

const char *plugin_directory(void)
{
    return PLUGIN_DIRECTORY;
}

/* Empty and relative entries are passed over: they would depend on the current directory. */
static void list_directories(string_list *directories)
{
    AUTO(string_list_free) string_list entries = {0};
    text_split(text_from_environment("CSTAT_OUTPUT_PATH", ""), ':', &entries);
    string_list_add(&entries, PLUGIN_DIRECTORY);
    VEC_EACH (entry, &entries)
        if (**entry == '/')
            string_list_add(directories, *entry);
}

char *plugin_find(const char *name)
{
    if (strchr(name, '/'))
        return xstrdup(name);
    AUTO(string_list_free) string_list directories = {0};
    list_directories(&directories);
    VEC_EACH (directory, &directories)
        if (file_exists("%s/%s" SUFFIX, *directory, name))
            return xasprintf("%s/%s" SUFFIX, *directory, name);
    return NULL;
}

static void list_one_directory(const char *directory, string_list *names, string_list *paths)
{
    AUTO(string_list_free) string_list files = {0};
    file_list_directory(&files, "%s", directory);
    VEC_EACH (file, &files) {
        if (!text_ends_with(*file, SUFFIX))
            continue;
        AUTO_FREE char *name = xstrndup(*file, strlen(*file) - strlen(SUFFIX));
        if (string_list_has(names, name))
            continue;
        string_list_add(names, name);
        *VEC_PUSH(paths) = xasprintf("%s/%s", directory, *file);
    }
}

void plugin_list(string_list *names, string_list *paths)
{
    AUTO(string_list_free) string_list directories = {0};
    list_directories(&directories);
    VEC_EACH (directory, &directories)
        list_one_directory(*directory, names, paths);
}

static bool is_installed(const char *path)
{
    return text_starts_with(path, PLUGIN_DIRECTORY "/") &&
           !strchr(path + strlen(PLUGIN_DIRECTORY "/"), '/');
}

static int check_writer(const char *path, const struct cstat_writer *writer, struct error *err)
{
    if (writer->version != CSTAT_OUTPUT_VERSION) {
        error_format(err, ELIBBAD, false,
                     "the plug-in '%s' is for version %u of the output interface, and this cstat "
                     "has version %d",
                     path, writer->version, CSTAT_OUTPUT_VERSION);
        return error_hint(err, "start its writer with CSTAT_WRITER_HEADER, and build it with this "
                               "cstat's <cstat/output.h>");
    }
    if (writer->size < LEAST_SIZE || !writer->name) {
        error_format(err, ELIBBAD, false, "the writer in the plug-in '%s' is incomplete", path);
        return error_hint(err, "it needs CSTAT_WRITER_HEADER and a .name");
    }
    if (writer->flags & ~KNOWN_FLAGS || (uint32_t)writer->order > CSTAT_ORDER_BY_PLACE)
        return error_set(err, ELIBBAD,
                         "the plug-in '%s' asks for a flag or an order that needs a later cstat",
                         path);
    return 0;
}

static int load_writer(const char *path, const struct cstat_writer **writer, struct error *err)
{
    if (getauxval(AT_SECURE) && !is_installed(path)) {
        error_format(err, EPERM, false,
                     "cannot load the plug-in '%s': cstat has file capabilities or is setuid",
                     path);
        return error_hint(err, "it then loads plug-ins from %s only", PLUGIN_DIRECTORY);
    }
    void *handle = library_open(path);
    if (!handle)
        return error_set(err, ELIBACC, "cannot load a plug-in: %s", library_failure());
    *writer = dlsym(handle, SYMBOL);
    if (*writer)
        return check_writer(path, *writer, err);
    error_format(err, ELIBBAD, false, "the plug-in '%s' lacks the symbol " SYMBOL, path);
    return error_hint(err, "it must define: const struct cstat_writer " SYMBOL " = {...};");
}

const struct cstat_writer *plugin_load(const char *path, struct error *err)
{
    const struct cstat_writer *writer = NULL;
    return load_writer(path, &writer, err) < 0 ? NULL : writer;
}
