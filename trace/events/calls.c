#include "trace/events/calls.h"

#include "util/text.h"

static const struct {
    char name[10];
    uint8_t flags;
} peculiar_calls[] = {
    {"execve", PLAN_EXECUTES | PLAN_SPOILS},
    {"execveat", PLAN_EXECUTES | PLAN_SPOILS},
    {"close", PLAN_SPOILS},
    {"dup2", PLAN_SPOILS},
    {"dup3", PLAN_SPOILS},
};

static enum capture_kind capture_for(enum kind_id kind)
{
    if (kind == KIND_FD || kind == KIND_AT)
        return CAPTURE_FILE;
    if (kind == KIND_TEXT)
        return CAPTURE_STRING;
    if (kind == KIND_TEXTS)
        return CAPTURE_LIST;
    if (kind == KIND_ADDRESS)
        return CAPTURE_ADDRESS;
    return kind_struct_size(kind) ? CAPTURE_STRUCT : CAPTURE_NONE;
}

static void plan_arguments(struct call_plan *plan, const struct signature *signature)
{
    for (uint32_t i = 0; i < signature->count; i++) {
        const enum kind_id kind = signature->parameters[i].kind.id;
        plan->captures[i] = (uint8_t)capture_for(kind);
        plan->struct_size += kind_struct_size(kind); /* no call has two */
        plan->flags |= kind == KIND_PID ? PLAN_HAS_PIDS : 0;
    }
    plan->flags |= signature->result == KIND_PID ? PLAN_HAS_PIDS : 0;
    plan->flags |= signature->result == KIND_CHILD ? PLAN_HAS_PIDS | PLAN_FORKS : 0;
}

static struct call_plan plan_call(const struct selection *selection, enum syscall_abi abi,
                                  int32_t number)
{
    char spare[SYSCALL_NAME_SIZE];
    const char *name = syscall_label(abi, number, spare);
    if (!selection_has_call(selection, name))
        return (struct call_plan){0};
    struct call_plan plan = {.flags = PLAN_SELECTED};
    struct signature signature;
    if (name != spare && signature_find(&signature, name, abi))
        plan_arguments(&plan, &signature);
    plan.flags |= syscall_never_returns(abi, number) ? PLAN_NEVER_RETURNS : 0;
    plan.flags |= syscall_is_sigreturn(abi, number) ? PLAN_NEVER_FAILS : 0;
    for (size_t i = 0; i < ARRAY_SIZE(peculiar_calls); i++)
        plan.flags |= text_equal(name, peculiar_calls[i].name) ? peculiar_calls[i].flags : 0;
    return plan;
}

struct calls *calls_new(const struct selection *selection, struct call_filter filter)
{
    struct calls *calls = xcalloc(1, sizeof(*calls));
    calls->orders.filter = filter;
    for (int32_t number = 0; number < PLAN_NUMBERS; number++) {
        calls->orders.plans[plan_slot(false, number)] = plan_call(selection, ABI_NATIVE, number);
        calls->orders.plans[plan_slot(true, number)] = plan_call(selection, ABI_COMPAT, number);
    }
    return calls;
}

void calls_free(struct calls *calls)
{
    for (uint32_t slot = 0; calls && slot < PLAN_SLOTS; slot++)
        free(calls->signatures[slot]);
    free(calls);
}

const struct signature *calls_signature(struct calls *calls, const struct record *record)
{
    const bool is_compat = record->flags & RECORD_COMPAT_CALL;
    const enum syscall_abi abi = is_compat ? ABI_COMPAT : ABI_NATIVE;
    struct signature **known = &calls->signatures[plan_slot(is_compat, record->number)];
    if (*known)
        return *known;
    char spare[SYSCALL_NAME_SIZE];
    struct signature *signature = &calls->unnamed;
    if ((uint32_t)record->number < PLAN_NUMBERS - 1)
        signature = *known = xcalloc(1, sizeof(**known));
    signature_find(signature, syscall_label(abi, record->number, spare), abi);
    return signature;
}
