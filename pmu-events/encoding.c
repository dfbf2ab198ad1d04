#include "pmu-events/encoding.h"

#include <string.h>

#include "pmu-events/pmu.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

struct event_encoding *encoding_list_add(encoding_list *list, const struct pmu *pmu, uint32_t type)
{
    struct event_encoding *encoding = VEC_PUSH(list);
    *encoding = (struct event_encoding){.pmu = pmu, .type = type, .scale = 1};
    return encoding;
}

void encoding_list_remove(encoding_list *list, size_t index)
{
    free(list->items[index].name);
    list->length--;
    memmove(&list->items[index], &list->items[index + 1],
            (list->length - index) * sizeof(*list->items));
}

void encoding_list_free(encoding_list *list)
{
    VEC_EACH (encoding, list)
        free(encoding->name);
    VEC_FREE(list);
}

bool type_is_generic_hardware(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

bool encoding_is(const struct event_encoding *encoding, uint32_t type, uint64_t config)
{
    /* On hybrid CPUs the upper half holds the PMU's type. */
    const uint64_t mask = type_is_generic_hardware(type) ? UINT32_MAX : UINT64_MAX;
    return encoding->type == type && (encoding->config[0] & mask) == config;
}

bool encoding_is_clock(const struct event_encoding *encoding)
{
    return encoding_is(encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
           encoding_is(encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

bool encoding_is_slots(const struct event_encoding *encoding)
{
    return encoding->config[0] == SLOTS_CONFIG && pmu_has_slots(encoding->pmu) &&
           encoding->type == encoding->pmu->type;
}

bool encoding_is_core_event(const struct event_encoding *encoding)
{
    return type_is_generic_hardware(encoding->type) || encoding->type == PERF_TYPE_RAW ||
           (encoding->pmu && encoding->pmu->is_core);
}

bool encoding_is_unlisted(const struct event_encoding *encoding)
{
    const struct pmu *pmu = encoding->pmu;
    const uint64_t code = encoding->config[0];
    if (!pmu || !text_starts_with(pmu->name, "armv") || encoding->type <= PERF_TYPE_HW_CACHE ||
        (code & ~UINT64_C(0x403f)))
        return false;
    const string_list *aliases = pmu_aliases(pmu);
    VEC_EACH (alias, aliases) {
        AUTO_FREE char *text = file_read_text("%s/events/%s", pmu->directory, *alias);
        uint64_t listed = 0;
        if (text && text_starts_with(text, "event=") &&
            number_parse_u64(text_trim(text) + strlen("event="), 0, &listed) && listed == code)
            return false;
    }
    return true;
}
