#include "stat/scope.h"

#include "util/proc.h"
#include "util/text.h"

const struct scope_kind_info scope_kinds[SCOPE_KINDS] = {
    [SCOPE_THREAD] = {"thread", "comm", "tid"},
    [SCOPE_PROCESS] = {"process", "comm", "pid"},
    [SCOPE_REGION] = {"region", "region", .overlaps = true},
    [SCOPE_FUNCTION] = {"function", "function"},
    [SCOPE_RANK] = {"rank", NULL, "rank"},
    [SCOPE_HOST] = {"host", "host"},
};

uint32_t scope_add(struct scope_table *table, struct scope scope)
{
    scope.name = xstrdup(scope.name ? scope.name : "");
    scope.overlaps |= scope_kinds[scope.kind].overlaps;
    *VEC_PUSH(&table->all) = scope;
    return (uint32_t)table->all.length - 1;
}

void scope_rename(struct scope_table *table, uint32_t index, const char *name)
{
    struct scope *scope = &table->all.items[index];
    if (text_equal(scope->name, name))
        return;
    free(scope->name);
    scope->name = xstrdup(name);
    *VEC_PUSH(&table->renamed) = index;
}

void scope_table_free(struct scope_table *table)
{
    VEC_EACH (scope, &table->all)
        free(scope->name);
    VEC_FREE(&table->all);
    VEC_FREE(&table->renamed);
    scope_forget_tasks(table);
}

static uint32_t find_task(const struct scope_table *table, enum scope_kind kind, pid_t id,
                          uint32_t life)
{
    const uint32_t key[] = {kind, (uint32_t)id, life};
    const uint32_t number = key_index_find(&table->task_keys, key, sizeof(key));
    return number == NO_INDEX ? NO_INDEX : table->task_scopes.items[number];
}

static uint32_t scope_of_task(struct scope_table *table, struct scope task)
{
    const uint32_t key[] = {task.kind, (uint32_t)task.id, task.life};
    const uint32_t number = key_index_add(&table->task_keys, key, sizeof(key));
    if (number == table->task_scopes.length) {
        AUTO_FREE char *name = task.name ? NULL : proc_name(task.id);
        task.name = task.name ? task.name : name;
        *VEC_PUSH(&table->task_scopes) = scope_add(table, task);
    }
    return table->task_scopes.items[number];
}

uint32_t scope_of_process(struct scope_table *table, pid_t pid, uint32_t life, const char *comm)
{
    return scope_of_task(table, (struct scope){SCOPE_PROCESS, (char *)comm, pid, life, NO_INDEX});
}

uint32_t scope_of_thread_in(struct scope_table *table, uint32_t process, pid_t tid, uint32_t life,
                            const char *comm)
{
    return scope_of_task(table, (struct scope){SCOPE_THREAD, (char *)comm, tid, life, process});
}

uint32_t scope_of_thread(struct scope_table *table, pid_t tid, uint32_t life, const char *comm)
{
    const bool needs_process =
        table->has_processes && find_task(table, SCOPE_THREAD, tid, life) == NO_INDEX;
    const pid_t pid = needs_process ? proc_process_of(tid) : 0;
    uint32_t latest = 0;
    while (pid && find_task(table, SCOPE_PROCESS, pid, latest + 1) != NO_INDEX)
        latest++;
    return scope_of_thread_in(table, pid ? scope_of_process(table, pid, latest, NULL) : NO_INDEX,
                              tid, life, comm);
}

void scope_forget_tasks(struct scope_table *table)
{
    key_index_free(&table->task_keys);
    VEC_FREE(&table->task_scopes);
}

uint32_t scope_ancestor(const struct scope_table *table, uint32_t index, enum scope_kind kind)
{
    while (index != NO_INDEX && table->all.items[index].kind != kind)
        index = table->all.items[index].parent;
    return index;
}

enum scope_kind scope_kind_named(const char *name)
{
    enum scope_kind kind = SCOPE_KINDS - 1;
    while (kind != SCOPE_NONE && !text_equal(scope_kinds[kind].name, name))
        kind--;
    return kind;
}
