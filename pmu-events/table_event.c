
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "pmu-events/forms.h"
#include "util/buffer.h"
#include "util/number.h"
#include "util/text.h"

#define EXTENSION_SHIFT 8

/* The tables give these the pseudo codes of Intel's fixed counters, which the kernel does not
 * take. Their architectural codes count the same. */
static const struct {
    char name[32], terms[24];
} fixed_counters[] = {
    {"inst_retired.any", "event=0xc0"},
    {"inst_retired.any_p", "event=0xc0"},
    {"cpu_clk_unhalted.thread", "event=0x3c"},
    {"cpu_clk_unhalted.core", "event=0x3c"},
    {"cpu_clk_unhalted.thread_any", "event=0x3c,any=1"},
    {"cpu_clk_unhalted.ref", "event=0,umask=3"},
};

static const struct {
    uint16_t index;
    char term[12];
} extra_registers[] = {
    {0x1a6, "offcore_rsp"}, {0x1a7, "offcore_rsp"}, {0x3f6, "ldlat"}, {0x3f7, "frontend"}};

/* An absent field is 0, and of a list such as "0xB7, 0xBB" the first counts. */
static int read_number(const struct table_entry *entry, const char *field, uint64_t *value,
                       struct error *err)
{
    AUTO_FREE char *first = field ? xstrndup(field, strcspn(field, ",")) : xstrdup("0");
    if (number_parse_u64(text_trim(first), 0, value))
        return 0;
    return error_set(err, EINVAL, "%s:%u: the event '%s' has '%s' where a number must be",
                     entry->file, entry->line, entry->event_name, field);
}

static int add_code(const struct table_entry *entry, struct buffer *terms, struct error *err)
{
    const char *other = entry->config_code ? entry->config_code : entry->event_id;
    uint64_t code = 0, extension = 0;
    TRY(read_number(entry, other ? other : entry->event_code, &code, err));
    TRY(read_number(entry, entry->extension, &extension, err));
    const char *term = entry->config_code ? "config" : "eventid";
    buffer_printf(terms, "%s=%#" PRIx64, other ? term : "event",
                  code | extension << EXTENSION_SHIFT);
    return 0;
}

static int add_unless_zero(const struct table_entry *entry, const char *term, const char *field,
                           struct buffer *terms, struct error *err)
{
    uint64_t value = 0;
    TRY(read_number(entry, field, &value, err));
    if (value)
        buffer_printf(terms, ",%s=%#" PRIx64, term, value);
    return 0;
}

static int add_extra_register(const struct table_entry *entry, struct buffer *terms,
                              struct error *err)
{
    uint64_t index = 0;
    TRY(read_number(entry, entry->msr_index, &index, err));
    for (size_t i = 0; i < ARRAY_SIZE(extra_registers); i++)
        if (extra_registers[i].index == index)
            return add_unless_zero(entry, extra_registers[i].term, entry->msr_value, terms, err);
    return index ? error_set(err, EINVAL, "%s:%u: the event '%s' needs the unknown MSR %s",
                             entry->file, entry->line, entry->event_name, entry->msr_index)
                 : 0;
}

static int add_fields(const struct table_entry *entry, struct buffer *terms, struct error *err)
{
    const struct {
        const char *term, *field;
    } fields[] = {
        {"umask", entry->umask},
        {"cmask", entry->counter_mask},
        {"inv", entry->invert},
        {"edge", entry->edge},
        {"any", entry->any_thread},
        {"ch_mask", entry->port_mask},
        {"fc_mask", entry->fc_mask},
        {"type", entry->node_type},
        {"rdwrmask", entry->read_write_mask},
        {"enallcores", entry->all_cores},
        {"enallslices", entry->all_slices},
        {"sliceid", entry->slice_id},
        {"threadmask", entry->thread_mask},
    };
    TRY(add_code(entry, terms, err));
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        TRY(add_unless_zero(entry, fields[i].term, fields[i].field, terms, err));
    if (entry->filter && strcasecmp(entry->filter, "na") != 0)
        buffer_printf(terms, ",%s", entry->filter);
    return add_extra_register(entry, terms, err);
}

int table_event_terms(const struct table_entry *entry, char **terms, struct error *err)
{
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < ARRAY_SIZE(fixed_counters); i++)
        if (strcasecmp(entry->event_name, fixed_counters[i].name) == 0)
            buffer_append_text(&text, fixed_counters[i].terms);
    if (!text.length)
        TRY(add_fields(entry, &text, err));
    *terms = buffer_release(&text);
    return 0;
}

const char *scale_unit_split(const char *scale_unit, double *scale)
{
    char *unit = NULL;
    *scale = strtod(scale_unit, &unit);
    if (unit != scale_unit && isfinite(*scale))
        return unit + strspn(unit, " ");
    *scale = 1;
    return scale_unit;
}

bool table_flag_is_set(const char *field)
{
    return field && !text_equal(field, "0") && strcasecmp(field, "false") != 0;
}
