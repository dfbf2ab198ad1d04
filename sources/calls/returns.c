/* returns.c - choose how to see a function return, without breaking the program.
 * The kernel's return probe replaces the return address on the stack. That stops Go's runtime, and
 * ends a program that throws an exception through the function. So in C++ and Rust the function's
 * own return instructions are probed, which binutils' objdump finds. */
#include "sources/calls/sites.h"

#include <inttypes.h>
#include <string.h>

#include "util/file.h"
#include "util/helper.h"
#include "util/text.h"

#define MOST_FUNCTIONS 256

/* They return twice or on another stack, or look at their return address. Leading underscores are
 * left out. */
static const char *const unsafe_names[] = {
    "setjmp",      "sigsetjmp",  "vfork",     "clone",       "getcontext",
    "swapcontext", "setcontext", "dlopen",    "dlmopen",     "dlsym",
    "dlvsym",      "backtrace",  "cxa_throw", "cxa_rethrow", "start",
};

/* The C library's functions that call the program back, which may throw through them. */
static const char *const calling_back[] = {
    "qsort", "qsort_r", "bsearch", "lfind",        "lsearch",   "tsearch",
    "tfind", "tdelete", "twalk",   "twalk_r",      "tdestroy",  "ftw",
    "nftw",  "scandir", "glob",    "pthread_once", "call_once", "dl_iterate_phdr",
};

static const char *const unwinding_symbols[] = {"__cxa_throw", "__gxx_personality_v0",
                                                "rust_eh_personality"};

static bool is_unsafe(const char *name)
{
    const char *bare = name + strspn(name, "_");
    for (size_t i = 0; i < ARRAY_SIZE(unsafe_names); i++)
        if (text_equal(bare, unsafe_names[i]) && !text_equal(name, "start"))
            return true;
    return text_starts_with(name, "_Unwind_");
}

static bool is_go(const struct elf_file *file)
{
    return elf_file_section(file, ".gopclntab") || elf_file_section(file, ".go.buildinfo") ||
           elf_file_section(file, ".note.go.buildid");
}

static bool may_unwind(const struct site_search *search)
{
    for (size_t i = 0; i < ARRAY_SIZE(calling_back); i++)
        if (text_equal(search->name, calling_back[i]))
            return true;
    VEC_EACH (symbol, &search->file->symbols) {
        for (size_t i = 0; i < ARRAY_SIZE(unwinding_symbols); i++)
            if (elf_symbol_is_named(symbol, unwinding_symbols[i]))
                return true;
        /* All that a stripped Rust library shows of its panics. */
        if (!symbol->is_defined && elf_symbol_is_named(symbol, "_Unwind_RaiseException"))
            return true;
    }
    return false;
}

struct walk {
    const struct site_search *search;
    site_list functions; /* to look at: those that were named, and those that they jump to */
};

/* Without its address and the prefixes that change nothing here. */
static const char *instruction_of(const char *line, uint64_t *address)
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

/* The address in "jne    1139 <f+0x10>" or "cbz\tx0, 400 <f>"; 0 if it is no such jump. */
static uint64_t target_of(const char *instruction)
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

/* A tail call returns in place of its caller, with the same stack pointer. Where its code cannot
 * be known, the time ends at the jump. */
static void take_line(struct walk *walk, const char *line)
{
    const struct site_search *search = walk->search;
    uint64_t address = 0;
    const char *instruction = instruction_of(line, &address);
    if (!instruction)
        return;
    const uint64_t target = target_of(instruction);
    const struct elf_symbol *callee =
        target ? elf_file_function_around(search->file, target) : NULL;
    const bool always_jumps =
        text_starts_with(instruction, "jmp") || text_starts_with(instruction, "b\t");
    const bool leaves = always_jumps && !callee && (target || strstr(instruction, "(%rip)"));
    if (callee)
        site_list_add(&walk->functions, (struct site){callee->address});
    if (leaves || text_starts_with(instruction, "ret"))
        site_list_add(search->sites, (struct site){address});
    if (leaves)
        note_add(search->notes, NOTE_LOST, 0,
                 "%s may end by jumping to another library's function, whose time is left out",
                 search->name);
}

static int walk_function(struct walk *walk, uint64_t address)
{
    const struct site_search *search = walk->search;
    const struct elf_symbol *function = elf_file_function_around(search->file, address);
    if (!function || walk->functions.length > MOST_FUNCTIONS) {
        error_format(search->err, ENOTSUP, false,
                     "cannot time %s: a return probe would break exceptions, and its own returns "
                     "are too many or unknown",
                     search->name);
        return error_hint(search->err, "name one function with its parameters, or mark a region");
    }
    AUTO_FREE char *start = xasprintf("--start-address=%#" PRIx64, function->address);
    AUTO_FREE char *stop =
        xasprintf("--stop-address=%#" PRIx64, function->address + function->size);
    const char *const argv[] = {"objdump", "-d", "--no-show-raw-insn", start,
                                stop,      "--", search->file->path,   NULL};
    AUTO_BUFFER struct buffer listing = {0};
    AUTO(string_list_free) string_list lines = {0};
    if (!helper_capture(argv, NULL, &listing)) {
        error_format(search->err, ELIBACC, false,
                     "cannot time %s: a return probe would break exceptions, and finding its "
                     "returns needs objdump",
                     search->name);
        return error_hint(search->err, "install the package binutils");
    }
    text_split(buffer_text(&listing), '\n', &lines);
    VEC_EACH (line, &lines)
        take_line(walk, *line);
    return 0;
}

int sites_of_returns(const struct site_search *search, const site_list *entries)
{
    if (is_go(search->file) || is_unsafe(search->name)) {
        error_format(search->err, ENOTSUP, false,
                     "cannot time %s: a return probe would break the program, as %s", search->name,
                     is_go(search->file) ? "Go moves its stacks"
                                         : "that function depends on its return address");
        return error_hint(search->err, "its calls can be counted, without .time");
    }
    if (!may_unwind(search))
        return 0;
    struct walk walk = {search};
    int result = 0;
    VEC_EACH (entry, entries)
        site_list_add(&walk.functions, *entry);
    for (size_t i = 0; result == 0 && i < walk.functions.length; i++)
        result = walk_function(&walk, walk.functions.items[i].address);
    site_list_free(&walk.functions);
    if (result == 0 && !search->sites->length)
        return error_set(search->err, ENOTSUP, "cannot time %s: it has no return", search->name);
    return result;
}
