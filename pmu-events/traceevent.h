/* traceevent.h - tracepoints' formats, through libtraceevent. It is loaded here, and silenced. */
#pragma once

#include <traceevent/event-parse.h>

#include "pmu-events/tracefs.h"
#include "util/library.h"

struct traceevent {
    struct tep_handle *handle;
    LIBRARY_FUNCTION(tep_alloc);
    LIBRARY_FUNCTION(tep_free);
    LIBRARY_FUNCTION(tep_set_loglevel);
    LIBRARY_FUNCTION(tep_set_long_size);
    LIBRARY_FUNCTION(tep_parse_format);
    LIBRARY_FUNCTION(tep_find_event_by_name);
};

/* All zeros may be closed too. */
int traceevent_open(struct traceevent *library, struct error *err);
void traceevent_close(struct traceevent *library);

/* Fill a table of your own with further functions of the library. */
int traceevent_load(const struct library_symbol *symbols, size_t count, void *table,
                    struct error *err);

/* `*event` belongs to the handle. If only its print format is beyond the library, it still has its
 * fields, and TEP_EVENT_FL_FAILED. */
int traceevent_parse(struct traceevent *library, const struct tracepoint *tracepoint,
                     struct tep_event **event, struct error *err);
