#include "stat/target/target.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>

#include "util/proc.h"
#include "util/text.h"

#define PIDFD_OF_THREAD O_EXCL /* PIDFD_THREAD, from Linux 6.9 */

/* The descriptor of a process's first thread stays silent until all the others have exited. */
static int open_thread(pid_t tid)
{
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, tid, 0);
    return process >= 0 ? -1 : (int)syscall(SYS_pidfd_open, tid, PIDFD_OF_THREAD);
}

static void open_next(struct watch *watch)
{
    const struct target *target = watch->target;
    close_fd(&watch->fd);
    if (watch->next == target->ids.length)
        return;
    const pid_t id = target->ids.items[watch->next];
    watch->fd =
        target->kind == TARGET_THREADS ? open_thread(id) : (int)syscall(SYS_pidfd_open, id, 0);
}

struct watch watch_start(const struct target *target)
{
    struct watch watch = {.target = target, .fd = -1};
    open_next(&watch);
    return watch;
}

void watch_stop(struct watch *watch)
{
    close_fd(&watch->fd);
}

/* A process whose first thread has exited shows as a zombie while the others run. */
static bool has_ended_in_proc(pid_t id, bool is_thread)
{
    if (!proc_has_ended(id))
        return false;
    AUTO_FREE char *threads = is_thread ? NULL : proc_status_field(id, "Threads:");
    return !threads || text_equal(threads, "1");
}

static bool next_has_ended(const struct watch *watch)
{
    const struct target *target = watch->target;
    if (watch->fd >= 0)
        return poll(&(struct pollfd){.fd = watch->fd, .events = POLLIN}, 1, 0) > 0;
    return has_ended_in_proc(target->ids.items[watch->next], target->kind == TARGET_THREADS);
}

bool watch_all_ended(struct watch *watch)
{
    const size_t count = watch->target->ids.length;
    while (watch->next < count && next_has_ended(watch)) {
        watch->next++;
        open_next(watch);
    }
    return count && watch->next == count;
}

bool watch_needs_polling(const struct watch *watch)
{
    return watch->fd < 0 && watch->next < watch->target->ids.length;
}
