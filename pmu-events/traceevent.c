#include "pmu-events/traceevent.h"

#include <string.h>

#include "util/file.h"

#define FORMAT_SIZE_LIMIT (1U << 20)

int traceevent_load(const struct library_symbol *symbols, size_t count, void *table,
                    struct error *err)
{
    const struct library library = {LIBRARY_TRACEEVENT, "reading a tracepoint's fields", symbols,
                                    count};
    return library_load(&library, table, err);
}

int traceevent_open(struct traceevent *library, struct error *err)
{
    const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(struct traceevent, tep_alloc),
        LIBRARY_SYMBOL(struct traceevent, tep_free),
        LIBRARY_SYMBOL(struct traceevent, tep_set_loglevel),
        LIBRARY_SYMBOL(struct traceevent, tep_set_long_size),
        LIBRARY_SYMBOL(struct traceevent, tep_parse_format),
        LIBRARY_SYMBOL(struct traceevent, tep_find_event_by_name),
    };
    TRY(traceevent_load(symbols, ARRAY_SIZE(symbols), library, err));
    library->tep_set_loglevel(TEP_LOG_NONE);
    library->handle = library->tep_alloc();
    if (!library->handle)
        out_of_memory();
    library->tep_set_long_size(library->handle, sizeof(long));
    return 0;
}

void traceevent_close(struct traceevent *library)
{
    if (library->handle)
        library->tep_free(library->handle);
    library->handle = NULL;
}

int traceevent_parse(struct traceevent *library, const struct tracepoint *tracepoint,
                     struct tep_event **event, struct error *err)
{
    const size_t system_length = strcspn(tracepoint->name, ":");
    AUTO_FREE char *system = xstrndup(tracepoint->name, system_length);
    AUTO_FREE char *path = xasprintf("%s/format", tracepoint->directory);
    AUTO_BUFFER struct buffer format = {0};
    *event = library->tep_find_event_by_name(library->handle, system,
                                             tracepoint->name + system_length + 1);
    if (*event)
        return 0;
    const int result = file_read_all(path, FORMAT_SIZE_LIMIT, &format);
    if (result < 0)
        return error_system(err, -result, "cannot read %s", path);
    library->tep_parse_format(library->handle, event, buffer_text(&format), format.length, system);
    return *event ? 0 : error_set(err, EINVAL, "libtraceevent cannot parse %s", path);
}
