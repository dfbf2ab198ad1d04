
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
    char name[32], code[8], umask[4];
    bool any_thread;
} fixed_counters[] = {
    {"inst_retired.any", "0xc0", "0"},
    {"inst_retired.any_p", "0xc0", "0"},
    {"cpu_clk_unhalted.thread", "0x3c", "0"},
    {"cpu_clk_unhalted.core", "0x3c", "0"},
    {"cpu_clk_unhalted.thread_any", "0x3c", "0", true},
    {"cpu_clk_unhalted.ref", "0", "3"},
};

/* What may follow an event's name and a '+', before a number. */
static const struct variation {
    char prefix[16];
    uint16_t offset; /* of the field that it replaces */
    char term[24];   /* for the filter, the term that takes the number */
    uint8_t shift;
} variations[] = {
    {"c", offsetof(struct table_entry, counter_mask)},
    {"i", offsetof(struct table_entry, invert)},
    {"e", offsetof(struct table_entry, edge)},
    {"eq", offsetof(struct table_entry, equal)},
    {"u", offsetof(struct table_entry, umask)},
    {"ocr_msr_val_", offsetof(struct table_entry, msr_value)},
    {"filter1_", offsetof(struct table_entry, filter), "config1", 32},
    {"opc_", offsetof(struct table_entry, filter), "filter_opc"},
    {"tid_", offsetof(struct table_entry, filter), "tid_en,filter_tid"},
};

static const struct {
    uint16_t index;
    char term[12];
} extra_registers[] = {
    {0x1a6, "offcore_rsp"}, {0x1a7, "offcore_rsp"}, {0x3f6, "ldlat"}, {0x3f7, "frontend"}};

int table_read_number(const struct table_entry *entry, const char *field, uint64_t *value,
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
    TRY(table_read_number(entry, other ? other : entry->event_code, &code, err));
    TRY(table_read_number(entry, entry->extension, &extension, err));
    const char *term = entry->config_code ? "config" : "eventid";
    buffer_printf(terms, "%s=%#" PRIx64, other ? term : "event",
                  code | extension << EXTENSION_SHIFT);
    return 0;
}

static int add_unless_zero(const struct table_entry *entry, const char *term, const char *field,
                           struct buffer *terms, struct error *err)
{
    uint64_t value = 0;
    TRY(table_read_number(entry, field, &value, err));
    if (value)
        buffer_printf(terms, ",%s=%#" PRIx64, term, value);
    return 0;
}

static int add_extra_register(const struct table_entry *entry, struct buffer *terms,
                              struct error *err)
{
    uint64_t index = 0;
    TRY(table_read_number(entry, entry->msr_index, &index, err));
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
        {"umask", entry->umask},          {"cmask", entry->counter_mask},
        {"inv", entry->invert},           {"edge", entry->edge},
        {"any", entry->any_thread},       {"eq", entry->equal},
        {"ch_mask", entry->port_mask},    {"fc_mask", entry->fc_mask},
        {"type", entry->node_type},       {"rdwrmask", entry->read_write_mask},
        {"enallcores", entry->all_cores}, {"enallslices", entry->all_slices},
        {"sliceid", entry->slice_id},     {"threadmask", entry->thread_mask},
    };
    TRY(add_code(entry, terms, err));
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        TRY(add_unless_zero(entry, fields[i].term, fields[i].field, terms, err));
    if (entry->filter && strcasecmp(entry->filter, "na") != 0)
        buffer_printf(terms, ",%s", entry->filter);
    return add_extra_register(entry, terms, err);
}

bool table_knows_register(uint64_t index)
{
    for (size_t i = 0; i < ARRAY_SIZE(extra_registers); i++)
        if (extra_registers[i].index == index)
            return true;
    return false;
}

static struct table_entry with_real_code(const struct table_entry *entry)
{
    for (size_t i = 0; i < ARRAY_SIZE(fixed_counters); i++) {
        if (strcasecmp(entry->event_name, fixed_counters[i].name) != 0)
            continue;
        return (struct table_entry){
            .file = entry->file,
            .line = entry->line,
            .unit = entry->unit,
            .event_name = entry->event_name,
            .event_code = fixed_counters[i].code,
            .umask = fixed_counters[i].umask,
            .any_thread = fixed_counters[i].any_thread ? "1" : NULL,
        };
    }
    return *entry;
}

int table_event_terms(const struct table_entry *entry, char **terms, struct error *err)
{
    AUTO_BUFFER struct buffer text = {0};
    const struct table_entry real = with_real_code(entry);
    TRY(add_fields(&real, &text, err));
    *terms = buffer_release(&text);
    return 0;
}

static bool vary(struct table_file *file, struct table_entry *entry, const char *text)
{
    for (const struct variation *way = variations; way < variations + ARRAY_SIZE(variations);
         way++) {
        const char **field = (const char **)((char *)entry + way->offset);
        uint64_t value = 0;
        if (strncasecmp(text, way->prefix, strlen(way->prefix)) != 0 ||
            !number_parse_u64(text + strlen(way->prefix), 0, &value) ||
            value > UINT64_MAX >> way->shift)
            continue;
        const bool appends = *way->term && *field && !way->shift;
        *field = table_file_keep(file, xasprintf("%s%s%s%s%#" PRIx64, appends ? *field : "",
                                                 appends ? "," : "", way->term,
                                                 *way->term ? "=" : "", value << way->shift));
        return field != &entry->msr_value || entry->msr_index;
    }
    return false;
}

bool table_event_vary(struct table_file *file, struct table_entry *entry, const char *name)
{
    AUTO(string_list_free) string_list parts = {0};
    *entry = with_real_code(entry);
    entry->event_name = table_file_keep(file, xstrdup(name));
    text_split(name, TABLE_VARIATION_MARK, &parts);
    for (size_t i = 1; i < parts.length; i++)
        if (!vary(file, entry, parts.items[i]))
            return false;
    return true;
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
