#include "pmu-events/libpfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include "util/library.h"
#include "util/text.h"

/* A newer library knows more PMUs than its header did when cstat was built. */
#define PMU_IDS (2 * PFM_PMU_MAX)
#define ALL_LEVELS (PFM_PLM0 | PFM_PLM3 | PFM_PLMH)

struct libpfm {
    LIBRARY_FUNCTION(pfm_initialize);
    LIBRARY_FUNCTION(pfm_terminate);
    LIBRARY_FUNCTION(pfm_strerror);
    LIBRARY_FUNCTION(pfm_get_os_event_encoding);
    LIBRARY_FUNCTION(pfm_get_pmu_info);
    LIBRARY_FUNCTION(pfm_get_event_info);
    LIBRARY_FUNCTION(pfm_get_event_attr_info);
    LIBRARY_FUNCTION(pfm_get_event_next);
};

static int load(struct libpfm **library, struct error *err)
{
    const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(struct libpfm, pfm_initialize),
        LIBRARY_SYMBOL(struct libpfm, pfm_terminate),
        LIBRARY_SYMBOL(struct libpfm, pfm_strerror),
        LIBRARY_SYMBOL(struct libpfm, pfm_get_os_event_encoding),
        LIBRARY_SYMBOL(struct libpfm, pfm_get_pmu_info),
        LIBRARY_SYMBOL(struct libpfm, pfm_get_event_info),
        LIBRARY_SYMBOL(struct libpfm, pfm_get_event_attr_info),
        LIBRARY_SYMBOL(struct libpfm, pfm_get_event_next),
    };
    const struct library wanted = {LIBRARY_PFM, "an event by its libpfm4 name", symbols,
                                   ARRAY_SIZE(symbols)};
    struct libpfm loaded;
    if (*library)
        return 0;
    TRY(library_load(&wanted, &loaded, err));
    const int result = loaded.pfm_initialize();
    if (result != PFM_SUCCESS)
        return error_set(err, ELIBBAD, "libpfm4 cannot start: %s", loaded.pfm_strerror(result));
    *library = xcalloc(1, sizeof(loaded));
    **library = loaded;
    return 0;
}

void libpfm_free(struct libpfm *library)
{
    if (library)
        library->pfm_terminate();
    free(library);
}

int libpfm_encode(struct libpfm **library, const char *text, struct libpfm_encoding *encoding,
                  struct error *err)
{
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};
    TRY(load(library, err));
    const int result =
        (*library)->pfm_get_os_event_encoding(text, ALL_LEVELS, PFM_OS_PERF_EVENT, &request);
    if (result == PFM_ERR_NOTFOUND)
        return error_set(err, ENOENT, "libpfm4 knows no event '%s' on this machine", text);
    if (result != PFM_SUCCESS)
        return error_set(err, EINVAL, "libpfm4 cannot encode '%s': %s", text,
                         (*library)->pfm_strerror(result));
    *encoding = (struct libpfm_encoding){attr.type,        attr.config,       attr.config1,
                                         attr.config2,     attr.exclude_user, attr.exclude_kernel,
                                         attr.exclude_host};
    return 0;
}

/* It also knows PMUs that this kernel lacks, and masks that are valid only together with others. */
static bool can_encode(const struct libpfm *library, const char *name)
{
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};
    return library->pfm_get_os_event_encoding(name, ALL_LEVELS, PFM_OS_PERF_EVENT, &request) ==
           PFM_SUCCESS;
}

static void list_event(const struct libpfm *library, const char *pmu, int index,
                       libpfm_visitor *visit, void *context)
{
    pfm_event_info_t event = {.size = sizeof(event)};
    bool has_masks = false;
    if (library->pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};
        if (library->pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        AUTO_FREE char *name = xasprintf("%s:%s", event.name, mask.name);
        if (can_encode(library, name))
            visit(context, pmu, name, mask.desc);
        has_masks = true;
    }
    if (!has_masks && can_encode(library, event.name))
        visit(context, pmu, event.name, event.desc);
}

int libpfm_list(struct libpfm **library, libpfm_visitor *visit, void *context, struct error *err)
{
    TRY(load(library, err));
    for (int id = PFM_PMU_NONE; id < PMU_IDS; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};
        if ((*library)->pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int i = pmu.first_event; i >= 0; i = (*library)->pfm_get_event_next(i))
            list_event(*library, pmu.name, i, visit, context);
    }
    return 0;
}
