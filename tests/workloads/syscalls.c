/* syscalls.c - make syscalls whose numbers and results are known: syscalls NAME [NUMBER].
 * getppid is the marker, since the C library never calls it by itself. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "syscalls: line %d: %s\n", __LINE__, #condition);                      \
            _exit(99);                                                                             \
        }                                                                                          \
    } while (0)

static int never_written[2], wake[2];
static long amount;

static void mark(long times)
{
    for (long i = 0; i < times; i++)
        syscall(SYS_getppid);
}

static pthread_t spawn(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

static void reap(pid_t pid)
{
    int status = 1;
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

/* Uses neither read nor getppid. Under ptrace, a thread that is only stopped is not "S". */
static bool is_asleep_in(pid_t tid, long number)
{
    char text[2][256] = {"", ""}, path[64];
    for (int i = 0; i < 2; i++) {
        snprintf(path, sizeof(path), "/proc/%d/%s", tid, i ? "stat" : "syscall");
        const int fd = open(path, O_RDONLY);
        CHECK(fd >= 0 && pread(fd, text[i], sizeof(text[i]) - 1, 0) > 0);
        close(fd);
    }
    return text[0][0] != 'r' && strtol(text[0], NULL, 10) == number && strstr(text[1], ") S ");
}

static void await_sleep(const volatile pid_t *tid, long number)
{
    while (!*tid || !is_asleep_in(*tid, number))
        usleep(1000);
}

static void *block_for_ever(void *tid)
{
    char byte;
    *(volatile pid_t *)tid = gettid();
    CHECK(read(never_written[0], &byte, 1) < 0 && false);
    return NULL;
}

static void await_input(void)
{
    char byte;
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6 && read(STDIN_FILENO, &byte, 1) >= 0);
}

static void *mark_amount(void *name)
{
    if (name)
        prctl(PR_SET_NAME, name);
    mark(amount);
    return NULL;
}

static void run_mark(void)
{
    mark(amount);
}

/* Four clones, and the marker `amount` times in each. */
static void run_threads(void)
{
    for (int i = 0; i < 4; i++)
        join(spawn(mark_amount, (char[]){'w', (char)('0' + i), 0}));
}

static void run_flood(void)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        threads[i] = spawn(mark_amount, NULL);
    for (int i = 0; i < 8; i++)
        join(threads[i]);
}

static void exec_marker(void)
{
    execl("/proc/self/exe", "syscalls", "mark", "5", NULL);
    _exit(99);
}

static void run_forkexec(void)
{
    for (int i = 0; i < 10; i++) {
        const pid_t pid = fork();
        if (pid == 0)
            exec_marker();
        reap(pid);
    }
}

static void run_vfork(void)
{
    for (int i = 0; i < 10; i++) {
        const pid_t pid = vfork(); // NOLINT: it is what is tested
        if (pid == 0)
            _exit(0);
        reap(pid);
    }
}

static void *exec_later(void *leader)
{
    await_sleep(leader, SYS_read);
    usleep(100000);
    exec_marker();
    return NULL;
}

/* The leader's read lasts at least 100 ms, and is ended by another thread's exec. */
static void run_threadexec(void)
{
    static pid_t leader;
    spawn(exec_later, &leader);
    block_for_ever(&leader);
}

#ifdef __x86_64__
static long call_i386(long number, long argument)
{
    __asm__ volatile("int $0x80"
                     : "+a"(number)
                     : "b"(argument)
                     : "r8", "r9", "r10", "r11", "memory");
    return number;
}

/* As 64-bit numbers, these would be writev and lstat. */
static void run_compat(void)
{
    for (int i = 0; i < 100; i++)
        CHECK(call_i386(20, 0) > 0);
    for (int i = 0; i < 7; i++)
        CHECK((int)call_i386(6, -1) == -EBADF);
}
#endif

static void run_unknown(void)
{
    static const long numbers[] = {400, 999, 100000, -2};
    for (int i = 0; i < 20; i++)
        CHECK(syscall(numbers[i % 4]) < 0 && errno == ENOSYS);
}

/* Each needs two sums: one for the call and one for its errno. */
static void run_distinct(void)
{
    for (long i = 0; i < amount; i++)
        syscall(1000 + i);
}

static void on_signal(int number)
{
    CHECK(write(wake[1], "", 1) == 1);
}

static void *interrupt_reader(void *leader)
{
    await_sleep(leader, SYS_read);
    CHECK(syscall(SYS_tgkill, getpid(), *(pid_t *)leader, SIGUSR1) == 0);
    return NULL;
}

/* Three reads are interrupted by a handler, which then gives them a byte. */
static void interrupt_reads(int flags)
{
    pid_t self = gettid();
    char byte;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL);
    for (int i = 0; i < 3; i++) {
        const pthread_t thread = spawn(interrupt_reader, &self);
        const ssize_t size = read(flags ? wake[0] : never_written[0], &byte, 1);
        CHECK(flags ? size == 1 : size < 0 && errno == EINTR);
        join(thread);
    }
}

static void run_restart(void)
{
    interrupt_reads(SA_RESTART);
}

static void run_eintr(void)
{
    interrupt_reads(0);
}

static void *send_ignored_signals(void *leader)
{
    for (int i = 0; i < 3; i++) {
        await_sleep(leader, SYS_read);
        CHECK(syscall(SYS_tgkill, getpid(), *(pid_t *)leader, SIGWINCH) == 0);
    }
    on_signal(0);
    return NULL;
}

