#include "stat/target/target.h"

#include <limits.h>
#include <stdio.h>

#include "util/file.h"
#include "util/number.h"
#include "util/proc.h"
#include "util/text.h"

static int compare_pids(const void *a, const void *b)
{
    return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
}

/* A repeated id would be counted twice. */
void pid_list_sort(pid_list *list)
{
    if (!list->length)
        return;
    qsort(list->items, list->length, sizeof(pid_t), compare_pids);
    size_t kept = 1;
    for (size_t i = 1; i < list->length; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->length = kept;
}

bool pid_list_has(const pid_list *sorted, pid_t pid)
{
    return sorted->length &&
           bsearch(&pid, sorted->items, sorted->length, sizeof(pid), compare_pids);
}

void pid_list_free(pid_list *list)
{
    VEC_FREE(list);
}

static int add_task(struct target *target, const char *text, const char *noun, struct error *err)
{
    uint64_t id = 0;
    if (!number_parse_u64(text, 10, &id) || id == 0 || id > INT_MAX)
        return error_set(err, EINVAL, "'%s' is not a %s id", text, noun);
    const pid_t process = proc_process_of((pid_t)id);
    if (!process)
        return error_set(err, ESRCH, "No such %s: %s", noun, text);
    /* As in perf, -p with the id of any thread means its whole process. */
    *VEC_PUSH(&target->ids) = target->kind == TARGET_PROCESSES ? process : (pid_t)id;
    return 0;
}

static int init_tasks(struct target *target, const char *ids, struct error *err)
{
    const char *noun = target->kind == TARGET_PROCESSES ? "process" : "thread";
    AUTO(string_list_free) string_list pieces = {0};
    text_split(ids, ',', &pieces);
    VEC_EACH (piece, &pieces)
        TRY(add_task(target, text_trim(*piece), noun, err));
    pid_list_sort(&target->ids);
    target->title =
        xasprintf("%s id '%s'%s", noun, ids, target->with_children ? " and descendants" : "");
    return 0;
}

static int init_cpus(struct target *target, const struct target_request *request,
                     struct machine *machine, struct error *err)
{
    TRY(machine_load_cpus(machine, err));
    target->all_cpus = !request->cpus || strcmp(request->cpus, "all") == 0;
    target->title = request->cpus && !request->all_cpus ? xasprintf("'CPU(s) %s'", request->cpus)
                                                        : xstrdup("'system wide'");
    if (target->all_cpus) {
        cpu_list_copy(&target->cpus, &machine->online);
        return 0;
    }
    TRY(cpu_list_parse(request->cpus, &target->cpus, err));
    VEC_EACH (cpu, &target->cpus) {
        if (cpu_list_has(&machine->online, *cpu))
            continue;
        AUTO_FREE char *online = cpu_list_format(&machine->online);
        error_format(err, ENODEV, false, "CPU %d is offline or does not exist", *cpu);
        return error_hint(err, "the online CPUs are %s", online);
    }
    return 0;
}

bool target_request_is_system_wide(const struct target_request *request)
{
    return !request->pids && !request->tids &&
           (request->all_cpus || request->cpus || !request->argv);
}

int target_init(struct target *target, const struct target_request *request,
                struct machine *machine, struct error *err)
{
    target->cgroup = request->cgroup;
    target->with_children = request->children;
    if (request->children && !request->pids)
        return error_set(err, EINVAL, "--children needs -p; a command's children count anyway");
    if (request->children && !file_exists("/proc/self/task/%d/children", getpid()))
        return error_set(err, ENOENT, "--children needs /proc to list the children of a process");
    if (request->argv)
        target->command = text_join_words(request->argv);
    if (request->pids || request->tids) {
        target->kind = request->pids ? TARGET_PROCESSES : TARGET_THREADS;
        return init_tasks(target, request->pids ? request->pids : request->tids, err);
    }
    if (target_request_is_system_wide(request)) {
        target->kind = request->per_thread && !request->cpus ? TARGET_ALL_THREADS : TARGET_CPUS;
        return init_cpus(target, request, machine, err);
    }
    target->kind = TARGET_COMMAND;
    target->title = xasprintf("'%s'", target->command);
    return 0;
}

void target_free(struct target *target)
{
    free(target->title);
    free(target->command);
    pid_list_free(&target->ids);
    cpu_list_free(&target->cpus);

    *target = (struct target){0};
}

static void add_numbered_entries(const char *directory, pid_list *ids)
{
    AUTO_CLOSEDIR DIR *dir = opendir(directory);
    for (const struct dirent *entry = dir ? readdir(dir) : NULL; entry; entry = readdir(dir)) {
        uint64_t id = 0;
        if (number_parse_u64(entry->d_name, 10, &id))
            *VEC_PUSH(ids) = (pid_t)id;
    }
}

static void add_threads_of(const pid_list *processes, pid_list *tids)
{
    VEC_EACH (pid, processes) {
        AUTO_FREE char *directory = xasprintf("/proc/%d/task", *pid);
        add_numbered_entries(directory, tids);
    }
}

bool pid_list_add_children(pid_list *children, pid_t pid, pid_t tid)
{
    AUTO_FREE char *text = file_read_text("/proc/%d/task/%d/children", pid, tid);
    for (char *at = text, *end = NULL; at; at = end) {
        const pid_t child = (pid_t)strtol(at, &end, 10);
        if (end == at)
            break;
        *VEC_PUSH(children) = child;
    }
    return text != NULL;
}

static void add_children_of(pid_t pid, const pid_list *excluded, pid_list *processes)
{
    AUTO(pid_list_free) pid_list tids = {0};
    AUTO(pid_list_free) pid_list children = {0};
    add_threads_of(&(pid_list){&pid, 1}, &tids);
    VEC_EACH (tid, &tids)
        pid_list_add_children(&children, pid, *tid);
    VEC_EACH (child, &children)
        if (*child != getpid() && !pid_list_has(excluded, *child))
            *VEC_PUSH(processes) = *child;
}

void target_list_family(const struct target *target, const pid_list *excluded, pid_list *processes)
{
    AUTO(pid_list_free) pid_list family = {0};
    VEC_EACH (id, &target->ids)
        *VEC_PUSH(&family) = *id;
    for (size_t i = 0; i < family.length; i++)
        add_children_of(family.items[i], excluded, &family);
    pid_list_sort(&family);
    const pid_list former = *processes;
    *processes = family;
    family = former;
}

void target_list_threads(const struct target *target, pid_list *tids)
{
    AUTO(pid_list_free) pid_list everyone = {0};
    tids->length = 0;
    if (target->kind == TARGET_THREADS) {
        VEC_EACH (tid, &target->ids)
            *VEC_PUSH(tids) = *tid;
        return;
    }
    if (target->kind == TARGET_ALL_THREADS)
        add_numbered_entries("/proc", &everyone);
    if (target->with_children)
        target_list_family(target, &(pid_list){0}, &everyone);
    add_threads_of(everyone.length ? &everyone : &target->ids, tids);
    pid_list_sort(tids);
}
