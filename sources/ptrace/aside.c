/* aside.c - get out of the way of a program that would not work under ptrace.
 * A thread has only one tracer, so a debugger or LeakSanitizer could not trace what cstat does. And
 * the kernel withholds a program's privilege if it is traced at its exec. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "sources/ptrace/internal.h"
#include "util/file.h"
#include "util/proc.h"

#define LARGEST_STRING_TABLE (16 << 20)

static const struct {
    const char *name, *reason; /* with its NUL, the end of a symbol's or a library's name */
    bool is_prefix;
} signs[] = {
    {"libasan.so", "is built with a sanitizer", true},
    {"liblsan.so", "is built with a sanitizer", true},
    {"libclang_rt.asan", "is built with a sanitizer", true},
    {"__lsan_do_leak_check", "is built with a sanitizer"},
    {"ptrace", "may use ptrace itself"},
};

static const char *find_sign(int fd, const ElfW(Shdr) * strings)
{
    if (strings->sh_size > LARGEST_STRING_TABLE)
        return NULL;
    AUTO_FREE char *text = xcalloc(strings->sh_size + 1, 1);
    const ssize_t size = pread(fd, text, strings->sh_size, (off_t)strings->sh_offset);
    for (size_t i = 0; size > 0 && i < ARRAY_SIZE(signs); i++)
        if (memmem(text, (size_t)size, signs[i].name, strlen(signs[i].name) + !signs[i].is_prefix))
            return signs[i].reason;
    return NULL;
}

/* Looks among the names that the dynamic linker uses. This runs at the first exec of each program,
 * while the program waits, so it reads the few bytes itself rather than load libelf. */
static const char *inspect(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ElfW(Ehdr) file;
    ElfW(Shdr) section;
    if (pread(fd, &file, sizeof(file), 0) != sizeof(file) || file.e_shentsize != sizeof(section))
        return NULL;
    for (size_t i = 0; i < file.e_shnum; i++)
        if (pread(fd, &section, sizeof(section), (off_t)(file.e_shoff + i * sizeof(section))) > 0 &&
            section.sh_type == SHT_STRTAB && section.sh_flags & SHF_ALLOC)
            return find_sign(fd, &section);
    return NULL;
}

/* The code makes an execve, and exits with 126 should that fail. The exec that has just ended will
 * yet overwrite the register of its result, so the code sets that one. */
#if defined(__x86_64__)
static const unsigned char exec_code[24] = {
    0xb8, 59,  0, 0, 0, 0x0f, 0x05, /* mov $SYS_execve, %eax; syscall */
    0xbf, 126, 0, 0, 0,             /* mov $126, %edi */
    0xb8, 231, 0, 0, 0, 0x0f, 0x05, /* mov $SYS_exit_group, %eax; syscall */
};
#define REGISTER_RESULT rax
#define REGISTER_PC rip
#define REGISTER_SP rsp
#define REGISTER_PATH rdi
#define REGISTER_ARGV rsi
#define REGISTER_ENVP rdx
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
static const uint32_t exec_code[6] = {
    0xaa0303e0, 0xd2801ba8, 0xd4000001, /* mov x0, x3; mov x8, #SYS_execve; svc #0 */
    0xd2800fc0, 0xd2800bc8, 0xd4000001, /* mov x0, #126; mov x8, #SYS_exit_group; svc #0 */
};
#define REGISTER_RESULT regs[0]
#define REGISTER_PC pc
#define REGISTER_SP sp
#define REGISTER_PATH regs[3]
#define REGISTER_ARGV regs[1]
#define REGISTER_ENVP regs[2]
#endif

#ifdef REGISTER_PC
static uintptr_t auxiliary_value(pid_t pid, unsigned long type)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/auxv", pid);
    AUTO_BUFFER struct buffer vector = {0};
    file_read_all(path, (size_t)getpagesize(), &vector);
    const unsigned long *words = (const void *)vector.data;
    for (size_t i = 0; i + 1 < vector.length / sizeof(*words); i += 2)
        if (words[i] == type)
            return words[i + 1];
    return 0;
}

