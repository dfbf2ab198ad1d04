#include "sources/syscalls/names.h"

#include <errno.h>
#include <stdio.h>

#include "util/number.h"
#include "util/text.h"

enum row_index {
#define SYSCALL(name, ...) ROW_##name,
#include "sources/syscalls/numbers.def"
#undef SYSCALL
};

static const struct row {
    char name[SYSCALL_NAME_SIZE];
    int16_t numbers[ABI_COUNT];
} rows[] = {
#define SYSCALL(name, ...) {#name, {__VA_ARGS__}},
#include "sources/syscalls/numbers.def"
#undef SYSCALL
};

/* One more than a row's index, at one more than its number. The -1s all land in slot 0. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
static const uint16_t rows_by_number[ABI_COUNT][SYSCALL_NUMBER_LIMIT + 1] = {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a designated initializer */
#define SLOT(abi, number, row) [abi][(number) + 1] = (row) + 1
#define SYSCALL(name, x86_64, i386, arm64, arm, riscv64, ppc64, s390x)                             \
    SLOT(ABI_X86_64, x86_64, ROW_##name), SLOT(ABI_I386, i386, ROW_##name),                        \
        SLOT(ABI_ARM64, arm64, ROW_##name), SLOT(ABI_ARM, arm, ROW_##name),                        \
        SLOT(ABI_RISCV64, riscv64, ROW_##name), SLOT(ABI_PPC64, ppc64, ROW_##name),                \
        SLOT(ABI_S390X, s390x, ROW_##name),
#include "sources/syscalls/numbers.def"
#undef SYSCALL
};
#pragma GCC diagnostic pop

const char *syscall_name(enum syscall_abi abi, int32_t number)
{
    if (number < 0 || number >= SYSCALL_NUMBER_LIMIT || !rows_by_number[abi][number + 1])
        return NULL;
    return rows[rows_by_number[abi][number + 1] - 1].name;
}

const char *syscall_label(enum syscall_abi abi, int32_t number, char spare[SYSCALL_NAME_SIZE])
{
    const char *name = syscall_name(abi, number);
    if (!name)
        snprintf(spare, SYSCALL_NAME_SIZE, "nr_%d", number);
    return name ? name : spare;
}

static int compare_with_row(const void *name, const void *row)
{
    return strcmp(name, ((const struct row *)row)->name);
}

static const struct row *find_row(const char *name)
{
    return bsearch(name, rows, ARRAY_SIZE(rows), sizeof(rows[0]), compare_with_row);
}

int32_t syscall_number(enum syscall_abi abi, const char *name)
{
    const struct row *row = find_row(name);
    return row ? row->numbers[abi] : -1;
}

const char *syscall_name_at(size_t index)
{
    return index < ARRAY_SIZE(rows) ? rows[index].name : NULL;
}

bool syscall_is_named(const char *name)
{
    return find_row(name) != NULL;
}

/* NULL if it has none. */
static const char *errno_name(uint32_t code)
{
    static const char names[][16] = {
#define ERRNO(name) [name] = #name,
#include "errno_names.inc"
    };
    return code < ARRAY_SIZE(names) && names[code][0] ? names[code] : NULL;
}

const char *errno_label(uint32_t code, char spare[SYSCALL_NAME_SIZE])
{
    const char *name = errno_name(code);
    if (!name)
        snprintf(spare, SYSCALL_NAME_SIZE, "E%u", code);
    return name ? name : spare;
}

uint32_t errno_from_label(const char *label)
{
    static const struct {
        char name[12];
        uint32_t code;
    } aliases[] = {{"EWOULDBLOCK", EWOULDBLOCK}, {"ENOTSUP", ENOTSUP}, {"EDEADLOCK", EDEADLOCK}};
    uint64_t number = 0;
    if (label[0] == 'E' && number_parse_u64(label + 1, 10, &number))
        return number <= SYSCALL_HIGHEST_ERRNO ? (uint32_t)number : 0;
    for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
        if (text_equal(label, aliases[i].name))
            return aliases[i].code;
    for (uint32_t code = 1; code <= SYSCALL_HIGHEST_ERRNO; code++)
        if (text_equal(label, errno_name(code)))
            return code;
    return 0;
}
