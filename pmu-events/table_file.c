#include "pmu-events/table_file.h"

#include <ctype.h>
#include <jansson.h>
#include <strings.h>

#include "util/text.h"

#define FIELD(key, member)                                                                         \
    {                                                                                              \
        key, offsetof(struct table_entry, member)                                                  \
    }

static const struct field {
    char key[24];
    uint16_t offset;
} fields[] = {
    FIELD("Unit", unit),
    FIELD("Compat", compat),
    FIELD("ArchStdEvent", standard_name),
    FIELD("BriefDescription", description),
    FIELD("PublicDescription", long_description),
    FIELD("ScaleUnit", scale_unit),
    FIELD("MetricName", metric_name),
    FIELD("MetricExpr", expression),
    FIELD("MetricThreshold", threshold),
    FIELD("MetricGroup", groups),
    FIELD("MetricConstraint", constraint),
    FIELD("MetricgroupNoGroup", no_group_in),

    FIELD("ShareOf", share_of),
    FIELD("Advice", advice),
    FIELD("NextStep", next_step),
    FIELD("EventName", event_name),
    FIELD("EventCode", event_code),
    FIELD("ExtSel", extension),
    FIELD("ConfigCode", config_code),
    FIELD("EventidCode", event_id),
    FIELD("UMask", umask),
    FIELD("CounterMask", counter_mask),
    FIELD("Invert", invert),
    FIELD("EdgeDetect", edge),
    FIELD("AnyThread", any_thread),
    FIELD("Equal", equal),
    FIELD("PortMask", port_mask),
    FIELD("FCMask", fc_mask),
    FIELD("NodeType", node_type),
    FIELD("RdWrMask", read_write_mask),
    FIELD("EnAllCores", all_cores),
    FIELD("EnAllSlices", all_slices),
    FIELD("SliceId", slice_id),
    FIELD("ThreadMask", thread_mask),
    FIELD("MSRIndex", msr_index),
    FIELD("MSRValue", msr_value),
    FIELD("Filter", filter),
    FIELD("RetirementLatencyMean", retire_latency),
    FIELD("PerPkg", per_package),
    FIELD("Deprecated", deprecated),
    FIELD("Errata", errata),
};

/* jansson keeps no positions, so the outer array is walked here and it is given each entry. */
struct reader {
    struct table_file *file;
    const char *path;
    const char *start, *at, *end;
    const char *line_start;
    uint32_t line;
    struct error *err;
};

static const char **field_in(struct table_entry *entry, const struct field *field)
{
    return (const char **)((char *)entry + field->offset);
}

static void advance(struct reader *reader, size_t length)
{
    const char *stop = reader->at + length;
    for (const char *feed; (feed = memchr(reader->at, '\n', (size_t)(stop - reader->at)));) {
        reader->line++;
        reader->line_start = reader->at = feed + 1;
    }
    reader->at = stop;
}

/* The next character that is not white space, or 0 at the end. */
static char peek(struct reader *reader)
{
    while (reader->at < reader->end && isspace((unsigned char)*reader->at))
        advance(reader, 1);
    return reader->at < reader->end ? *reader->at : '\0';
}

static bool take(struct reader *reader, char expected)
{
    const bool found = peek(reader) == expected;
    reader->at += found;
    return found;
}

static int refuse_here(const struct reader *reader, const char *cause)
{
    return error_set(reader->err, EINVAL, "%s:%u:%zu: %s", reader->path, reader->line,
                     (size_t)(reader->at - reader->line_start) + 1, cause);
}

/* What does not fit the schema may not be JSON at all, and then that is the cause to name. */
static int refuse_shape(const struct reader *reader, const char *cause)
{
    json_error_t fault;
    json_auto_t *whole =
        json_loadb(reader->start, (size_t)(reader->end - reader->start), JSON_DECODE_ANY, &fault);
    return whole ? refuse_here(reader, cause)
                 : error_set(reader->err, EINVAL, "%s:%d:%d: %s", reader->path, fault.line,
                             fault.column, fault.text);
}

static int take_value(struct reader *reader, json_t **value)
{
    json_error_t fault;
    *value =
        json_loadb(reader->at, (size_t)(reader->end - reader->at), JSON_DISABLE_EOF_CHECK, &fault);
    if (!*value && json_error_code(&fault) == json_error_out_of_memory)
        out_of_memory();
    /* After a fault, the position is that of the next byte. */
    advance(reader, (size_t)fault.position - (!*value && fault.position));
    if (*value)
        return 0;
    AUTO_FREE char *too_deep =
        xasprintf("the JSON is nested more than %d deep", JSON_PARSER_MAX_DEPTH);
    return refuse_here(reader, json_error_code(&fault) == json_error_stack_overflow ? too_deep
                                                                                    : fault.text);
}

const char *table_file_keep(struct table_file *file, char *owned_text)
{
    const char *text = text_trim(*VEC_PUSH(&file->strings) = owned_text);
    return *text ? text : NULL;
}

