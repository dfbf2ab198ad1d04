/* abi.h - the calling conventions of syscalls and the meaning of their results.
 * BPF programs include it too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum syscall_abi {
    ABI_X86_64,
    ABI_I386,
    ABI_ARM64,
    ABI_ARM,
    ABI_RISCV64,
    ABI_PPC64,
    ABI_S390X,
    ABI_COUNT
};

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)
#define ABI_NATIVE ABI_X86_64
#define ABI_COMPAT ABI_I386
#elif defined(__aarch64__) || defined(__TARGET_ARCH_arm64)
#define ABI_NATIVE ABI_ARM64
#define ABI_COMPAT ABI_ARM
#elif defined(__riscv) && __riscv_xlen == 64
#define ABI_NATIVE ABI_RISCV64
#elif defined(__powerpc64__)
#define ABI_NATIVE ABI_PPC64
#elif defined(__s390x__)
#define ABI_NATIVE ABI_S390X
#else
#error "cstat does not know this architecture's syscalls: see scripts/syscall_numbers.py"
#endif

/* There, 32-bit programs use the same numbers for the calls that both have. */
#ifndef ABI_COMPAT
#define ABI_COMPAT ABI_NATIVE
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
    if (abi == ABI_I386 || abi == ABI_ARM || abi == ABI_S390X)
        return number == 119 || number == 173;
    if (abi == ABI_PPC64)
        return number == 119 || number == 172;
    return number == (abi == ABI_X86_64 ? 15 : 139);
}

/* exit and exit_group. */
static inline bool syscall_never_returns(enum syscall_abi abi, int32_t number)
{
    if (abi == ABI_I386 || abi == ABI_PPC64)
        return number == 1 || number == (abi == ABI_I386 ? 252 : 234);
    if (abi == ABI_ARM || abi == ABI_S390X)
        return number == 1 || number == 248;
    return abi == ABI_X86_64 ? number == 60 || number == 231 : number == 93 || number == 94;
}
