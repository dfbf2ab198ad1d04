/* A JSON table, and the encoding of its events. */
#include "pmu-events/forms.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(table_file_free) struct table_file file = {0};
    struct error err;
    if (table_file_parse(&file, "table.json", (const char *)data, size, &err) < 0)
        return 0;
    VEC_EACH (entry, &file.entries) {
        AUTO_FREE char *terms = NULL;
        free(table_entry_pmu(entry));
        if (entry->event_name)
            table_event_terms(entry, &terms, &err);
        if (entry->scale_unit)
            scale_unit_split(entry->scale_unit, &(double){0});
    }
    return 0;
}
