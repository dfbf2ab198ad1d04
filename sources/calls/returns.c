/* returns.c - choose how to see a function return, without breaking the program.
 * The kernel's return probe replaces the return address on the stack. That stops Go's runtime, and
 * ends a program that throws an exception through the function. So in C++ and Rust the function's
 * own return instructions are probed, which binutils' objdump finds. */
#include "sources/calls/sites.h"

#include <string.h>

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

/* A tail call returns in place of its caller, with the same stack pointer. Where its code cannot
 * be known, the time ends at the jump. */
static void take_line(struct walk *walk, const char *line)
{
    const struct site_search *search = walk->search;
    uint64_t address = 0;
    const char *instruction = code_instruction_of(line, &address);
    if (!instruction)
        return;
    const uint64_t target = code_target_of(instruction);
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
    AUTO(string_list_free) string_list lines = {0};
    if (!code_list(search->file, function, &lines)) {
        error_format(search->err, ELIBACC, false,
                     "cannot time %s: a return probe would break exceptions, and finding its "
                     "returns needs objdump",
                     search->name);
        return error_hint(search->err, "install the package binutils");
    }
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
