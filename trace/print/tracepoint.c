#include "trace/print/tracepoint.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/param.h>

#include "trace/print/structs.h"
#include "util/proc.h"
#include "util/text.h"

#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode number */
#define PARSE_FAILURE "[FAILED TO PARSE]"

static int open_formats(struct formats *formats, struct error *err)
{
    const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(struct formats, tep_print_event),
        LIBRARY_SYMBOL(struct formats, trace_seq_init),
        LIBRARY_SYMBOL(struct formats, trace_seq_reset),
        LIBRARY_SYMBOL(struct formats, trace_seq_destroy),
    };
    const uint32_t pid_namespace = proc_pid_namespace(PROC_SELF);
    TRY(traceevent_load(symbols, ARRAY_SIZE(symbols), formats, err));
    TRY(traceevent_open(&formats->library, err));
    formats->trace_seq_init(&formats->text);
    formats->sees_kernel_pids = !pid_namespace || pid_namespace == FIRST_PID_NAMESPACE;
    return 0;
}

void formats_free(struct formats *formats)
{
    if (formats->library.handle)
        formats->trace_seq_destroy(&formats->text);
    traceevent_close(&formats->library);
}

int tracepoint_printer_init(struct tracepoint_printer *printer, struct formats *formats,
                            const struct tracepoint *tracepoint, struct error *err)
{
    *printer = (struct tracepoint_printer){.name = xstrdup(tracepoint->name), .formats = formats};
    if (!formats->library.handle)
        TRY(open_formats(formats, err));
    TRY(traceevent_parse(&formats->library, tracepoint, &printer->event, err));
    fields_describe(printer);
    return 0;
}

void tracepoint_printer_free(struct tracepoint_printer *printer)
{
    free(printer->name);
    VEC_FREE(&printer->fields);
}

static struct content slice(struct content raw, uint32_t offset, uint32_t length)
{
    if (offset > raw.length || length > raw.length - offset)
        return (struct content){0};
    return (struct content){raw.bytes + offset, length};
}

/* Both architectures are little-endian. */
static uint64_t read_number(struct content bytes, bool is_signed)
{
    uint64_t value = 0;
    const uint32_t spare_bits = 8 * (sizeof(value) - bytes.length);
    memcpy(&value, bytes.bytes, bytes.length);
    return is_signed ? (uint64_t)((int64_t)(value << spare_bits) >> spare_bits) : value;
}

/* A dynamic field holds the offset and length of its data; one without a size takes the rest. */
static struct content bytes_of(const struct tep_format_field *format, struct content raw)
{
    const uint32_t offset = (uint32_t)format->offset, size = (uint32_t)format->size;
    const struct content own = slice(raw, offset, size ? size : raw.length - offset);
    if (!(format->flags & TEP_FIELD_IS_DYNAMIC) || !own.bytes || size != sizeof(uint32_t))
        return own;
    const uint32_t location = (uint32_t)read_number(own, false);
    const uint32_t base = format->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0;
    return slice(raw, base + (location & UINT16_MAX), location >> 16);
}

static void append_array(struct buffer *out, const struct field *field, struct content bytes)
{
    const uint32_t declared = field->format->elementsize;
    const uint32_t size = declared && declared <= sizeof(uint64_t) ? declared : 1;
    const bool is_signed = field->kind.id == KIND_LONG;
    buffer_append_text(out, "[");
    for (uint32_t at = 0; at + size <= bytes.length; at += size) {
        const uint64_t value = read_number(slice(bytes, at, size), is_signed);
        buffer_append_text(out, at ? ", " : "");
        if (is_signed)
            buffer_printf(out, "%" PRId64, (int64_t)value);
        else
            symbols_append_hex(out, value);
    }
    buffer_append_text(out, "]");
}

/* The kernel keeps addresses in arrays of bytes, and only their lengths tell them apart. */
static void append_address(struct buffer *out, const struct field *field, struct content bytes)
{
    char text[INET6_ADDRSTRLEN];
    if (bytes.length == sizeof(struct in_addr))
        buffer_append_text(out, inet_ntop(AF_INET, bytes.bytes, text, sizeof(text)));
    else if (bytes.length == sizeof(struct in6_addr))
        buffer_append_text(out, inet_ntop(AF_INET6, bytes.bytes, text, sizeof(text)));
    else if (bytes.length == sizeof(struct sockaddr_in6))
        struct_append_address(out, bytes.bytes, bytes.length);
    else
        append_array(out, field, bytes);
}

static void print_number(struct row *row, const struct field *field, struct content raw,
                         struct names *names)
{
    const struct tep_format_field *format = field->format;
    const bool is_signed = format->flags & TEP_FIELD_IS_SIGNED && field->kind.id != KIND_HEX;
    struct argument argument = {
        .name = format->name,
        .kind = field->kind,
        .value = read_number(bytes_of(format, raw), is_signed),
        .content = field->remark ? bytes_of(field->remark, raw) : (struct content){0},
    };
    if (!argument.content.length || (field->kind.id == KIND_PID && !argument.value))
        argument.content.bytes = NULL;
    argument_print(row, &argument, names);
}

static void print_field(struct row *row, const struct field *field, struct content raw,
                        struct names *names)
{
    const char *name = field->format->name;
    const struct content bytes = bytes_of(field->format, raw);
    if (!bytes.bytes)
        buffer_append_text(row_add_text(row, name, ""), "?");
    else if (field->shape == FIELD_NUMBER)
        print_number(row, field, raw, names);
    else if (field->shape == FIELD_STRING)
        argument_print(row, &(struct argument){name, {KIND_TEXT}, .content = bytes}, NULL);
    else if (field->shape == FIELD_ADDRESS)
        append_address(row_add_text(row, name, ""), field, bytes);
    else
        append_array(row_add_text(row, name, ""), field, bytes);
}

/* Returns false where libtraceevent gives up, which it may do only once it sees the data. */
static bool print_by_format(struct row *row, const struct tracepoint_printer *printer,
                            struct content raw)
{
    struct formats *formats = printer->formats;
    struct trace_seq *text = &formats->text;
    struct tep_record record = {.data = (void *)raw.bytes, .size = (int)raw.length};
    if (printer->event->flags & TEP_EVENT_FL_FAILED)
        return false;
    formats->trace_seq_reset(text);
    formats->tep_print_event(formats->library.handle, text, &record, "%s", TEP_PRINT_INFO);
    if (printer->event->flags & TEP_EVENT_FL_FAILED || text->state != TRACE_SEQ__GOOD ||
        memmem(text->buffer, text->len, PARSE_FAILURE, strlen(PARSE_FAILURE)))
        return false;
    size_t length = strnlen(text->buffer, text->len);
    length -= length && text->buffer[length - 1] == '\n';
    buffer_append(row_add_text(row, "text", UNIT_VERBATIM), text->buffer, length);
    return true;
}

void tracepoint_print(struct row *row, const struct tracepoint_printer *printer, struct content raw,
                      struct names *names)
{
    const struct formats *formats = printer->formats;
    row_set_text(row, EVENT_NAME, printer->name);
    if (formats->use_print_formats && print_by_format(row, printer, raw))
        return;
    VEC_EACH (field, &printer->fields)
        print_field(row, field, raw, formats->sees_kernel_pids ? names : NULL);
}
