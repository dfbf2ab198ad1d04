#include "sources/syscalls/counter_name.h"

#include "util/text.h"

const char *syscall_aspect_suffix(enum syscall_aspect aspect)
{
    static const char suffixes[ASPECT_OTHER][12] = {"", "errors", "time", "in_progress"};
    return suffixes[aspect];
}

bool syscall_counter_split(const char *name, struct syscall_counter_name *parts)
{
    if (!text_starts_with(name, SYSCALL_PREFIX))
        return false;
    const char *syscall = name + strlen(SYSCALL_PREFIX);
    const size_t length = strcspn(syscall, ".");
    const char *suffix = syscall + length + (syscall[length] == '.');
    if (!length || length >= SYSCALL_PART_SIZE || strlen(suffix) >= SYSCALL_PART_SIZE ||
        (syscall[length] && !*suffix))
        return false;
    *parts = (struct syscall_counter_name){.aspect = ASPECT_CALLS};
    memcpy(parts->syscall, syscall, length);
    memcpy(parts->suffix, suffix, strlen(suffix));
    while (parts->aspect < ASPECT_OTHER &&
           !text_equal(suffix, syscall_aspect_suffix(parts->aspect)))
        parts->aspect++;
    return true;
}
