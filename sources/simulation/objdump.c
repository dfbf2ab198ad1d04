#include "sources/simulation/objdump.h"

#include <ctype.h>
#include <inttypes.h>

#include "util/file.h"
#include "util/helper.h"
#include "util/text.h"

/* How much of a function may follow its last instruction that ran. */
#define TAIL_BYTES 65536
#define FORMAT_MARKER "     file format "

struct reader {
    struct disassembly *disassembly;
    operand_parser *parse;
    uint64_t last;
    bool has_symbol;
    uint64_t symbol; /* where the latest one starts */
    const char *file;
    uint32_t line;
};

int objdump_find(char **path, struct error *err)
{
    const char *name = text_from_environment("OBJDUMP", "objdump");
    *path = program_find(name);
    if (program_can_run(name))
        return 0;
    error_format(err, ENOENT, false, "--annotate needs %s, which was not found", name);
    return error_hint(err, "install the package binutils");
}

/* "/src/a.c:12", perhaps with " (discriminator 3)". */
static void read_position(struct reader *reader, char *text)
{
    string_list *files = &reader->disassembly->files;
    char *discriminator = strstr(text, " (discriminator ");
    if (discriminator)
        *discriminator = '\0';
    char *colon = strrchr(text, ':');
    if (!colon || !isdigit((unsigned char)colon[1]))
        return;
    *colon = '\0';
    if (!text_equal(reader->file, text))
        string_list_add(files, text);
    reader->file = files->items[files->length - 1];
    reader->line = (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* "0000000000401126 <main>:", or "<main+0x10>:" where no symbol starts. */
static bool read_label(struct reader *reader, uint64_t address, const char *label)
{
    if (!strstr(label, "+0x") && !strstr(label, "-0x") && *label != '.') {
        reader->symbol = address;
        reader->has_symbol |= address <= reader->last;
    }
    return address <= reader->last;
}

/* Returns false at the end of the function. */
static bool read_line(struct reader *reader, char *text)
{
    char *rest = NULL;
    const uint64_t address = strtoull(text, &rest, 16);
    const char *format = strstr(text, FORMAT_MARKER);
    if (rest != text && text_starts_with(rest, ":\t")) {
        if (address > reader->last && !reader->has_symbol)
            return false;
        *VEC_PUSH(&reader->disassembly->lines) =
            (struct disassembled){address, reader->parse(rest + 2), reader->file, reader->line,
                                  address == reader->symbol};
    } else if (rest != text && text_starts_with(rest, " <") && text_ends_with(rest, ">:")) {
        return read_label(reader, address, rest + 2);
    } else if (format) {
        reader->parse = operands_parser_for(format + strlen(FORMAT_MARKER));
    } else {
        read_position(reader, text);
    }
    return true;
}

/* What aligns the next function is no part of this one. */
static void drop_padding(struct disassembly *disassembly, uint64_t last)
{
    while (disassembly->lines.length) {
        struct disassembled *line = &disassembly->lines.items[disassembly->lines.length - 1];
        const char *text = line->instruction.text;
        if (line->address <= last || (!strstr(text, "nop") && !text_equal(text, "int3") &&
                                      !text_equal(text, "xchg %ax,%ax")))
            return;
        instruction_text_free(&line->instruction);
        disassembly->lines.length--;
    }
}

int objdump_read(const char *objdump, const char *object, uint64_t first, uint64_t last,
                 struct disassembly *disassembly, struct error *err)
{
    AUTO_FREE char *start = xasprintf("--start-address=%#" PRIx64, first);
    AUTO_FREE char *stop = xasprintf("--stop-address=%#" PRIx64, last + TAIL_BYTES);
    const char *const words[] = {
        objdump, "--disassemble", "--demangle", "--line-numbers", "--no-show-raw-insn", start, stop,
        "--",    object,          NULL};
    AUTO(helper_stop) struct helper helper = {0};
    const int result = helper_start(&helper, words);
    if (result < 0)
        return error_system(err, -result, "cannot run %s", objdump);
    struct reader reader = {disassembly, operands_parser_for(""), last};
    const size_t before = disassembly->lines.length;
    for (char *text; (text = helper_read_line(&helper)) && read_line(&reader, text);)
        continue;
    if (disassembly->lines.length == before)
        return error_set(err, ENOEXEC, "%s finds no code at %#" PRIx64 " in %s", objdump, first,
                         object);
    drop_padding(disassembly, last);
    return 0;
}

void disassembly_free(struct disassembly *disassembly)
{
    VEC_EACH (line, &disassembly->lines)
        instruction_text_free(&line->instruction);
    VEC_FREE(&disassembly->lines);
    string_list_free(&disassembly->files);
}
