/* hangup.c - notice that the kernel took the counters off a task of -p or -t.
 * A counter hangs up when that happens, as it does at an exit, but only if it has a mapping; and
 * one that is inherited cannot be mapped. So each named task gets a counter just for this. */
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "stat/perf/perf.h"
#include "util/file.h"
#include "util/proc.h"

#define TASK_IS_EXITING 0x4U /* PF_EXITING */

static void close_watch(struct perf_hangup_watch *watch)
{
    if (watch->page != MAP_FAILED)
        munmap(watch->page, (size_t)getpagesize());
    watch->page = MAP_FAILED;
    close_fd(&watch->fd);
}

static bool open_watch(struct perf_hangup_watch *watch, int epoll_fd, uint32_t index)
{
    struct perf_event_attr idle = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    watch->fd =
        (int)syscall(SYS_perf_event_open, &idle, watch->id, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC);
    watch->page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, watch->fd, 0);
    struct epoll_event hang_up = {.events = EPOLLIN | EPOLLONESHOT, .data.u32 = index};
    return watch->page != MAP_FAILED &&
           epoll_ctl(epoll_fd, EPOLL_CTL_ADD, watch->fd, &hang_up) == 0;
}

/* A task gets no watch if it is gone, or once the limit on locked memory is reached. */
void perf_open_hangup_watches(struct source *source)
{
    struct perf_state *state = source->state;
    if (!state->open.handles.length || !state->config->target.ids.length)
        return;
    source->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    VEC_EACH (id, &state->config->target.ids) {
        struct perf_hangup_watch watch = {.id = *id};
        if (open_watch(&watch, source->poll_fd, (uint32_t)state->hangup_watches.length))
            *VEC_PUSH(&state->hangup_watches) = watch;
        else
            close_watch(&watch);
    }
}

void perf_close_hangup_watches(struct source *source)
{
    struct perf_state *state = source->state;
    VEC_EACH (watch, &state->hangup_watches)
        close_watch(watch);
    VEC_FREE(&state->hangup_watches);
    close_fd(&source->poll_fd);
}

static bool is_exiting(pid_t id)
{
    uint64_t stat[PROC_STAT_FIELDS];
    return !proc_read_stat(id, true, stat) || stat[PROC_FLAGS] & TASK_IS_EXITING;
}

/* A watch also hangs up when another thread of the process makes an ordinary exec and takes its id.
 */
static bool runs_privileged_program(pid_t id)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", id);
    if (faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) < 0)
        return errno == EACCES;
    return program_has_privilege(path);
}

int perf_check_hangup_watches(struct source *source, struct error *err)
{
    struct perf_state *state = source->state;
    struct epoll_event event;
    while (epoll_wait(source->poll_fd, &event, 1, 0) > 0) {
        struct perf_hangup_watch *watch = &state->hangup_watches.items[event.data.u32];
        watch->was_detached = runs_privileged_program(watch->id) && !is_exiting(watch->id);
        close_watch(watch);
    }
    return 0;
}

/* The children that it had by then keep their counters, so a round with any time has a value. */
void perf_mark_detached_tasks(struct perf_state *state, struct round *round, size_t first)
{
    struct perf_stat_config *config = state->config;
    VEC_EACH (watch, &state->hangup_watches) {
        if (!watch->was_detached)
            continue;
        note_add(&config->notes, NOTE_LOST, round->time_ns,
                 "the kernel detached the counters from %d, as it does from a setuid program; "
                 "what it did from then on is missing from the counts",
                 watch->id);
        const uint32_t scope = scope_of_thread(&config->scopes, watch->id, 0, "");
        for (size_t i = first; i < round->readings.length; i++) {
            struct reading *reading = &round->readings.items[i];
            reading->not_counted |= reading->scope == scope && !reading->enabled_ns;
        }
    }
}
