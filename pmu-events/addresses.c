
#include <ctype.h>
#include <limits.h>

#include "pmu-events/forms.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define KALLSYMS_LIMIT (256U << 20)

static int find_in_file(const char *path, const char *name, struct symbol *symbol,
                        struct error *err)
{
    TRY(symbol_find(path, name, symbol, err));
    if (symbol->is_ambiguous)
        return error_set(err, EINVAL, "%s has several symbols '%s': give the address", path, name);
    if (symbol->kind == SYMBOL_THREAD_LOCAL || symbol->kind == SYMBOL_INDIRECT_FUNCTION)
        return error_set(err, EINVAL, "'%s' is %s, so it has no fixed address", name,
                         symbol->kind == SYMBOL_THREAD_LOCAL ? "thread-local" : "an IFUNC");
    return 0;
}

static int find_in_program(const char *program, const char *name, struct symbol *symbol,
                           struct error *err)
{
    AUTO_FREE char *path = program_find(program);
    if (!path)
        return error_set(err, ENOENT, "cannot find the program '%s', for its symbols", program);
    TRY(find_in_file(path, name, symbol, err));
    if (symbol->is_fixed)
        return 0;
    error_format(err, EINVAL, false, "%s is position-independent, so '%s' has no fixed address",
                 path, name);
    return error_hint(err, "link it with -no-pie, or start it and attach with -p");
}

/* Where a process has the start of its executable; 0 if that cannot be seen. */
static uint64_t load_address(const char *link, uint64_t pid)
{
    char path[PATH_MAX] = {0};
    AUTO_FREE char *maps = file_read_text("/proc/%d/maps", (int)pid);
    if (!maps || readlink(link, path, sizeof(path) - 1) < 0)
        return 0;
    AUTO_FREE char *ending = xasprintf(" %s\n", path);
    const char *line = strstr(maps, ending);
    while (line && line > maps && line[-1] != '\n')
        line--;
    return line ? strtoull(line, NULL, 16) : 0;
}

static int find_in_task(const char *tasks, const char *name, struct symbol *symbol,
                        struct error *err)
{
    uint64_t pid = 0;
    if (!number_parse_u64(tasks, 10, &pid) || pid > INT_MAX)
        return error_set(err, ENOENT, "a symbol needs one process to be in, not '%s'", tasks);
    AUTO_FREE char *link = xasprintf("/proc/%d/exe", (int)pid);
    TRY(find_in_file(link, name, symbol, err));
    const uint64_t base = load_address(link, pid);
    if (!base)
        return error_set(err, EIO, "cannot see where process %s has its program", tasks);
    symbol->address += base - symbol->link_base;
    return 0;
}

/* A line is "ADDRESS KIND NAME", and for a module's symbol a tab and the module. */
static size_t search_kernel(const char *name, struct symbol *symbol)
{
    AUTO_BUFFER struct buffer content = {0};
    AUTO_FREE char *word = xasprintf(" %s", name);
    size_t matches = 0;
    file_read_all("/proc/kallsyms", KALLSYMS_LIMIT, &content);
    const char *text = buffer_text(&content);
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        if (at == text || !strchr("\t\n", at[strlen(word)]))
            continue;
        const char *feed = memrchr(text, '\n', (size_t)(at - text));
        *symbol = (struct symbol){
            .kind = tolower((unsigned char)at[-1]) == 't' ? SYMBOL_FUNCTION : SYMBOL_DATA,
            .address = strtoull(feed ? feed + 1 : text, NULL, 16),
        };
        matches++;
    }
    return matches;
}

static int find_in_kernel(const char *name, struct symbol *symbol, struct error *err)
{
    const size_t matches = search_kernel(name, symbol);
    if (!matches)
        return error_set(err, ENOENT, "the kernel has no symbol '%s'", name);
    if (!symbol->address)
        return error_set(err, EACCES, "the kernel hides its addresses from this user");
    if (matches > 1)
        return error_set(err, EINVAL, "the kernel has several symbols '%s': give the address",
                         name);
    return 0;
}

/* Never one place after another: what a stripped program lacks must not become the kernel's. */
int address_of_symbol(const struct event_catalog *catalog, const char *name, struct symbol *symbol,
                      struct error *err)
{
    if (catalog->tasks)
        return find_in_task(catalog->tasks, name, symbol, err);
    if (catalog->program)
        return find_in_program(catalog->program, name, symbol, err);
    if (catalog->counts_cpus)
        return find_in_kernel(name, symbol, err);
    return error_set(err, EINVAL, "the symbol '%s' needs one program to be in", name);
}