/* One read. Only under ptrace do the signals disturb it. */
static void run_ignored(void)
{
    pid_t self = gettid();
    char byte;
    const pthread_t thread = spawn(send_ignored_signals, &self);
    CHECK(read(wake[0], &byte, 1) == 1);
    join(thread);
}

static void run_seccomp(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
    mark(50);
}

static void run_negative(void)
{
    const int fd = open("/proc/self/mem", O_RDONLY);
    for (int i = 0; i < 3; i++)
        CHECK(syscall(SYS_lseek, fd, -1048576L, SEEK_SET) == -1048576L);
}

static void block_threads(int count)
{
    static pid_t tids[3];
    for (int i = 0; i < count; i++) {
        spawn(block_for_ever, &tids[i]);
        await_sleep(&tids[i], SYS_read);
    }
}

static void run_blockedexit(void)
{
    block_threads(2);
}

/* Four reads are in progress once it has said "ready". A byte of input ends one of them. */
static void run_blocked(void)
{
    block_threads(3);
    await_input();
    mark(amount);
}

/* The child is left in a read of the input. */
static void run_leave(void)
{
    char byte;
    const pid_t child = fork();
    if (child == 0)
        _exit(read(STDIN_FILENO, &byte, 1) < 0 || write(STDOUT_FILENO, "woken\n", 6) < 0);
    await_sleep(&child, SYS_read);
}

static volatile bool may_mark;

static void *mark_if_allowed(void *done)
{
    if (may_mark) {
        mark(10);
        __atomic_add_fetch((long *)done, 1, __ATOMIC_SEQ_CST);
    }
    return NULL;
}

static void *give_birth(void *unused)
{
    for (long done = 0; done < amount;)
        join(spawn(mark_if_allowed, &done));
    return NULL;
}

/* Threads are born all the time. After the input, 3 * `amount` of them mark ten times each. */
static void run_births(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = spawn(give_birth, NULL);
    await_input();
    may_mark = true;
    for (int i = 0; i < 3; i++)
        join(threads[i]);
}

static void *mark_after_input(void *unused)
{
    printf("%d\n", gettid());
    fflush(stdout);
    await_input();
    mark(amount);
    on_signal(0);
    return NULL;
}

/* Prints a thread's id. After the input that thread marks `amount` times, and the leader once. */
static void run_pair(void)
{
    char byte;
    const pthread_t thread = spawn(mark_after_input, NULL);
    CHECK(read(wake[0], &byte, 1) == 1);
    mark(1);
    join(thread);
}

/* Each byte of input is echoed after as many marks as its digit says. */
static void run_serve(void)
{
    for (char digit; read(STDIN_FILENO, &digit, 1) == 1;) {
        mark(digit - '0');
        CHECK(write(STDOUT_FILENO, &digit, 1) == 1);
    }
}

/* One sleep of `amount` milliseconds, and one of 1 ms. */
static void run_sleep(void)
{
    syscall(SYS_nanosleep, &(struct timespec){amount / 1000, amount % 1000 * 1000000}, NULL);
    syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL);
}

/* A child that ptrace cannot follow marks `amount` times. */
static void run_untraced(void)
{
    if (syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0) == 0) {
        mark(amount);
        _exit(0);
    }
    CHECK(wait(NULL) > 0);
}

static pthread_barrier_t all_born;

static void *mark_in_crowd(void *unused)
{
    mark(5);
    pthread_barrier_wait(&all_born);
    mark(5);
    return NULL;
}

/* `amount` threads live at once, and mark ten times each. */
static void run_crowd(void)
{
    pthread_t *threads = calloc((size_t)amount, sizeof(*threads));
    CHECK(threads && pthread_barrier_init(&all_born, NULL, (unsigned)amount) == 0);
    for (long i = 0; i < amount; i++)
        threads[i] = spawn(mark_in_crowd, NULL);
    for (long i = 0; i < amount; i++)
        join(threads[i]);
    free(threads);
}

static void *mark_for_ever(void *unused)
{
    for (;;)
        mark(1);
    return NULL;
}

/* The oldest thread has to make its calls while `amount` newer ones never rest. */
static void run_jostle(void)
{
    for (long i = 0; i < amount; i++)
        spawn(mark_for_ever, NULL);
    for (int i = 0; i < 100; i++)
        syscall(SYS_getuid);
}

/* One call in a hundred is one of the `amount` marks. */
static void run_sparse(void)
{
    for (long i = 0; i < 100 * amount; i++)
        syscall(i % 100 ? SYS_getuid : SYS_getppid);
}

static void run_identity(void)
{
    printf("%d\n", (int)geteuid());
    mark(amount);
}

int main(int argc, char **argv)
{
#define MODE(name)                                                                                 \
    {                                                                                              \
#name, run_##name                                                                          \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        MODE(mark),     MODE(threads),  MODE(flood),       MODE(forkexec), MODE(vfork),
        MODE(unknown),  MODE(distinct), MODE(threadexec),  MODE(restart),  MODE(eintr),
        MODE(ignored),  MODE(seccomp),  MODE(blockedexit), MODE(negative), MODE(blocked),
        MODE(leave),    MODE(births),   MODE(pair),        MODE(serve),    MODE(sleep),
        MODE(identity), MODE(untraced), MODE(crowd),       MODE(sparse),   MODE(jostle),
#ifdef __x86_64__
        MODE(compat),
#endif
    };
    CHECK(argc > 1 && pipe(never_written) == 0 && pipe(wake) == 0);
    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof(modes) / sizeof(modes[0]); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    CHECK(false);
}
