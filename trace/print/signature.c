#include "trace/print/signature.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "util/text.h"

/* If the bits `mask` of argument `deciding` are `value`, argument `index` is of this kind. */
struct refinement {
    char call[12];
    uint8_t index, deciding;
    uint32_t mask, value;
    char kind[16];
};

#define WHOLE UINT32_MAX
#define CREATES (O_CREAT | (O_TMPFILE & ~O_DIRECTORY))
#define FUTEX_COMMAND ((uint32_t)FUTEX_CMD_MASK)
#define SOCKET_OPTIONS(call)                                                                       \
    {call, 2, 1, WHOLE, SOL_SOCKET, "socket_option"},                                              \
        {call, 2, 1, WHOLE, IPPROTO_TCP, "tcp_option"},                                            \
        {call, 2, 1, WHOLE, IPPROTO_IP, "ip_option"},                                              \
    {                                                                                              \
        call, 2, 1, WHOLE, IPPROTO_IPV6, "ipv6_option"                                             \
    }

/* The rows of a call stay together. */
static const struct refinement refinements[] = {
    {"open", 2, 1, CREATES, 0, "unused"},
    {"openat", 3, 2, CREATES, 0, "unused"},
    {"mmap", 4, 3, MAP_ANONYMOUS, MAP_ANONYMOUS, "unused"},
    {"mmap2", 4, 3, MAP_ANONYMOUS, MAP_ANONYMOUS, "unused"},
    {"mremap", 4, 3, MREMAP_FIXED | MREMAP_DONTUNMAP, 0, "unused"},
    {"fcntl", 2, 1, WHOLE, F_GETFD, "unused"},
    {"fcntl", 2, 1, WHOLE, F_GETFL, "unused"},
    {"fcntl", 2, 1, WHOLE, F_SETFD, "setfd"},
    {"fcntl", 2, 1, WHOLE, F_SETFL, "open"},
    {"fcntl", 2, 1, WHOLE, F_DUPFD, "int"},
    {"fcntl", 2, 1, WHOLE, F_DUPFD_CLOEXEC, "int"},
    {"fcntl", 2, 1, WHOLE, F_SETPIPE_SZ, "int"},
    {"fcntl", 2, 1, WHOLE, F_SETOWN, "pid"},
    {"fcntl", 2, 1, WHOLE, F_SETSIG, "signal"},
    {"fcntl", 2, 1, WHOLE, F_ADD_SEALS, "seals"},
    {"futex", 3, 1, FUTEX_COMMAND, FUTEX_WAKE, "unused"},
    {"futex", 4, 1, FUTEX_COMMAND & ~FUTEX_WAKE, FUTEX_WAIT, "unused"},
    {"futex", 5, 1, FUTEX_COMMAND & ~FUTEX_WAKE, FUTEX_WAIT, "unused"},
    {"prctl", 1, 0, WHOLE, PR_SET_PDEATHSIG, "signal"},
    {"socket", 2, 0, WHOLE, AF_INET, "ip_protocol"},
    {"socket", 2, 0, WHOLE, AF_INET6, "ip_protocol"},
    {"socket", 2, 0, WHOLE, AF_NETLINK, "netlink"},
    SOCKET_OPTIONS("getsockopt"),
    SOCKET_OPTIONS("setsockopt"),
    {""},
};

/* What follows the name on its line, or NULL. */
static const char *find_line(const char *abi, const char *name)
{
    char start[64];
    const int length = snprintf(start, sizeof(start), "\n%s%s%s", abi, *abi ? "/" : "", name);
    for (const char *at = strstr(signature_table, start); at; at = strstr(at + 1, start))
        if (at[length] == ' ' || at[length] == '\n')
            return at + length;
    return NULL;
}

/* Leaves in `name` the call whose line it is. */
static const char *find_line_or_variant(const char *abi, char *name)
{
    static const char suffixes[][8] = {"_time64", "64", "32"};
    const char *line = find_line(abi, name);
    line = line ? line : find_line("", name);
    for (size_t i = 0; !line && i < ARRAY_SIZE(suffixes); i++) {
        if (text_ends_with(name, suffixes[i])) {
            name[strlen(name) - strlen(suffixes[i])] = '\0';
            return find_line("", name);
        }
    }
    return line;
}

static const char *take_word(const char *at, char *word, size_t size)
{
    const size_t length = strcspn(at, ": \n"), kept = MIN(length, size - 1);
    memcpy(word, at, kept);
    word[kept] = '\0';
    return at + length;
}

static const char *take_kind(const char *at, struct kind *kind, bool *is_known)
{
    char name[sizeof(symbol_table[0].name)];
    at = take_word(at, name, sizeof(name));
    *is_known &= kind_find(name, kind);
    return at;
}

static bool parse_line(struct signature *signature, const char *at)
{
    bool is_known = true;
    while (at[0] == ' ' && at[1] != '=' && signature->count < SYSCALL_ARGUMENTS) {
        struct parameter *parameter = &signature->parameters[signature->count++];
        at = take_word(at + 1, parameter->name, sizeof(parameter->name));
        if (*at == ':')
            at = take_kind(at + 1, &parameter->kind, &is_known);
    }
    struct kind result = {KIND_LONG};
    if (text_starts_with(at, " ="))
        at = take_kind(at + strlen(" ="), &result, &is_known);
    signature->result = result.id;
    return is_known && *at == '\n';
}

bool signature_find(struct signature *signature, const char *name, enum syscall_abi abi)
{
    static const char abis[ABI_COUNT][8] = {"x86_64",  "i386",  "arm64", "arm",
                                            "riscv64", "ppc64", "s390x"};
    const bool is_32_bits = abi == ABI_I386 || abi == ABI_ARM;
    char base[sizeof(signature->name)];
    *signature = (struct signature){.is_32_bits = is_32_bits};
    take_word(name, signature->name, sizeof(signature->name));
    memcpy(base, signature->name, sizeof(base));
    const char *line = find_line_or_variant(abis[abi], base);
    const bool is_known = parse_line(signature, line ? line : " arg0 arg1 arg2 arg3 arg4 arg5\n");
    /* The older calls of 32-bit programs have a narrower timespec. */
    for (uint32_t i = 0; is_32_bits && i < signature->count; i++)
        if (signature->parameters[i].kind.id == KIND_TIMESPEC && !text_ends_with(name, "_time64"))
            signature->parameters[i].kind.id = KIND_HEX;
    for (size_t i = 0; refinements[i].call[0] && !signature->refinements; i++)
        if (text_equal(refinements[i].call, base))
            signature->refinements = &refinements[i];
    return line && is_known;
}

struct kind signature_kind(const struct signature *signature, uint32_t index,
                           const uint64_t values[SYSCALL_ARGUMENTS])
{
    struct kind kind = signature->parameters[index].kind;
    const struct refinement *first = signature->refinements;
    for (const struct refinement *row = first; row && text_equal(row->call, first->call); row++)
        if (row->index == index && (values[row->deciding] & row->mask) == row->value)
            kind_find(row->kind, &kind);
    return kind;
}
