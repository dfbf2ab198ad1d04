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

uint32_t scope_of_thread(struct scope_table *table, pid_t tid, uint32_t life, const char *comm)
{
    const uint32_t key[] = {SCOPE_THREAD, (uint32_t)tid, life};
    const uint32_t number = key_index_add(&table->task_keys, key, sizeof(key));
    if (number == table->task_scopes.length) {
        AUTO_FREE char *name = comm ? xstrdup(comm) : proc_name(tid);
        *VEC_PUSH(&table->task_scopes) =
            scope_add(table, (struct scope){SCOPE_THREAD, name, tid, life, NO_INDEX});
    }
    return table->task_scopes.items[number];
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
