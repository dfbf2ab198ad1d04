/* filter.c - the seccomp program that stops the command at the chosen syscalls only. */
#include <endian.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>

#include "sources/ptrace/internal.h"
#include "sources/syscalls/names.h"

#define LOW_WORD (BYTE_ORDER == BIG_ENDIAN ? sizeof(uint32_t) : 0)
#define LOAD (BPF_LD | BPF_W | BPF_ABS)

static void emit(struct buffer *program, uint16_t code, uint32_t value, uint8_t skip_if_false)
{
    const struct sock_filter instruction = {code, 0, skip_if_false, value};
    buffer_append(program, &instruction, sizeof(instruction));
}

static void emit_stop_if(struct buffer *program, uint16_t test, uint32_t value)
{
    emit(program, BPF_JMP | test | BPF_K, value, 1);
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_TRACE, 0);
}

static void emit_abi(struct buffer *program, enum syscall_abi abi, const uint8_t *wants)
{
    emit(program, LOAD, offsetof(struct seccomp_data, nr), 0);
    for (uint32_t number = 0; number <= SYSCALL_NUMBER_LIMIT; number++)
        if (wants[number])
            emit_stop_if(program, number < SYSCALL_NUMBER_LIMIT ? BPF_JEQ : BPF_JGE, number);
    /* A child that ptrace cannot follow gets a note, so the clone that makes one must stop.
     * A filter cannot read the flags of clone3. */
    emit_stop_if(program, BPF_JEQ, (uint32_t)syscall_number(abi, "clone3"));
    emit(program, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)syscall_number(abi, "clone"), 3);
    emit(program, LOAD, offsetof(struct seccomp_data, args) + LOW_WORD, 0);
    emit_stop_if(program, BPF_JSET, CLONE_UNTRACED);
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
}

void filter_choose(struct syscall_wants *chosen, const struct syscall_wants *more, bool with_names)
{
    for (size_t i = 0; i <= SYSCALL_NUMBER_LIMIT; i++) {
        chosen->native[i] |= more->native[i];
        chosen->compat[i] |= more->compat[i];
    }
    if (!with_names)
        return;
    chosen->native[syscall_number(ABI_NATIVE, "prctl")] |= WANT_CALLS;
    chosen->compat[syscall_number(ABI_COMPAT, "prctl")] |= WANT_CALLS;
}

void filter_compile(const struct syscall_wants *chosen, struct buffer *program)
{
    AUTO_BUFFER struct buffer compat = {0};
    emit_abi(&compat, ABI_COMPAT, chosen->compat);
    emit(program, LOAD, offsetof(struct seccomp_data, arch), 0);
    emit(program, BPF_JMP | BPF_JSET | BPF_K, __AUDIT_ARCH_64BIT, 1);
    emit(program, BPF_JMP | BPF_JA, (uint32_t)(compat.length / sizeof(struct sock_filter)), 0);
    buffer_append(program, compat.data, compat.length);
    emit_abi(program, ABI_NATIVE, chosen->native);
}
