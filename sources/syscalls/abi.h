/* abi.h - the calling conventions of syscalls and the meaning of their results.
 * BPF programs include it too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum syscall_abi { ABI_X86_64, ABI_I386, ABI_ARM64, ABI_ARM, ABI_COUNT };

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)
#define ABI_NATIVE ABI_X86_64
#define ABI_COMPAT ABI_I386
#elif defined(__aarch64__) || defined(__TARGET_ARCH_arm64)
#define ABI_NATIVE ABI_ARM64
#define ABI_COMPAT ABI_ARM
#else
#error "cstat knows the syscalls of x86-64 and arm64 only"
#endif

/* Named numbers lie below this; a program may pass any int. */
#define SYSCALL_NUMBER_LIMIT 512
#define SYSCALL_ARGUMENTS 6
#define SYSCALL_HIGHEST_ERRNO 4095

/* A signal interrupted the call. The program never sees this code: it gets EINTR or a retry. */
static inline bool syscall_result_is_restart(int64_t result)
{
    return result >= -516 && result <= -512;
}

/* The errno that the program sees, or 0. Not for sigreturn, whose result is a restored register. */
static inline uint32_t syscall_result_errno(int64_t result)
{
    const bool failed = result < 0 && result >= -SYSCALL_HIGHEST_ERRNO;
    return failed && !syscall_result_is_restart(result) ? (uint32_t)-result : 0;
}

static inline bool syscall_is_sigreturn(enum syscall_abi abi, int32_t number)
{
    if (abi == ABI_I386 || abi == ABI_ARM)
        return number == 119 || number == 173;
    return number == (abi == ABI_X86_64 ? 15 : 139);
}

/* exit and exit_group. */
static inline bool syscall_never_returns(enum syscall_abi abi, int32_t number)
{
    if (abi == ABI_I386 || abi == ABI_ARM)
        return number == 1 || number == (abi == ABI_I386 ? 252 : 248);
    return abi == ABI_X86_64 ? number == 60 || number == 231 : number == 93 || number == 94;
}
