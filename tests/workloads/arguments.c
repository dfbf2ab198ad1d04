/* arguments.c - make calls with known arguments, for the tests of `cstat trace`. Most go through
 * syscall(), so that they are the same on every architecture and libc. Every socket is its own. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(99);
    }
}

static void paths(long count)
{
    struct stat status;
    const struct open_how how = {.flags = O_RDWR | O_CLOEXEC, .resolve = RESOLVE_BENEATH};
    syscall(SYS_mkdirat, AT_FDCWD, "dir", 0750);
    const long dir = syscall(SYS_openat, AT_FDCWD, "dir", O_RDONLY | O_DIRECTORY, 0777);
    syscall(SYS_openat, dir, "old", O_WRONLY | O_CREAT | O_EXCL, 0640);
    syscall(SYS_openat2, dir, "old", &how, sizeof(how));
    syscall(SYS_renameat2, dir, "old", dir, "new", RENAME_NOREPLACE);
    syscall(SYS_symlinkat, "target", dir, "link");
    syscall(SYS_newfstatat, dir, "link", &status, AT_SYMLINK_NOFOLLOW);
    syscall(SYS_faccessat, dir, "missing", R_OK | X_OK);
    syscall(SYS_inotify_add_watch, inotify_init1(IN_CLOEXEC), "dir", IN_CREATE | IN_DELETE);
    syscall(SYS_mount, "source", "missing", "tmpfs", MS_RDONLY | MS_NOEXEC, NULL);
    syscall(SYS_unlinkat, dir, "new", 0);
    syscall(SYS_unlinkat, dir, "link", 0);
    syscall(SYS_unlinkat, AT_FDCWD, "dir", AT_REMOVEDIR);
    syscall(SYS_chdir, "a\"b\\c\nd\033[2J\xff\xc3\xa9");
    syscall(SYS_chdir, 8);
}

/* The same number means one file after another, sooner than anyone could look in /proc. */
static void descriptors(long count)
{
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    close(ends[0]);
    close(open("/dev/null", O_RDONLY));
    close(open("/", O_RDONLY));
    close(open("a>b", O_WRONLY | O_CREAT, 0600));
    const int gone = open("gone", O_WRONLY | O_CREAT, 0600);
    unlink("gone");
    unlink("a>b");
    close(gone);
    close(socket(AF_UNIX, SOCK_STREAM, 0));
    close(eventfd(0, 0));
    close(memfd_create("memory", 0));
    close(777);
}

static void sockets(long count)
{
    struct sockaddr_in inet = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct sockaddr_in6 inet6 = {.sin6_family = AF_INET6,
                                       .sin6_addr = IN6ADDR_LOOPBACK_INIT,
                                       .sin6_flowinfo = htonl(7),
                                       .sin6_scope_id = 1};
    const struct sockaddr_un local = {AF_UNIX, "socket"};
    struct sockaddr_un abstract = {AF_UNIX};
    socklen_t length = sizeof(inet);
    const int on = 1, udp = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, IPPROTO_UDP);
    setsockopt(udp, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
    require(bind(udp, (const struct sockaddr *)&inet, length) == 0, "bind");
    require(getsockname(udp, (struct sockaddr *)&inet, &length) == 0, "getsockname");
    sendto(udp, "x", 1, MSG_DONTWAIT | MSG_NOSIGNAL, (const struct sockaddr *)&inet, length);
    syscall(SYS_bind, socket(AF_INET6, SOCK_DGRAM, 0), &inet6, sizeof(inet6));
    const int server = socket(AF_UNIX, SOCK_DGRAM, 0), client = socket(AF_UNIX, SOCK_DGRAM, 0);
    require(bind(server, (const struct sockaddr *)&local, sizeof(local)) == 0, "bind");
    syscall(SYS_connect, client, &local, sizeof(local));
    syscall(SYS_bind, client, &abstract,
            offsetof(struct sockaddr_un, sun_path) + 1 +
                sprintf(abstract.sun_path + 1, "cstat-%d", getpid()));
    unlink(local.sun_path);
    printf("%d\n", ntohs(inet.sin_port));
}