const char *table_file_keep_value(struct table_file *file, const json_t *value)
{
    char *text = NULL;
    if (json_is_integer(value))
        text = xasprintf("%lld", json_integer_value(value));
    else if (json_is_real(value))
        text = xasprintf("%.17g", json_real_value(value));
    else if (json_is_boolean(value))
        text = xstrdup(json_is_true(value) ? "1" : "0");
    else if (json_string_length(value))
        text = xstrdup(json_string_value(value));
    return text ? table_file_keep(file, text) : NULL;
}

static const struct field *find_field(const char *key)
{
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (strcasecmp(key, fields[i].key) == 0)
            return &fields[i];
    return NULL;
}

int table_file_fill_entry(struct table_file *file, struct table_entry *entry, json_t *object,
                          struct error *err)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        const struct field *field = find_field(key);
        if (field && (json_is_array(value) || json_is_object(value)))
            return error_set(err, EINVAL, "%s:%u: %s must be a string or a number", entry->file,
                             entry->line, field->key);
        if (field)
            *field_in(entry, field) = table_file_keep_value(file, value);
    }
    return 0;
}

static int add_entry(struct reader *reader, json_t *object, uint32_t line)
{
    struct table_entry *entry = VEC_PUSH(&reader->file->entries);
    *entry = (struct table_entry){.file = reader->path, .line = line};
    return table_file_fill_entry(reader->file, entry, object, reader->err);
}

static int read_entry(struct reader *reader)
{
    json_auto_t *object = NULL;
    if (peek(reader) != '{')
        return refuse_shape(reader, "'{' must start an event or a metric here");
    const uint32_t line = reader->line;
    TRY(take_value(reader, &object));
    return add_entry(reader, object, line);
}

static int read_array(struct reader *reader)
{
    if (take(reader, ']'))
        return 0;
    do
        TRY(read_entry(reader));
    while (take(reader, ','));
    return take(reader, ']') ? 0 : refuse_shape(reader, "',' or ']' must follow an entry");
}

static bool is_entry(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) if (strcasecmp(key, "MetricName") == 0 ||
                                                strcasecmp(key, "EventName") == 0) return true;
    return false;
}

/* Descriptions of groups, or an entry that was written without the array around it. */
static int read_lone_object(struct reader *reader)
{
    json_auto_t *object = NULL;
    const uint32_t line = reader->line;
    TRY(take_value(reader, &object));
    if (is_entry(object))
        return add_entry(reader, object, line);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        if (!json_is_string(value))
            return error_set(
                reader->err, EINVAL,
                "%s:%u: this is not perf's schema, which is an array of entries, nor a vendor's",
                reader->path, line);
        struct group_description *group = VEC_PUSH(&reader->file->groups);
        group->name = *VEC_PUSH(&reader->file->strings) = xstrdup(key);
        group->description = table_file_keep_value(reader->file, value);
    }
    return 0;
}

int table_file_parse(struct table_file *file, const char *path, const char *text, size_t length,
                     struct error *err)
{
    const char *start = length >= 3 ? text_skip_byte_order_mark(text) : text;
    struct reader reader = {file, path, start, start, text + length, start, 1, err};
    if (take(&reader, '['))
        TRY(read_array(&reader));
    else if (peek(&reader) == '{')
        TRY(read_lone_object(&reader));
    else
        return refuse_shape(&reader, "a table is a JSON array, so it must start with '['");
    return peek(&reader) ? refuse_shape(&reader, "text follows the end of the table") : 0;
}

void table_file_free(struct table_file *file)
{
    VEC_EACH (event, &file->index)
        free(event->entry);
    VEC_FREE(&file->index);
    VEC_FREE(&file->entries);
    VEC_FREE(&file->groups);
    string_list_free(&file->strings);
    *file = (struct table_file){0};
}

void table_entry_inherit(struct table_entry *entry, const struct table_entry *standard)
{
    struct table_entry source = *standard;
    for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
        if (!*field_in(entry, field))
            *field_in(entry, field) = *field_in(&source, field);
}

char *table_entry_pmu(const struct table_entry *entry)
{
    static const struct {
        char unit[8], pmu[12];
    } renamed[] = {
        {"L3PMC", "amd_l3"},      {"DFPMC", "amd_df"},      {"UMCPMC", "amd_umc"},
        {"CBO", "uncore_cbox"},   {"SBO", "uncore_sbox"},   {"QPI LL", "uncore_qpi"},
        {"UPI LL", "uncore_upi"}, {"iMPH-U", "uncore_arb"},
    };
    static const char kept_prefixes[][8] = {"cpu_",  "arm",   "ali_",    "imx8_",
                                            "imx9_", "hisi_", "uncore_", "amd_"};
    if (!entry->unit || strcasecmp(entry->unit, "cpu") == 0 || strcasecmp(entry->unit, "core") == 0)
        return NULL;
    for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
        if (strcasecmp(entry->unit, renamed[i].unit) == 0)
            return xstrdup(renamed[i].pmu);
    AUTO_FREE char *unit = text_lower_case(entry->unit);
    for (size_t i = 0; i < ARRAY_SIZE(kept_prefixes); i++)
        if (text_starts_with(unit, kept_prefixes[i]))
            return xstrdup(unit);
    return xasprintf("uncore_%s", unit);
}
