#include "pmu-events/vendor.h"

#include <libgen.h>

#include "pmu-events/catalog.h"
#include "pmu-events/table_file.h"
#include "pmu-events/vendors/repositories.h"
#include "util/file.h"
#include "util/text.h"

#define MAPFILE "mapfile.csv"
#define IN_DATA "/cstat/pmu-events"
#define SYSTEM_DEPTH 3 /* as in freescale/imx8mm/sys */

enum { COLUMN_ID, COLUMN_VERSION, COLUMN_DIRECTORY, COLUMN_TYPE, COLUMNS };

const char *vendor_find_role(const vendor_file_list *files, enum vendor_role role)
{
    VEC_EACH (file, files)
        if (file->role == role)
            return file->path;
    return NULL;
}

void vendor_file_list_free(vendor_file_list *files)
{
    VEC_EACH (file, files)
        free(file->path);
    VEC_FREE(files);
}

static void add_directory(vendor_file_list *files, const char *directory, enum vendor_role role,
                          const char *unit)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", directory);
    VEC_EACH (name, &names)
        if (text_ends_with(*name, ".json"))
            *VEC_PUSH(files) =
                (struct vendor_file){xasprintf("%s/%s", directory, *name), role, unit};
}

static void add_system_directories(vendor_file_list *files, const char *directory, int depth)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", directory);
    VEC_EACH (name, &names) {
        AUTO_FREE char *path = xasprintf("%s/%s", directory, *name);
        if (strcmp(*name, "sys") == 0)
            add_directory(files, path, VENDOR_SYSTEM, NULL);
        else if (depth > 1 && !strchr(*name, '.'))
            add_system_directories(files, path, depth - 1);
    }
}

const char *vendor_cell_of(const string_list *row, size_t column)
{
    char *cell = text_trim(row->items[column]);
    if (*cell != '"' || !text_ends_with(cell + 1, "\""))
        return cell;
    cell[0] = cell[strlen(cell) - 1] = ' ';
    return text_trim(cell);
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
        /* The rows of Intel's own mapfile name files. */
        if (!text_ends_with(vendor_cell_of(&row, COLUMN_DIRECTORY), ".json") &&
            cpuid_matches(vendor_cell_of(&row, COLUMN_ID), cpuid))
            *model = xasprintf("%s/%s", root, vendor_cell_of(&row, COLUMN_DIRECTORY));
    }
    return 0;
}

static char *cpuid_of(const struct event_catalog *catalog, const struct pmu *core)
{
    return catalog->cpuid ? xstrdup(catalog->cpuid)
                          : cpuid_read(core && core->cpus.length ? core->cpus.items[0] : 0);
}

void vendor_list_cores(struct event_catalog *catalog, vendor_core_list *cores)
{
    AUTO(pmu_list_free) pmu_list pmus = {0};
    AUTO_FREE char *cpuid = cpuid_of(catalog, NULL);
    if (cpuid_is_arm64(cpuid) && !catalog->cpuid)
        pmu_find_cores(&catalog->pmus, &pmus);
    if (pmus.length < 2)
        *VEC_PUSH(cores) = (struct vendor_core){xstrdup(cpuid)};
    for (size_t i = 0; pmus.length > 1 && i < pmus.length; i++)
        *VEC_PUSH(cores) =
            (struct vendor_core){cpuid_of(catalog, pmus.items[i]), pmus.items[i]->name};
}

void vendor_core_list_free(vendor_core_list *cores)
{
    VEC_EACH (core, cores)
        free(core->cpuid);
    VEC_FREE(cores);
}

