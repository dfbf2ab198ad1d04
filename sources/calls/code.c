/* code.c - read a function's instructions, as binutils' objdump lists them. */
#include "sources/calls/sites.h"

#include <inttypes.h>
#include <string.h>

#include "util/helper.h"
#include "util/text.h"

/* Each takes a run of objdump. */
#define MOST_CHECKED_FOR_LOOPS 8

bool code_list(const struct elf_file *file, const struct elf_symbol *function, string_list *lines)
{
    AUTO_FREE char *start = xasprintf("--start-address=%#" PRIx64, function->address);
    AUTO_FREE char *stop =
        xasprintf("--stop-address=%#" PRIx64, function->address + function->size);
    const char *const words[] = {"objdump", "-d", "--no-show-raw-insn", start,
                                 stop,      "--", file->path,           NULL};
    AUTO_BUFFER struct buffer listing = {0};
    if (!helper_capture(words, NULL, &listing))
        return false;
    text_split(buffer_text(&listing), '\n', lines);
    return true;
}

const char *code_instruction_of(const char *line, uint64_t *address)
{
    static const char *const prefixes[] = {"rep ", "repz ", "bnd ", "notrack "};
    char *end = NULL;
    *address = strtoull(line, &end, 16);
    if (end == line || !text_starts_with(end, ":\t"))
        return NULL;
    const char *text = end + strlen(":\t");
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        text += text_starts_with(text, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return text;
}

uint64_t code_target_of(const char *instruction)
{
    static const char *const jumps[] = {"j", "b\t", "b.", "cbz", "cbnz", "tbz", "tbnz"};
    const char *label = strstr(instruction, " <"), *start = label;
    bool is_jump = false;
    for (size_t i = 0; i < ARRAY_SIZE(jumps); i++)
        is_jump |= text_starts_with(instruction, jumps[i]);
    if (!is_jump || !label || memchr(instruction, '*', (size_t)(label - instruction)))
        return 0;
    while (start > instruction && start[-1] != ' ' && start[-1] != '\t')
        start--;
    return strtoull(start, NULL, 16);
}

static bool jumps_to_its_entry(const struct elf_file *file, uint64_t entry)
{
    const struct elf_symbol *function = elf_file_function_around(file, entry);
    AUTO(string_list_free) string_list lines = {0};
    if (function)
        code_list(file, function, &lines);
    VEC_EACH (line, &lines) {
        const char *instruction = code_instruction_of(*line, &(uint64_t){0});
        if (instruction && code_target_of(instruction) == entry)
            return true;
    }
    return false;
}

void code_note_loops(const struct site_search *search, const site_list *entries)
{
    size_t checked = 0;
    VEC_EACH (entry, entries)
        if (!entry->is_variant && checked++ < MOST_CHECKED_FOR_LOOPS &&
            jumps_to_its_entry(search->file, entry->address))
            note_alert(search->notes,
                       "a loop in %s jumps to its first instruction, so each turn counts as a call "
                       "and is slowed by the probe",
                       search->name);
}
