#include "trace/print/tracepoint.h"

#include <fnmatch.h>

#include "trace/print/signature.h"
#include "util/text.h"

#define CALL_PREFIX "syscalls:sys_enter_"

/* The first glob that matches a number's name decides. */
static const struct {
    char name[12], kind[8];
} kinds_by_name[] = {
    {"pid", "pid"},       {"*_pid", "pid"},         {"tid", "pid"},
    {"tgid", "pid"},      {"sig", "signal"},        {"fd", "fd"},
    {"dfd", "at"},        {"which_clock", "clock"}, {"clockid", "clock"},
    {"family", "family"}, {"clone_flags", "clone"}, {"*addr*", "hex"},
    {"ip", "hex"},        {"*_ip", "hex"},          {"call_site", "hex"},
    {"*flags", "hex"},    {"*mask", "hex"},         {"args", "hex"},
};

static const struct tep_format_field *find_field(const struct tep_event *event, const char *name)
{
    for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

static bool is_string(const struct tep_format_field *format)
{
    const bool is_bytes = strstr(format->type, "unsigned char") || strchr(format->type, '*');
    return format->flags & TEP_FIELD_IS_ARRAY && strstr(format->type, "char") && !is_bytes;
}

static struct kind kind_of(const struct tep_format_field *format)
{
    struct kind kind = {format->flags & TEP_FIELD_IS_SIGNED ? KIND_LONG : KIND_SIZE};
    if (format->flags & TEP_FIELD_IS_POINTER)
        return (struct kind){KIND_HEX};
    if (text_equal(format->type, "pid_t"))
        return (struct kind){KIND_PID};
    if (text_equal(format->type, "umode_t"))
        return (struct kind){KIND_MODE};
    for (size_t i = 0; i < ARRAY_SIZE(kinds_by_name); i++)
        if (fnmatch(kinds_by_name[i].name, format->name, 0) == 0 &&
            kind_find(kinds_by_name[i].kind, &kind))
            break;
    return kind;
}

/* prev_comm for prev_pid. */
static const struct tep_format_field *find_comm(const struct tep_format_field *pid)
{
    if (!text_ends_with(pid->name, "pid"))
        return NULL;
    AUTO_FREE char *name =
        xasprintf("%.*scomm", (int)(strlen(pid->name) - strlen("pid")), pid->name);
    const struct tep_format_field *comm = find_field(pid->event, name);
    return comm && is_string(comm) ? comm : NULL;
}

static enum field_shape shape_of(const struct tep_format_field *format)
{
    const bool fits_number = format->size == 1 || format->size == 2 || format->size == 4 ||
                             format->size == sizeof(uint64_t);
    if (is_string(format))
        return FIELD_STRING;
    if (!(format->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && fits_number)
        return FIELD_NUMBER;
    return strstr(format->name, "addr") && strstr(format->type, "u8") ? FIELD_ADDRESS : FIELD_ARRAY;
}

/* The fields of a syscall's tracepoint are its arguments. Newer kernels add the strings. */
static void describe_argument(struct field *field, const struct signature *signature)
{
    AUTO_FREE char *value_name = xasprintf("__%s_val", field->format->name);
    for (uint32_t i = 0; i < signature->count; i++)
        if (text_equal(signature->parameters[i].name, field->format->name))
            field->kind = signature->parameters[i].kind;
    if (field->kind.id == KIND_TEXT)
        field->remark = find_field(field->format->event, value_name);
}

void fields_describe(struct tracepoint_printer *printer)
{
    struct signature signature = {0};
    const bool is_call = text_starts_with(printer->name, "syscalls:");
    if (text_starts_with(printer->name, CALL_PREFIX))
        signature_find(&signature, printer->name + strlen(CALL_PREFIX), ABI_NATIVE);
    for (const struct tep_format_field *format = printer->event->format.fields; format;
         format = format->next) {
        if (is_call && text_starts_with(format->name, "__"))
            continue;
        struct field *field = VEC_PUSH(&printer->fields);
        *field =
            (struct field){.format = format, .shape = shape_of(format), .kind = kind_of(format)};
        describe_argument(field, &signature);
        if (field->kind.id == KIND_PID)
            field->remark = find_comm(format);
    }
}
