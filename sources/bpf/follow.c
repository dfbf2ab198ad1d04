#include "sources/bpf/follow.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "stat/config.h"
#include "util/proc.h"
#include "util/text.h"

_Static_assert(FOLLOW_CPU_LIMIT == CPU_LIMIT, "the set of CPUs must hold any of them");

static const uint8_t modes[] = {
    [TARGET_COMMAND] = FOLLOW_COMMAND,      [TARGET_PROCESSES] = FOLLOW_PROCESSES,
    [TARGET_THREADS] = FOLLOW_THREADS,      [TARGET_CPUS] = FOLLOW_EVERYONE,
    [TARGET_ALL_THREADS] = FOLLOW_EVERYONE,
};

static int add_cgroup(struct follow *follow, const char *name, struct follow_settings *settings,
                      struct error *err)
{
    struct stat status;
    struct statfs filesystem;
    AUTO_CLOSE int fd = cgroup_open(name, err);
    TRY(fd);
    if (fstat(fd, &status) < 0 || fstatfs(fd, &filesystem) < 0)
        return error_system(err, errno, "cannot identify the cgroup '%s'", name);
    settings->cgroups =
        filesystem.f_type == CGROUP2_SUPER_MAGIC ? FOLLOW_CGROUPS_V2 : FOLLOW_CGROUPS_V1;
    string_list_add(&follow->cgroups, name);
    *VEC_PUSH(&follow->cgroup_ids) = status.st_ino;
    return 0;
}

static int choose_cgroups(struct follow *follow, const struct source_ops *owner,
                          struct follow_settings *settings, struct error *err)
{
    bool wants_the_rest = false;
    if (follow->config->target.cgroup)
        TRY(add_cgroup(follow, follow->config->target.cgroup, settings, err));
    VEC_EACH (counter, &follow->config->counters) {
        if (counter->source != owner)
            continue;
        wants_the_rest |= !counter->cgroup;
        if (counter->cgroup && !string_list_has(&follow->cgroups, counter->cgroup))
            TRY(add_cgroup(follow, counter->cgroup, settings, err));
    }
    settings->only_in_cgroups = follow->cgroups.length && !wants_the_rest;
    return 0;
}

int follow_configure(struct follow *follow, struct loader *loader, struct perf_stat_config *config,
                     const struct source_ops *owner, struct error *err)
{
    const struct target *target = &config->target;
    const uint32_t pid_namespace = proc_pid_namespace(PROC_SELF);
    *follow = (struct follow){.loader = loader, .config = config};
    if (!pid_namespace)
        return error_system(err, errno, "cannot identify the PID namespace in /proc/self/ns/pid");
    struct follow_settings settings = {
        .pid_namespace = pid_namespace,
        .mode = modes[target->kind],
        .inherit = config->options.inherit || modes[target->kind] == FOLLOW_EVERYONE,
        .only_on_cpus = target->kind == TARGET_CPUS,
    };
    VEC_EACH (cpu, &target->cpus)
        settings.cpus[*cpu / 8] |= 1 << *cpu % 8;
    TRY(choose_cgroups(follow, owner, &settings, err));
    loader_set_constants(loader, ".rodata.follow", &settings, sizeof(settings));
    loader_set_entries(loader, "follow_tids", (uint32_t)target->ids.length);
    loader_set_entries(loader, "follow_cgroups", (uint32_t)follow->cgroups.length);
    return 0;
}

static int store_as(const struct follow *follow, const char *map, const void *key,
                    const void *value, uint64_t flags)
{
    const struct loader *loader = follow->loader;
    return loader->api.bpf_map_update_elem(loader_map_fd(loader, map), key, value, flags);
}

static int store(const struct follow *follow, const char *map, const void *key, const void *value)
{
    return store_as(follow, map, key, value, BPF_ANY);
}

/* A process that has ended needs no mark, and one that is followed keeps its own. */
static int mark_process(const struct follow *follow, pid_t pid, struct follow_mark mark,
                        struct error *err)
{
    const struct loader *loader = follow->loader;
    AUTO_FREE struct follow_mark *value =
        xcalloc(1, loader->api.bpf_map__value_size(loader_map(loader, "follow_tasks")));
    *value = mark;
    value->run = follow->control->run;
    AUTO_CLOSE int fd = (int)syscall(SYS_pidfd_open, pid, 0);
    const int code =
        fd < 0 ? errno
               : -store_as(follow, "follow_tasks", &fd, value, mark.adopts ? BPF_NOEXIST : BPF_ANY);
    if (code && code != ESRCH && code != ENOENT && code != EEXIST)
        return error_system(err, code, "cannot follow process %d with BPF", pid);
    return 0;
}