static int add_architecture(struct event_catalog *catalog, vendor_file_list *files,
                            const char *root, bool is_arm64, struct error *err)
{
    AUTO(vendor_core_list_free) vendor_core_list cores = {0};
    const size_t before = files->length;
    vendor_list_cores(catalog, &cores);
    VEC_EACH (core, &cores) {
        AUTO_FREE char *model = NULL;
        TRY(look_up_model(root, core->cpuid, &model, err));
        if (model)
            add_directory(files, model, VENDOR_MODEL, core->unit);
    }
    if (is_arm64)
        add_system_directories(files, root, SYSTEM_DEPTH);
    if (files->length > before)
        add_directory(files, root, VENDOR_STANDARD, NULL);
    return 0;
}

/* `directory` may be any level of a kernel source tree on the way to the mapfile.
 * Returns 1 if it has a mapfile for this architecture. */
static int search_kernel_tables(struct event_catalog *catalog, vendor_file_list *files,
                                const char *directory, struct error *err)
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

/* The vendors' own files come first. Two sets of metrics would not make one tree, so the kernel's
 * tables then add only their events. Returns 1 if there are tables for any CPU. */
static int search(struct event_catalog *catalog, vendor_file_list *files, const char *directory,
                  struct error *err)
{
    const int has_repository =
        files->length ? 0 : vendor_find_in_repositories(catalog, directory, files, err);
    TRY(has_repository);
    const int has_mapfile = search_kernel_tables(catalog, files, directory, err);
    TRY(has_mapfile);
    const bool has_metrics = vendor_find_role(files, VENDOR_METRICS);
    VEC_EACH (file, files)
        if (file->role == VENDOR_MODEL && has_metrics)
            file->role = VENDOR_FURTHER;
    return has_repository || has_mapfile;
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
    return error_hint(err, "name a copy of a vendor's repository or of the kernel's "
                           "tools/perf/pmu-events/arch, or a directory of JSON files");
}

/* The XDG specification says to ignore relative paths. */
char *vendor_user_directory(void)
{
    const char *data = text_from_environment("XDG_DATA_HOME", "");
    const char *home = text_from_environment("HOME", "");
    if (*data == '/')
        return xasprintf("%s" IN_DATA, data);
    return *home == '/' ? xasprintf("%s/.local/share" IN_DATA, home) : NULL;
}

/* The last is where `make install` puts them, under any prefix. */
static void list_data_directories(string_list *directories)
{
    AUTO(string_list_free) string_list shared = {0};
    AUTO_FREE char *users = vendor_user_directory();
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    text_split(text_from_environment("XDG_DATA_DIRS", "/usr/local/share:/usr/share"), ':', &shared);
    char *programs = program ? dirname(program) : NULL;
    if (programs && text_ends_with(programs, "/bin"))
        *VEC_PUSH(&shared) = xasprintf("%s/share", dirname(programs));
    if (users)
        string_list_add(directories, users);
    VEC_EACH (data, &shared) {
        AUTO_FREE char *directory = xasprintf("%s" IN_DATA, *data);
        if (**data == '/' && !string_list_has(directories, directory))
            string_list_add(directories, directory);
    }
}

static int search_data_directories(struct event_catalog *catalog, vendor_file_list *files,
                                   struct error *err)
{
    AUTO(string_list_free) string_list directories = {0};
    list_data_directories(&directories);
    VEC_EACH (directory, &directories)
        if (!vendor_find_role(files, VENDOR_STANDARD) && !vendor_find_role(files, VENDOR_MODEL) &&
            !vendor_find_role(files, VENDOR_FURTHER) && file_exists("%s", *directory))
            TRY(search(catalog, files, *directory, err));
    return 0;
}

const char *vendor_remedy(const struct event_catalog *catalog)
{
    AUTO_FREE char *cpuid = cpuid_read(0);
    if (catalog->tables_directory)
        return "the directory of --pmu-events has none for this CPU";
    if (text_from_environment("CSTAT_PMU_EVENTS", NULL))
        return "the directory in $CSTAT_PMU_EVENTS has none for this CPU";
    return repositories_cover(cpuid) ? VENDOR_FETCH_COMMAND " gets them"
                                     : "--pmu-events takes those of a kernel's source";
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
