#include "sources/calls/probes.h"

#include <fcntl.h>

#include "util/elf_file.h"
#include "util/file.h"
#include "util/helper.h"
#include "util/text.h"

#define LONGEST_LISTING ((size_t)64 << 20)
#define FIRST_LINE_SIZE 256 /* as much of a script as the kernel reads */

static void add_file(string_list *files, const char *path)
{
    if (!string_list_has(files, path))
        string_list_add(files, path);
}

/* The path after "#!", for the caller to free; or NULL. */
static char *script_interpreter(const char *path)
{
    char line[FIRST_LINE_SIZE + 1] = "";
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || read(fd, line, FIRST_LINE_SIZE) < 0 || !text_starts_with(line, "#!"))
        return NULL;
    const char *start = line + 2 + strspn(line + 2, " \t");
    return xstrndup(start, strcspn(start, " \t\n"));
}

/* "\tNAME => PATH (ADDRESS)" or "\tPATH (ADDRESS)" */
static void add_listed_library(string_list *files, char *line)
{
    char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
    if (!address)
        return;
    *address = '\0';
    const char *path = text_trim(arrow && arrow < address ? arrow + strlen(" =>") : line);
    if (access(path, F_OK) == 0)
        add_file(files, path);
}

void code_files_of_program(const char *path, string_list *files)
{
    AUTO_FREE char *interpreter = script_interpreter(path);
    /* Without links, since $ORIGIN is the directory of the file itself. */
    AUTO_FREE char *program = realpath(interpreter ? interpreter : path, NULL);
    if (!program)
        return;
    add_file(files, program);
    AUTO_FREE char *linker = program_dynamic_linker(program);
    AUTO_BUFFER struct buffer listing = {0};
    AUTO(string_list_free) string_list lines = {0};
    /* Only the dynamic linker knows where it will find each library, so ask it, as ldd does. */
    if (linker)
        helper_capture((const char *const[]){linker, "--list", program, NULL}, NULL, &listing);
    text_split(buffer_text(&listing), '\n', &lines);
    VEC_EACH (line, &lines)
        add_listed_library(files, *line);
}

/* "START-END r-xp OFFSET DEVICE INODE PATH" */
static void add_mapped_file(string_list *files, pid_t pid, const char *line)
{
    const char *access_mode = strchr(line, ' '), *path = strchr(line, '/');
    if (!access_mode || !path || path < access_mode + 4 || access_mode[3] != 'x')
        return;
    char *end = NULL;
    const unsigned long first = strtoul(line, &end, 16), last = strtoul(end + 1, NULL, 16);
    /* The process may have another root, and the file may have been replaced. */
    AUTO_FREE char *file = text_ends_with(path, " (deleted)")
                               ? xasprintf("/proc/%d/map_files/%lx-%lx", pid, first, last)
                               : xasprintf("/proc/%d/root%s", pid, path);
    add_file(files, file);
}

void code_files_of_process(pid_t pid, string_list *files)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
    AUTO_BUFFER struct buffer maps = {0};
    AUTO(string_list_free) string_list lines = {0};
    file_read_all(path, LONGEST_LISTING, &maps);
    text_split(buffer_text(&maps), '\n', &lines);
    VEC_EACH (line, &lines)
        add_mapped_file(files, pid, *line);
}
