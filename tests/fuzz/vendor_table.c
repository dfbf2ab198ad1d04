/* A file in one of the vendors' own formats. */
#include <string.h>

#include "pmu-events/forms.h"
#include "pmu-events/vendors/formats.h"
#include "tests/fuzz/fuzz.h"

static void read_events(const struct vendor_format *format, const struct vendor_text *source)
{
    AUTO(table_file_free) struct table_file file = {0};
    struct error err;
    if (format->list_events(&file, source, &err) < 0)
        return;
    VEC_EACH (event, &file.index) {
        AUTO_FREE char *terms = NULL;
        if (vendor_read_indexed(format, &file, source, event, &err) == 0 &&
            event->entry->event_name)
            table_event_terms(event->entry, &terms, &err);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    AUTO(table_file_free) struct table_file metrics = {0};
    const struct vendor_text source = {"table.txt", text, strlen(text)};
    const struct vendor_format *format = vendor_format_of(&source);
    if (format && format->list_events)
        read_events(format, &source);
    if (format && format->read_metrics)
        format->read_metrics(&metrics, &source, &(struct error){0});
    return 0;
}