static int mark_targets(const struct follow *follow, struct error *err)
{
    const struct target *target = &follow->config->target;
    VEC_EACH (id, &target->ids) {
        const pid_t process = proc_process_of(*id);
        const int stored = store(follow, "follow_tids", id, id);
        if (stored < 0)
            return error_system(err, -stored, "cannot follow thread %d with BPF", *id);
        if (process)
            TRY(mark_process(follow, process, (struct follow_mark){.adopts = true}, err));
    }
    return 0;
}

/* Once the programs are attached, a marked process passes its mark on. One that was not yet marked
 * may have had a child meanwhile, which the second pass finds. */
static int mark_descendants(const struct follow *follow, struct error *err)
{
    const struct target *target = &follow->config->target;
    AUTO(pid_list_free) pid_list family = {0};
    for (int pass = 0; target->with_children && pass < 2; pass++) {
        target_list_family(target, &(pid_list){0}, &family);
        VEC_EACH (pid, &family)
            TRY(mark_process(follow, *pid, (struct follow_mark){.adopts = true}, err));
    }
    return 0;
}

static int number_cgroups(const struct follow *follow, struct error *err)
{
    for (uint32_t number = 1; number <= follow->cgroup_ids.length; number++) {
        const int stored =
            store(follow, "follow_cgroups", &follow->cgroup_ids.items[number - 1], &number);
        if (stored < 0)
            return error_system(err, -stored, "cannot follow cgroups with BPF");
    }
    return 0;
}

int follow_start(struct follow *follow, struct error *err)
{
    TRY(loader_share(follow->loader, ".data.follow", (void **)&follow->control, err));
    TRY(number_cgroups(follow, err));
    TRY(mark_targets(follow, err));
    TRY(mark_process(follow, getpid(), (struct follow_mark){.state = FOLLOW_OUT}, err));
    TRY(loader_attach(follow->loader, err));
    return mark_descendants(follow, err);
}

void follow_free(struct follow *follow)
{
    string_list_free(&follow->cgroups);
    VEC_FREE(&follow->cgroup_ids);
}

int follow_begin_run(struct follow *follow, pid_t pid, struct error *err)
{
    const struct perf_stat_config *config = follow->config;
    /* Beside -p or -t, a command only sets the time. */
    if (pid && !config->target.ids.length)
        TRY(mark_process(follow, pid, (struct follow_mark){.state = FOLLOW_ARMED}, err));
    /* Where the command is held, `pid` is not the launcher's, which is cstat's own all the same. */
    const pid_t launcher = config->target.launcher;
    if (launcher && launcher != pid)
        TRY(mark_process(follow, launcher, (struct follow_mark){.state = FOLLOW_OUT}, err));
    follow_enable(follow, config_starts_at_exec(config));
    return 0;
}

void follow_enable(struct follow *follow, bool on)
{
    __atomic_store_n(&follow->control->enabled, on, __ATOMIC_SEQ_CST);
}

void follow_end_run(struct follow *follow)
{
    follow_enable(follow, false);
    /* Let go of the descendants that live on, and of the launcher before it runs --post. */
    if (follow->config->target.kind == TARGET_COMMAND)
        __atomic_add_fetch(&follow->control->run, 1, __ATOMIC_SEQ_CST);
}

/* Skip the slashes and "./" before the next name in a path. */
static const char *next_name(const char *path)
{
    while (path[0] == '/' || (path[0] == '.' && (path[1] == '/' || !path[1])))
        path++;
    return path;
}

bool follow_cgroup_is_in(const struct follow *follow, uint32_t number, const char *name)
{
    if (!name || !number)
        return !name;
    const char *inner = follow->cgroups.items[number - 1];
    while (*(name = next_name(name))) {
        const size_t length = strcspn(name, "/");
        inner = next_name(inner);
        if (strcspn(inner, "/") != length || memcmp(inner, name, length) != 0)
            return false;
        inner += length;
        name += length;
    }
    return true;
}

void follow_note_losses(const struct follow *follow, uint64_t time_ns)
{
    note_list *notes = &follow->config->notes;
    const uint64_t tasks = __atomic_load_n(&follow->control->lost_tasks, __ATOMIC_RELAXED);
    const uint64_t skipped = loader_skipped_runs(follow->loader);
    if (tasks)
        note_add(notes, NOTE_LOST, time_ns,
                 "%s: %" PRIu64 " times the kernel had no memory to follow a thread",
                 follow->loader->purpose, tasks);
    if (skipped)
        note_add(notes, NOTE_LOST, time_ns,
                 "%s: the kernel skipped %" PRIu64 " events, of the target or of other tasks",
                 follow->loader->purpose, skipped);
}
