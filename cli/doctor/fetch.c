#include "cli/doctor/fetch.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>

#include "cli/doctor/download.h"
#include "pmu-events/vendors/repositories.h"
#include "util/file.h"
#include "util/text.h"

#define OPEN_DIRECTORIES 16

static const struct cstat_column columns[] = {
    TABLE_COLUMN(.id = "file", .title = "file", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "size", .title = "size", .unit = "bytes", .type = CSTAT_COUNT),
    TABLE_COLUMN(.id = "state", .title = "state", .unit = "", .type = CSTAT_TEXT),
};

struct fetch {
    char *installed; /* the set's directory */
    char *scratch;   /* beside it, so that a rename moves the new set in; NULL until it is made */
    char *staged;    /* in that */
    struct table *table;
    sigset_t old_mask;
    struct error *err;
};

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    return remove(path);
}

/* A signal that came meanwhile takes effect now that nothing is left behind. */
static void fetch_free(struct fetch *fetch)
{
    if (fetch->scratch)
        nftw(fetch->scratch, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    free(fetch->installed);
    free(fetch->scratch);
    free(fetch->staged);
    sigprocmask(SIG_SETMASK, &fetch->old_mask, NULL);
}

static int make_parents(const char *path, struct error *err)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        AUTO_FREE char *directory = xstrndup(path, (size_t)(slash - path));
        if (mkdir(directory, 0777) < 0 && errno != EEXIST)
            return error_system(err, errno, "cannot make the directory %s", directory);
    }
    return 0;
}

static char *url_of(const struct repository *repository, const char *path)
{
    const char *mirror = text_from_environment("CSTAT_TABLES_URL", NULL);
    if (!mirror)
        return xasprintf("%s/%s", repository->url, path);
    return xasprintf("%s%s%s/%s", mirror, text_ends_with(mirror, "/") ? "" : "/", repository->name,
                     path);
}

static int download_checked(const char *url, const char *file, const char *sum, struct error *err)
{
    TRY(download_file(url, file, err));
    const int matches = download_has_sum(file, sum, err);
    if (matches)
        return matches;
    error_format(err, EBADMSG, false, "%s is not the file that cstat expects: its SHA-256 differs",
                 url);
    return error_hint(err, "the expected sum is %s", sum);
}

/* `path` is within the repository. A sound file of the installed set is not fetched again. */
static int get(struct fetch *fetch, const struct repository *repository, const char *path)
{
    const char *sum = repository_sum_of(repository, path);
    AUTO_FREE char *name = xasprintf("%s/%s", repository->name, path);
    AUTO_FREE char *file = xasprintf("%s/%s", fetch->staged, name);
    AUTO_FREE char *old = xasprintf("%s/%s", fetch->installed, name);
    AUTO_FREE char *url = url_of(repository, path);
    struct stat status;
    if (!sum || file_exists("%s", file))
        return 0;
    TRY(make_parents(file, fetch->err));
    const bool is_kept = file_exists("%s", old) && download_has_sum(old, sum, fetch->err) > 0 &&
                         link(old, file) == 0;
    if (!is_kept)
        TRY(download_checked(url, file, sum, fetch->err));
    table_add_text(fetch->table, name);
    table_add_count(fetch->table, stat(file, &status) == 0 ? (uint64_t)status.st_size : 0);
    table_add_text(fetch->table, is_kept ? "up to date" : "fetched");
    return 0;
}

/* The index comes first, and tells which other files are for this CPU. Returns 1 if there are
 * events among them. */
static int get_repository(struct fetch *fetch, const struct repository *repository,
                          const char *cpuid)
{
    AUTO(vendor_file_list_free) vendor_file_list files = {0};
    AUTO_FREE char *root = xasprintf("%s/%s/", fetch->staged, repository->name);
    AUTO_FREE char *tables = xasprintf("%s%s", root, repository->tables);
    AUTO_FREE char *index =
        xasprintf("%s%s", repository->tables, repository->index ? repository->index : "");
    int has_events = 0;
    TRY(get(fetch, repository, index));
    TRY(repository->list(tables, cpuid, &files, fetch->err));
    VEC_EACH (file, &files) {
        TRY(get(fetch, repository, file->path + strlen(root)));
        has_events |= file->role == VENDOR_CORE_EVENTS && file_exists("%s", file->path);
    }
    for (size_t i = 0; i < ARRAY_SIZE(repository->licences) && repository->licences[i]; i++)
        TRY(get(fetch, repository, repository->licences[i]));
    return has_events;
}

/* Returns 1 if there are events for it. */
static int get_for_core(struct fetch *fetch, const char *cpuid)
{
    int has_events = 0;
    for (const struct repository *repository = repositories; repository->name; repository++) {
        if (!repository->covers(cpuid) || (has_events && repository->is_second_best))
            continue;
        const int result = get_repository(fetch, repository, cpuid);
        TRY(result);
        has_events |= result;
    }
    return has_events;
}

/* A reader sees the old set, none or the new one, and never a part. */
static int install(const struct fetch *fetch)
{
    AUTO_FREE char *old = xasprintf("%s/old", fetch->scratch);
    const bool had_old = rename(fetch->installed, old) == 0;
    if (rename(fetch->staged, fetch->installed) == 0)
        return 0;
    const int code = errno;
    if (had_old)
        rename(old, fetch->installed);
    return error_system(fetch->err, code, "cannot install the tables as %s", fetch->installed);
}

static int refuse_cpu(const char *cpuid, struct error *err)
{
    error_format(err, ENOENT, false, "the vendors' repositories have no tables for this CPU (%s)",
                 *cpuid ? cpuid : "of an unknown model");
    return error_hint(err,
                      "--pmu-events also takes tools/perf/pmu-events/arch of a kernel's source");
}

static int prepare(struct fetch *fetch, const char *cpuid)
{
    AUTO_FREE char *parent = vendor_user_directory();
    AUTO_FREE char *name = vendor_set_name(cpuid);
    if (!parent)
        return error_set(
            fetch->err, ENOENT,
            "there is no place for the tables: set HOME or XDG_DATA_HOME to an absolute path");
    fetch->installed = xasprintf("%s/%s", parent, name);
    TRY(make_parents(fetch->installed, fetch->err));
    AUTO_FREE char *scratch = xasprintf("%s/.fetch-XXXXXX", parent);
    if (!mkdtemp(scratch))
        return error_system(fetch->err, errno, "cannot write in %s", parent);
    fetch->scratch = xstrdup(scratch);
    fetch->staged = xasprintf("%s/new", scratch);
    return 0;
}

int fetch_tables(struct event_catalog *catalog, struct table *table, char **directory,
                 struct error *err)
{
    AUTO(vendor_core_list_free) vendor_core_list cores = {0};
    AUTO(fetch_free) struct fetch fetch = {.table = table, .err = err};
    download_hold_signals(&fetch.old_mask);
    vendor_list_cores(catalog, &cores);
    const char *cpuid = cores.items[0].cpuid;
    if (!repositories_cover(cpuid))
        return refuse_cpu(cpuid, err);
    TRY(prepare(&fetch, cpuid));
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    int has_events = 0;
    VEC_EACH (core, &cores) {
        const int result = get_for_core(&fetch, core->cpuid);
        TRY(result);
        has_events |= result;
    }
    if (!has_events)
        return refuse_cpu(cpuid, err);
    *directory = xstrdup(fetch.installed);
    return install(&fetch);
}
