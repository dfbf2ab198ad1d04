#include "pmu-events/pmu.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "util/file.h"
#include "util/text.h"

#define DEVICES "%s/bus/event_source/devices"

void pmu_set_free(struct pmu_set *set)
{
    VEC_EACH (pmu, &set->loaded) {
        free((*pmu)->name);
        free((*pmu)->directory);
        cpu_list_free(&(*pmu)->cpus);
        string_list_free(&(*pmu)->aliases);
        free(*pmu);
    }
    VEC_FREE(&set->loaded);
    VEC_FREE(&set->all);
    string_list_free(&set->names);
}

void pmu_list_free(pmu_list *list)
{
    VEC_FREE(list);
}

/* The names of all PMUs, in version order. */
static const string_list *pmu_names(struct pmu_set *set)
{
    if (!set->listed)
        file_list_directory(&set->names, DEVICES, sysfs_root());
    set->listed = true;
    return &set->names;
}

static struct pmu *load(const char *name)
{
    AUTO_FREE char *directory = xasprintf(DEVICES "/%s", sysfs_root(), name);
    const int64_t type = file_read_number(-1, "%s/type", directory);
    if (type < 0)
        return NULL;
    struct pmu *pmu = xcalloc(1, sizeof(*pmu));
    pmu->name = xstrdup(name);
    pmu->directory = xstrdup(directory);
    pmu->type = (uint32_t)type;
    pmu->is_core = cpu_list_read(&pmu->cpus, directory, "cpus") || strcmp(name, "cpu") == 0;
    /* Linux picks Intel's hybrid PMUs by the model, also for parts that have no small cores. */
    pmu->is_unused =
        text_starts_with(name, "cpu_") && !pmu->cpus.length && file_exists("%s/cpus", directory);
    pmu->is_core |= pmu->is_unused;
    pmu->is_uncore = !pmu->is_core && cpu_list_read(&pmu->cpus, directory, "cpumask");
    return pmu;
}

const struct pmu *pmu_find(struct pmu_set *set, const char *name)
{
    VEC_EACH (pmu, &set->loaded)
        if (strcmp((*pmu)->name, name) == 0)
            return *pmu;
    struct pmu *pmu = load(name);
    if (pmu)
        *VEC_PUSH(&set->loaded) = pmu;
    return pmu;
}

const pmu_list *pmu_all(struct pmu_set *set)
{
    if (set->all.length)
        return &set->all;
    const string_list *names = pmu_names(set);
    VEC_EACH (name, names) {
        const struct pmu *pmu = pmu_find(set, *name);
        if (pmu && !pmu->is_unused)
            *VEC_PUSH(&set->all) = pmu;
    }
    return &set->all;
}

/* The length of a name without a final "_N". */
static size_t unit_length(const char *name)
{
    size_t length = strlen(name);
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    const bool numbered = length > 1 && name[length] && name[length - 1] == '_';
    return numbered ? length - 1 : strlen(name);
}

char *pmu_unit_name(const struct pmu *pmu)
{
    return xstrndup(pmu->name, pmu->is_core ? strlen(pmu->name) : unit_length(pmu->name));
}

bool pmu_same_unit(const struct pmu *a, const struct pmu *b)
{
    const size_t length = unit_length(a->name);
    return !a->is_core && length == unit_length(b->name) && strncmp(a->name, b->name, length) == 0;
}

/* HiSilicon's units have a number in the middle too: "hisi_sccl,ddrc" is hisi_sccl3_ddrc0. */
bool pmu_is_of_unit(const struct pmu *pmu, const char *unit)
{
    const char *name = pmu->name;
    for (;; unit++) {
        const size_t length = strcspn(unit, ",");
        if (strncmp(name, unit, length) != 0)
            return false;
        name += length;
        unit += length;
        if (!*unit)
            break;
        name += strspn(name, "0123456789_");
    }
    /* Some of Arm's units are numbered by their address. */
    const size_t hex = *name == '_' ? strspn(name + 1, "0123456789abcdef") : 0;
    return !name[strspn(name, "0123456789_")] || (hex > 2 && !name[1 + hex]);
}

static bool name_matches(const char *pattern, const char *name)
{
    AUTO_FREE char *unit = xstrndup(name, unit_length(name));
    if (fnmatch(pattern, name, 0) == 0 || fnmatch(pattern, unit, 0) == 0)
        return true;
    const size_t prefix = strlen("uncore_");
    return text_starts_with(unit, "uncore_") &&
           (fnmatch(pattern, name + prefix, 0) == 0 || fnmatch(pattern, unit + prefix, 0) == 0);
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
    return name_matches(pattern, pmu->name);
}

void pmu_match(struct pmu_set *set, const char *pattern, pmu_list *matches)
{
    const struct pmu *exact = pmu_find(set, pattern);
    if (exact) {
        *VEC_PUSH(matches) = exact;
        return;
    }
    const string_list *names = pmu_names(set);
    VEC_EACH (name, names) {
        const struct pmu *pmu = name_matches(pattern, *name) ? pmu_find(set, *name) : NULL;
        if (pmu && !pmu->is_unused)
            *VEC_PUSH(matches) = pmu;
    }
}

/* Spares a look into each of a server's hundreds of uncore PMUs. */
static bool may_be_core(const char *name)
{
    return text_starts_with(name, "cpu") || text_starts_with(name, "arm") ||
           text_starts_with(name, "apple_");
}

void pmu_find_cores(struct pmu_set *set, pmu_list *cores)
{
    const string_list *names = pmu_names(set);
    VEC_EACH (name, names) {
        const struct pmu *pmu = may_be_core(*name) ? pmu_find(set, *name) : NULL;
        if (pmu && pmu->is_core && !pmu->is_unused)
            *VEC_PUSH(cores) = pmu;
    }
}

bool pmu_set_is_hybrid(struct pmu_set *set)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    pmu_find_cores(set, &cores);
    return cores.length > 1;
}

const string_list *pmu_aliases(const struct pmu *pmu)
{
    AUTO(string_list_free) string_list files = {0};
    struct pmu *cache = (struct pmu *)pmu;
    /* A recording's PMU has no directory. */
    if (!pmu->aliases_listed && pmu->directory)
        file_list_directory(&files, "%s/events", pmu->directory);
    cache->aliases_listed = true;
    VEC_EACH (file, &files) {
        const bool describes_another =
            text_ends_with(*file, ".scale") || text_ends_with(*file, ".unit") ||
            text_ends_with(*file, ".per-pkg") || text_ends_with(*file, ".snapshot");
        if (!describes_another)
            string_list_add(&cache->aliases, *file);
    }
    return &pmu->aliases;
}

const char *pmu_find_alias(const struct pmu *pmu, const char *name)
{
    const string_list *aliases = pmu_aliases(pmu);
    VEC_EACH (alias, aliases)
        if (strcasecmp(*alias, name) == 0)
            return *alias;
    return NULL;
}

bool pmu_has_slots(const struct pmu *pmu)
{
    return pmu && pmu->is_core && pmu_find_alias(pmu, "slots");
}
