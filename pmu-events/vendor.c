#include "pmu-events/vendor.h"

#include "pmu-events/catalog.h"
#include "pmu-events/table_file.h"
#include "util/file.h"
#include "util/text.h"

#define MAPFILE "mapfile.csv"
#define SYSTEM_DEPTH 3 /* as in freescale/imx8mm/sys */

enum { COLUMN_ID, COLUMN_VERSION, COLUMN_DIRECTORY, COLUMN_TYPE, COLUMNS };

void vendor_file_list_free(vendor_file_list *files)
{
    VEC_EACH (file, files)
        free(file->path);
    VEC_FREE(files);
}

static void add_directory(vendor_file_list *files, const char *directory, enum vendor_role role,
                          const struct pmu *core)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", directory);
    VEC_EACH (name, &names)
        if (text_ends_with(*name, ".json"))
            *VEC_PUSH(files) =
                (struct vendor_file){xasprintf("%s/%s", directory, *name), role, core};
}

static void add_system_directories(vendor_file_list *files, const char *directory, int depth)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", directory);
    VEC_EACH (name, &names) {
        AUTO_FREE char *path = xasprintf("%s/%s", directory, *name);
        if (text_equal(*name, "sys"))
            add_directory(files, path, VENDOR_SYSTEM, NULL);
        else if (depth > 1 && !strchr(*name, '.'))
            add_system_directories(files, path, depth - 1);
    }
}

/* Without the quotes that a spreadsheet may have put around it. */
static const char *cell_of(const string_list *row, size_t column)
{
    char *cell = text_trim(row->items[column]);
    if (*cell != '"' || !text_ends_with(cell + 1, "\""))
        return cell;
    cell[strlen(cell) - 1] = '\0';
    return text_trim(cell + 1);
}

/* `*model` is the directory of the first row that covers the CPU, or stays NULL. */
static int look_up_model(const char *root, const char *cpuid, char **model, struct error *err)
{
    AUTO_FREE char *path = xasprintf("%s/" MAPFILE, root);
    AUTO_BUFFER struct buffer content = {0};
    AUTO(string_list_free) string_list lines = {0};
    const int result = file_read_all(path, TABLE_SIZE_LIMIT, &content);
    if (result < 0)
        return error_system(err, -result, "cannot read %s", path);
    text_split_lines(buffer_text(&content), &lines);
    for (size_t i = 0; i < lines.length && !*model; i++) {
        AUTO(string_list_free) string_list row = {0};
        const char *line = text_trim(lines.items[i]);
        if (!*line || line[*line == '"'] == '#')
            continue;
        text_split(line, ',', &row);
        if (row.length < COLUMNS)
            return error_set(err, EINVAL, "%s:%zu: a row must be id,version,directory,type", path,
                             i + 1);
        if (cpuid_matches(cell_of(&row, COLUMN_ID), cpuid))
            *model = xasprintf("%s/%s", root, cell_of(&row, COLUMN_DIRECTORY));
    }
    return 0;
}

static char *cpuid_of(const struct event_catalog *catalog, const struct pmu *core)
{
    return catalog->cpuid ? xstrdup(catalog->cpuid)
                          : cpuid_read(core && core->cpus.length ? core->cpus.items[0] : 0);
}

static int add_model(const struct event_catalog *catalog, vendor_file_list *files, const char *root,
                     const struct pmu *core, struct error *err)
{
    AUTO_FREE char *cpuid = cpuid_of(catalog, core);
    AUTO_FREE char *model = NULL;
    TRY(look_up_model(root, cpuid, &model, err));
    if (model)
        add_directory(files, model, VENDOR_MODEL, core);
    return 0;
}

/* Arm's big and little cores are different models; Intel's share one directory. */
static int add_architecture(struct event_catalog *catalog, vendor_file_list *files,
                            const char *root, bool is_arm64, struct error *err)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    if (is_arm64 && !catalog->cpuid)
        pmu_find_cores(&catalog->pmus, &cores);
    if (cores.length < 2)
        TRY(add_model(catalog, files, root, NULL, err));
    for (size_t i = 0; cores.length > 1 && i < cores.length; i++)
        TRY(add_model(catalog, files, root, cores.items[i], err));
    if (is_arm64)
        add_system_directories(files, root, SYSTEM_DEPTH);
    if (files->length)
        add_directory(files, root, VENDOR_STANDARD, NULL);
    return 0;
}

/* `directory` may be any level of a kernel source tree on the way to the mapfile.
 * Returns 1 if it has a mapfile for this architecture. */
static int search(struct event_catalog *catalog, vendor_file_list *files, const char *directory,
                  struct error *err)
{
    static const char levels[][32] = {"", "arch/", "pmu-events/arch/",
                                      "tools/perf/pmu-events/arch/"};
    AUTO_FREE char *cpuid = cpuid_of(catalog, NULL);
    const bool is_arm64 = cpuid_is_arm64(cpuid);
    for (size_t i = 0; i <= ARRAY_SIZE(levels); i++) {
        AUTO_FREE char *root = i < ARRAY_SIZE(levels) ? xasprintf("%s/%s%s", directory, levels[i],
                                                                  is_arm64 ? "arm64" : "x86")
                                                      : xstrdup(directory);
        if (file_exists("%s/" MAPFILE, root)) {
            TRY(add_architecture(catalog, files, root, is_arm64, err));
            return 1;
        }
    }
    return 0;
}

static int search_named(struct event_catalog *catalog, vendor_file_list *files,
                        const char *directory, const char *origin, struct error *err)
{
    AUTO_CLOSEDIR DIR *opened = opendir(directory);
    if (!opened)
        return error_set(err, EIO, "cannot use %s '%s': %s", origin, directory, strerror(errno));
    const int found = search(catalog, files, directory, err);
    TRY(found);
    if (!found)
        add_directory(files, directory, VENDOR_MODEL, NULL);
    if (found || files->length)
        return 0;
    error_format(err, EINVAL, false, "%s '%s' holds no tables for this architecture", origin,
                 directory);
    return error_hint(err, "name a copy of the kernel's tools/perf/pmu-events/arch, or a "
                           "directory of JSON files");
}

static int search_data_directories(struct event_catalog *catalog, vendor_file_list *files,
                                   struct error *err)
{
    AUTO(string_list_free) string_list directories = {0};
    AUTO_FREE char *in_home = xasprintf("%s/.local/share", text_from_environment("HOME", "."));
    string_list_add(&directories, text_from_environment("XDG_DATA_HOME", in_home));
    text_split(text_from_environment("XDG_DATA_DIRS", "/usr/local/share:/usr/share"), ':',
               &directories);
    for (size_t i = 0; i < directories.length && !files->length; i++) {
        AUTO_FREE char *directory = xasprintf("%s/cstat/pmu-events", directories.items[i]);
        /* The XDG specification says to ignore relative paths. */
        if (directories.items[i][0] == '/' && file_exists("%s", directory))
            TRY(search(catalog, files, directory, err));
    }
    return 0;
}

int vendor_find_files(struct event_catalog *catalog, vendor_file_list *files, struct error *err)
{
    const char *from_environment = text_from_environment("CSTAT_PMU_EVENTS", NULL);
    if (catalog->tables_directory)
        return search_named(catalog, files, catalog->tables_directory, "--pmu-events", err);
    if (from_environment)
        return search_named(catalog, files, from_environment, "$CSTAT_PMU_EVENTS", err);
    return search_data_directories(catalog, files, err);
}
