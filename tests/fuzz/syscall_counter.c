/* The names of syscall counters, from -e and from recordings. */
#include "sources/syscalls/selector.h"
#include "tests/fuzz/fuzz.h"
#include "util/alloc.h"

/* What parses asks for something, and the kernel is told to count what it takes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = xasprintf(SYSCALL_PREFIX "%.*s", (int)size, (const char *)data);
    struct selector selector;
    struct syscall_wants wants = {0};
    struct error err;
    char spare[SYSCALL_NAME_SIZE];
    if (selector_parse(name, &selector, &err) < 0)
        return 0;
    selector_add_wants(&selector, false, &wants);
    const bool takes_first =
        selector_takes_syscall(&selector, ABI_NATIVE, 0, syscall_label(ABI_NATIVE, 0, spare));
    if (!selector.aspects || takes_first != (wants.native[0] != 0))
        abort();
    return 0;
}
