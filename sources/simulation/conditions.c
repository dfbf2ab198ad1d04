/* conditions.c - what simulated counts depend on besides the program: valgrind, the C library, the
 * environment, and the CPU features that valgrind passes on, by which libraries choose their code.
 */
#include <link.h>

#include "sources/simulation/valgrind.h"
#include "util/file.h"
#include "util/helper.h"
#include "util/text.h"

#define CPUINFO_LIMIT ((size_t)16 << 20)

static const char *const features[] = {
    "pni",    "ssse3",  "cx16",    "abm",  "avx",     "avx2",     "bmi1",    "bmi2", "fma",  "f16c",
    "rdrand", "rdseed", "atomics", "fphp", "asimdhp", "asimdrdm", "asimddp", "sha3", "i8mm", "bf16",
};

static char *describe_valgrind(const struct valgrind *valgrind)
{
    AUTO(helper_stop) struct helper helper = {0};
    const char *const words[] = {valgrind->path, "--tool=callgrind", "--command-line-only=yes",
                                 "--version", NULL};
    const char *line = helper_start(&helper, words) == 0 ? helper_read_line(&helper) : NULL;
    return xstrdup(line ? line : "unknown");
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void append_build_id(struct buffer *text, const uint8_t *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof(note));
        const uint8_t *id = notes + at + sizeof(note) + padded(note.n_namesz);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz >= 4)
            buffer_printf(text, " (build %02x%02x%02x%02x)", id[0], id[1], id[2], id[3]);
        at += sizeof(note) + padded(note.n_namesz) + padded(note.n_descsz);
    }
}

/* A distribution's patches change the code and leave the version. */
static int find_build_id(struct dl_phdr_info *object, size_t size, void *text)
{
    if (!strstr(object->dlpi_name, "/libc.so") && !strstr(object->dlpi_name, "/ld-musl"))
        return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
            append_build_id(text, (const uint8_t *)(object->dlpi_addr + segment->p_vaddr),
                            segment->p_memsz);
    return 1;
}

/* The system's, which cstat itself has loaded. */
static char *describe_c_library(void)
{
    struct buffer text = {0};
    char version[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, version, sizeof(version));
    buffer_append_text(&text, *version ? version : "not glibc");
    dl_iterate_phdr(find_build_id, &text);
    return buffer_release(&text);
}

static char *describe_cpu_features(void)
{
    AUTO_BUFFER struct buffer cpuinfo = {0};
    AUTO(string_list_free) string_list present = {0};
    struct buffer text = {0};
    file_read_all("/proc/cpuinfo", CPUINFO_LIMIT, &cpuinfo);
    AUTO_FREE char *flags = file_find_field(buffer_text(&cpuinfo), "flags");
    AUTO_FREE char *arm_flags = file_find_field(buffer_text(&cpuinfo), "Features");
    text_split(flags ? flags : arm_flags ? arm_flags : "", ' ', &present);
    for (size_t i = 0; i < ARRAY_SIZE(features); i++)
        if (string_list_has(&present, features[i]))
            buffer_printf(&text, "%s%s", text.length ? " " : "", features[i]);
    buffer_append_text(&text, text.length ? "" : "none");
    return buffer_release(&text);
}

/* A C library spends some 500 instructions on each. */
static char *count_variables(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    return xasprintf("%zu", count);
}

void valgrind_set_conditions(const struct valgrind *valgrind, condition_list *conditions)
{
    AUTO_FREE char *version = describe_valgrind(valgrind);
    AUTO_FREE char *library = describe_c_library();
    AUTO_FREE char *cpu = describe_cpu_features();
    AUTO_FREE char *variables = count_variables();
    condition_set(conditions, "the number of environment variables", variables, NULL, false);
    condition_set(conditions, "the version of valgrind", version, NULL, false);
    condition_set(conditions, "the C library", library, NULL, false);
    condition_set(conditions, "the CPU's features", cpu, NULL, false);
}