static void processes(long count)
{
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (!child) {
        pause();
        _exit(0);
    }
    kill(child, SIGTERM);
    syscall(SYS_wait4, child, NULL, WUNTRACED, NULL);
    void *memory = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGE, MADV_DONTNEED);
    fcntl(STDOUT_FILENO, F_SETFD, FD_CLOEXEC);
    lseek(777, -5, SEEK_END);
    umask(022);
    umask(027);
    syscall(999, 1L, 0L, 0xabcL, 0L, 0L, 0L);
}

/* The bytes, in a page that is not yet in the process's memory. */
static void *untouched(const void *bytes, size_t length)
{
    const int fd = memfd_create("cold", 0);
    require(write(fd, bytes, length) == (ssize_t)length, "write");
    void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
    require(page != MAP_FAILED, "mmap");
    return page;
}

static void cold(long count)
{
    static const char missing[] = "/cold/missing", self[] = "/proc/self/exe";
    const struct sockaddr_un local = {AF_UNIX, "cold-socket"};
    syscall(SYS_chdir, untouched(missing, sizeof(missing)));
    syscall(SYS_bind, socket(AF_UNIX, SOCK_DGRAM, 0), untouched(&local, sizeof(local)),
            sizeof(local));
    unlink(local.sun_path);
    execl(untouched(self, sizeof(self)), "arguments", "calls", "1", NULL);
}

static void calls(long count)
{
    for (long i = 1; i <= count; i++)
        syscall(SYS_lseek, -1, i, SEEK_SET);
}

static void *calls_in_thread(void *count)
{
    calls(*(long *)count);
    return NULL;
}

static void threads(long count)
{
    pthread_t ids[4];
    for (size_t i = 0; i < 4; i++)
        require(pthread_create(&ids[i], NULL, calls_in_thread, &count) == 0, "pthread_create");
    for (size_t i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

static void *exec_in_thread(void *unused)
{
    execl("/proc/self/exe", "arguments", "calls", "1", NULL);
    return NULL;
}

static void thread_exec(long count)
{
    pthread_t id;
    require(pthread_create(&id, NULL, exec_in_thread, NULL) == 0, "pthread_create");
    pthread_join(id, NULL);
}

/* vfork holds the parent in its call until the child has made one of its own. */
static void interrupted(long count)
{
    if (vfork() == 0) {                      // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        syscall(SYS_lseek, -1, 1, SEEK_SET); // NOLINT(clang-analyzer-unix.Vfork)
        _exit(0);
    }
    wait(NULL);
}

static void refused(long count)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chdir, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof(filter) / sizeof(filter[0]), filter};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "prctl");
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0, "seccomp");
    syscall(SYS_chdir, "/refused");
}

static void ignore(int number)
{
}

/* The handler's return restores an EINTR, which is no failure of rt_sigreturn. */
static void signalled(long count)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    signal(SIGUSR1, ignore);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise(SIGUSR1);
    sigsuspend(&none);
}

/* i386's access(2) is number 33, which is dup2 for 64-bit code. */
static void compat(long count)
{
#ifdef __x86_64__
    static const char path[] = "/compat";
    long result = 33;
    __asm__ volatile("int $0x80" : "+a"(result) : "b"(path), "c"(W_OK) : "memory");
#endif
}

static const struct {
    const char *name;
    void (*run)(long count);
} modes[] = {
    {"paths", paths},
    {"descriptors", descriptors},
    {"sockets", sockets},
    {"processes", processes},
    {"cold", cold},
    {"calls", calls},
    {"threads", threads},
    {"thread-exec", thread_exec},
    {"interrupted", interrupted},
    {"refused", refused},
    {"signalled", signalled},
    {"compat", compat},
};

int main(int argc, char **argv)
{
    close_range(3, ~0U, 0);
    for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(modes[0]); i++) {
        if (strcmp(modes[i].name, argv[1]) == 0) {
            modes[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
            return 0;
        }
    }
    fputs("usage: arguments MODE [COUNT]\n", stderr);
    return 2;
}
