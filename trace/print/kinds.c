#include "trace/print/kinds.h"

#include <fcntl.h>
#include <inttypes.h>

#include "trace/print/structs.h"
#include "util/text.h"

static const struct {
    char name[11];
    bool is_32_bits; /* so the rest of the register is junk */
    uint8_t struct_size;
} kinds[KIND_SYMBOLS + 1] = {
    [KIND_HEX] = {"hex"},
    [KIND_BITS] = {"bits", true},
    [KIND_INT] = {"int", true},
    [KIND_UINT] = {"uint", true},
    [KIND_LONG] = {"long"},
    [KIND_SIZE] = {"size"},
    [KIND_MODE] = {"mode", true},
    [KIND_FD] = {"fd", true},
    [KIND_AT] = {"at", true},
    [KIND_PID] = {"pid", true},
    [KIND_CHILD] = {"child", true},
    [KIND_SIGNAL] = {"signal", true},
    [KIND_TEXT] = {"text"},
    [KIND_TEXTS] = {"texts"},
    [KIND_ADDRESS] = {"address"},
    [KIND_TIMESPEC] = {"timespec", .struct_size = TIMESPEC_BYTES},
    [KIND_OPEN_HOW] = {"open_how", .struct_size = OPEN_HOW_BYTES},
    [KIND_CLONE_ARGS] = {"clone_args", .struct_size = CLONE_ARGS_BYTES},
    [KIND_UNUSED] = {"unused"},
    [KIND_SYMBOLS] = {"", true},
};

bool kind_find(const char *name, struct kind *kind)
{
    for (enum kind_id id = 0; id < KIND_SYMBOLS; id++) {
        if (text_equal(kinds[id].name, name)) {
            *kind = (struct kind){id};
            return true;
        }
    }
    const struct named_value *set = symbols_find(name);
    *kind = (struct kind){set ? KIND_SYMBOLS : KIND_HEX, set};
    return set != NULL;
}

uint32_t kind_struct_size(enum kind_id id)
{
    return kinds[id].struct_size;
}

static uint64_t value_of(const struct argument *argument)
{
    return kinds[argument->kind.id].is_32_bits ? (uint32_t)argument->value : argument->value;
}

bool argument_is_zero(const struct argument *argument)
{
    const struct named_value *set = argument->kind.set;
    return !value_of(argument) && !argument->content.bytes && !(set && set->role == SYMBOL_CHOICE);
}

static void print_content(struct row *row, const struct argument *argument, const char *unit)
{
    const struct content *content = &argument->content;
    buffer_append(row_add_text(row, argument->name, unit), content->bytes,
                  strnlen(content->bytes, content->length));
}

static bool has_whole_text(const struct content *content)
{
    return content->bytes && memchr(content->bytes, '\0', content->length);
}

static void print_texts(struct row *row, const struct argument *argument)
{
    struct argument rest = *argument;
    while (has_whole_text(&rest.content)) {
        const uint32_t size = (uint32_t)strlen(rest.content.bytes) + 1;
        print_content(row, &rest, UNIT_ITEM);
        rest.content = (struct content){rest.content.bytes + size, rest.content.length - size};
    }
    if (rest.content.length)
        row_add_unknown(row, argument->name, UNIT_ITEM);
}

static void print_descriptor(struct row *row, const struct argument *argument)
{
    const int32_t fd = (int32_t)argument->value;
    if (argument->kind.id == KIND_AT && fd == AT_FDCWD)
        buffer_append_text(row_add_text(row, argument->name, ""), "CWD");
    else
        row_add_integer(row, argument->name, fd);
    if (argument->content.bytes)
        print_content(row, argument, UNIT_PATH);
}

static void print_pid(struct row *row, const struct argument *argument, struct names *names)
{
    const int32_t pid = (int32_t)argument->value;
    const char *comm = names && !argument->content.bytes ? names_find(names, pid) : NULL;
    row_add_integer(row, argument->name, pid);
    if (argument->content.bytes)
        print_content(row, argument, UNIT_COMM);
    else if (comm)
        buffer_append_text(row_add_text(row, argument->name, UNIT_COMM), comm);
}

/* Whatever could not be read is shown by its address. */
static void append_text(struct buffer *out, const struct argument *argument)
{
    const uint64_t value = value_of(argument);
    const enum kind_id id = argument->kind.id;
    const struct content *content = &argument->content;
    const bool has_struct = content->bytes && content->length >= kinds[id].struct_size;
    if (id == KIND_SYMBOLS)
        symbols_append(out, argument->kind.set, value);
    else if (id == KIND_MODE)
        buffer_printf(out, "%#" PRIo64, value);
    else if (id == KIND_SIGNAL)
        struct_append_signal(out, (int32_t)value);
    else if (id == KIND_ADDRESS && content->bytes && content->length >= sizeof(uint16_t))
        struct_append_address(out, content->bytes, content->length);
    else if (id == KIND_TIMESPEC && has_struct)
        struct_append_timespec(out, content->bytes);
    else if (id == KIND_OPEN_HOW && has_struct)
        struct_append_open_how(out, content->bytes);
    else if (id == KIND_CLONE_ARGS && has_struct)
        struct_append_clone_args(out, content->bytes);
    else
        symbols_append_hex(out, value);
}

void argument_print(struct row *row, const struct argument *argument, struct names *names)
{
    const enum kind_id id = argument->kind.id;
    if (id == KIND_INT || id == KIND_LONG)
        row_add_integer(row, argument->name,
                        id == KIND_INT ? (int32_t)argument->value : (int64_t)argument->value);
    else if (id == KIND_UINT || id == KIND_SIZE)
        row_add_count(row, argument->name, value_of(argument));
    else if (id == KIND_FD || id == KIND_AT)
        print_descriptor(row, argument);
    else if (id == KIND_PID)
        print_pid(row, argument, names);
    else if (id == KIND_TEXT && argument->content.bytes)
        print_content(row, argument, UNIT_STRING);
    else if (id == KIND_TEXTS && has_whole_text(&argument->content))
        print_texts(row, argument);
    else
        append_text(row_add_text(row, argument->name, ""), argument);
}
