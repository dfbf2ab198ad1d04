#include "stat/target/target.h"

#include <limits.h>
#include <stdio.h>

#include "util/number.h"
#include "util/proc.h"
#include "util/text.h"

static int compare_pids(const void *a, const void *b)
{
    return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
}

/* A repeated id would be counted twice. */
static void sort_without_repeats(pid_list *list)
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
    sort_without_repeats(&target->ids);
    target->title = xasprintf("%s id '%s'", noun, ids);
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
    add_threads_of(target->kind == TARGET_ALL_THREADS ? &everyone : &target->ids, tids);
    sort_without_repeats(tids);
}
