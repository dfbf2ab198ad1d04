/* tripwire.c - notice that the kernel took the counters off a task of -p or -t.
 * A counter hangs up when that happens, as it does at an exit, but only if it has a mapping; and
 * one that is inherited cannot be mapped. So each named task gets a counter just for this. */
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "stat/sources/perf/perf.h"
#include "util/file.h"
#include "util/program.h"

#define TASK_IS_EXITING 0x4U /* PF_EXITING */

static void cut(struct perf_tripwire *wire)
{
    if (wire->page != MAP_FAILED)
        munmap(wire->page, (size_t)getpagesize());
    wire->page = MAP_FAILED;
    close_fd(&wire->fd);
}

static bool lay(struct perf_tripwire *wire, int epoll_fd, uint32_t index)
{
    struct perf_event_attr idle = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    wire->fd =
        (int)syscall(SYS_perf_event_open, &idle, wire->id, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC);
    wire->page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, wire->fd, 0);
    struct epoll_event hang_up = {.events = EPOLLIN | EPOLLONESHOT, .data.u32 = index};
    return wire->page != MAP_FAILED && epoll_ctl(epoll_fd, EPOLL_CTL_ADD, wire->fd, &hang_up) == 0;
}

/* A task that is gone needs none, and past the limit on locked memory there are no more. */
void perf_open_tripwires(struct source *source)
{
    struct perf_state *state = source->state;
    if (!state->open.handles.length || !state->config->target.ids.length)
        return;
    source->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    VEC_EACH (id, &state->config->target.ids) {
        struct perf_tripwire wire = {.id = *id};
        if (lay(&wire, source->poll_fd, (uint32_t)state->tripwires.length))
            *VEC_PUSH(&state->tripwires) = wire;
        else
            cut(&wire);
    }
}

void perf_close_tripwires(struct source *source)
{
    struct perf_state *state = source->state;
    VEC_EACH (wire, &state->tripwires)
        cut(wire);
    VEC_FREE(&state->tripwires);
    close_fd(&source->poll_fd);
}

static bool is_exiting(pid_t id)
{
    enum { COLUMNS_BEFORE_FLAGS = 7 };
    AUTO_FREE char *stat = file_read_text("/proc/%d/task/%d/stat", id, id);
    const char *column = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; column && i < COLUMNS_BEFORE_FLAGS; i++)
        column = strchr(column + 1, ' ');
    return !column || strtoul(column, NULL, 10) & TASK_IS_EXITING;
}

/* Else the id has passed to another thread of the process, by an ordinary exec. */
static bool runs_privileged_program(pid_t id)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", id);
    if (faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) < 0)
        return errno == EACCES;
    return program_has_privilege(path);
}

int perf_check_tripwires(struct source *source, struct error *err)
{
    struct perf_state *state = source->state;
    struct epoll_event event;
    while (epoll_wait(source->poll_fd, &event, 1, 0) > 0) {
        struct perf_tripwire *wire = &state->tripwires.items[event.data.u32];
        wire->was_detached = runs_privileged_program(wire->id) && !is_exiting(wire->id);
        cut(wire);
    }
    return 0;
}

/* The children that it had by then keep their counters, so a round with any time has a value. */
void perf_mark_detached_tasks(struct perf_state *state, struct round *round, size_t first)
{
    struct perf_stat_config *config = state->config;
    VEC_EACH (wire, &state->tripwires) {
        if (!wire->was_detached)
            continue;
        note_add(&config->notes, NOTE_LOST, round->time_ns,
                 "the kernel detached the counters from %d, as it does from a setuid program; "
                 "what it did from then on is missing from the counts",
                 wire->id);
        const uint32_t thread = target_thread(&config->target, wire->id, "");
        for (size_t i = first; i < round->readings.length; i++) {
            struct reading *reading = &round->readings.items[i];
            reading->not_counted |= reading->thread == thread && !reading->enabled_ns;
        }
    }
}