/* Whether the name that the exec was given leads to the program, and not to a script of its. */
static bool names_program(pid_t pid, uintptr_t address, const struct stat *program)
{
    char name[PATH_MAX] = "";
    struct stat named;
    AUTO_FREE char *memory = xasprintf("/proc/%d/mem", pid);
    AUTO_CLOSE int fd = open(memory, O_RDONLY | O_CLOEXEC);
    if (pread(fd, name, sizeof(name) - 1, (off_t)address) <= 0)
        return false;
    AUTO_FREE char *path = xasprintf("/proc/%d/%s/%s", pid, *name == '/' ? "root" : "cwd", name);
    return stat(path, &named) == 0 && file_is_same(&named, program);
}

/* The program has yet to run an instruction, and its arguments and environment lie on its stack.
 * So it can make the same exec again once it is no longer traced. */
static bool arrange_second_exec(pid_t pid, const struct stat *program)
{
    struct user_regs_struct registers;
    struct iovec vector = {&registers, sizeof(registers)};
    const uintptr_t name = auxiliary_value(pid, AT_EXECFN);
    if (ptrace(PTRACE_GETREGSET, pid, (void *)NT_PRSTATUS, &vector) < 0 ||
        vector.iov_len != sizeof(registers) || !names_program(pid, name, program))
        return false;
    const long count = ptrace(PTRACE_PEEKDATA, pid, (uintptr_t)registers.REGISTER_SP, NULL);
    registers.REGISTER_PATH = name;
    registers.REGISTER_ARGV = registers.REGISTER_SP + sizeof(long);
    registers.REGISTER_ENVP = registers.REGISTER_ARGV + ((uintptr_t)count + 1) * sizeof(long);
    for (size_t at = 0; at < sizeof(exec_code); at += sizeof(long)) {
        long word = 0;
        memcpy(&word, (const char *)exec_code + at, sizeof(word));
        if (ptrace(PTRACE_POKETEXT, pid, (uintptr_t)registers.REGISTER_PC + at, word) < 0)
            return false;
    }
    return ptrace(PTRACE_SETREGSET, pid, (void *)NT_PRSTATUS, &vector) == 0;
}
#else
static bool arrange_second_exec(pid_t pid, const struct stat *program)
{
    return false;
}
#endif

const char *aside_reason(struct tracer *tracer, pid_t pid)
{
    char path[32];
    struct stat program;
    snprintf(path, sizeof(path), "/proc/%d/exe", pid);
    if (stat(path, &program) < 0) {
        AUTO_FREE char *name = errno == EACCES ? proc_name(pid) : NULL;
        if (name)
            note_add(&tracer->config->notes, NOTE_WARNING, 0,
                     "%s cannot be read; if it is set-user-ID, it ran without that under ptrace",
                     name);
        return NULL;
    }
    const uint64_t key[] = {program.st_dev, program.st_ino, (uint64_t)program.st_ctim.tv_sec,
                            (uint64_t)program.st_ctim.tv_nsec};
    const uint32_t number = key_index_add(&tracer->programs, key, sizeof(key));
    if (number == tracer->verdicts.length)
        *VEC_PUSH(&tracer->verdicts) =
            (struct program_verdict){inspect(path), geteuid() != 0 && program_adds_privilege(path)};
    const struct program_verdict *verdict = &tracer->verdicts.items[number];
    if (verdict->adds_privilege && arrange_second_exec(pid, &program))
        return "has privileges that ptrace would take away";
    if (verdict->adds_privilege)
        distortion_check_privilege(tracer->config, pid);
    return verdict->reason;
}

/* The kernel drops an ignored signal unless its receiver is traced. Most calls then restart unseen.
 */
void aside_check_signal(struct tracer *tracer, const struct tracee *tracee, int signal_number)
{
#ifdef REGISTER_RESULT
    struct user_regs_struct registers;
    struct iovec vector = {&registers, sizeof(registers)};
    if (ptrace(PTRACE_GETREGSET, tracee->tid, (void *)NT_PRSTATUS, &vector) == 0 &&
        vector.iov_len == sizeof(registers) && (long)registers.REGISTER_RESULT == -EINTR &&
        tracee_ignores(tracee, signal_number))
        note_add(&tracer->config->notes, NOTE_WARNING, 0,
                 "under ptrace, a signal that the program ignores made a call fail with EINTR");
#endif
}
