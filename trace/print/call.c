#include "trace/print/call.h"

#include <string.h>

#include "sources/syscalls/names.h"

#define FIRST_RESTART_CODE 512

void call_print_arguments(struct row *row, const struct call *call, bool show_zeros)
{
    const struct signature *signature = call->signature;
    for (uint32_t i = 0; i < signature->count; i++) {
        struct argument argument = {
            .name = signature->parameters[i].name,
            .kind = signature_kind(signature, i, call->values),
            .value = call->values[i],
            .content = call->contents[i],
        };
        if (signature->is_32_bits && argument.kind.id == KIND_LONG)
            argument.kind.id = KIND_INT;
        if (argument.kind.id != KIND_UNUSED && (show_zeros || !argument_is_zero(&argument)))
            argument_print(row, &argument, call->names);
    }
}

void call_print_success(struct row *row, const struct call *call, int64_t result)
{
    const enum kind_id kind = call->signature->result;
    if (kind == KIND_HEX)
        row_set_result(row, call->signature->is_32_bits ? (uint32_t)result : result, UNIT_HEX);
    else
        row_set_result(row, result, kind == KIND_MODE ? UNIT_OCTAL : "");
    if (call->names && (kind == KIND_PID || kind == KIND_CHILD))
        row_set_text(row, EVENT_RESULT_COMM, names_find(call->names, (pid_t)result));
}

void call_print_error(struct row *row, int64_t result)
{
    row_set_result(row, result, "");
    row_set_text(row, EVENT_ERROR, errno_label((uint32_t)-result, row->spare));
    row_set_text(row, EVENT_MESSAGE, strerror((int)-result));
}

void call_print_restart(struct row *row, int64_t result)
{
    static const struct {
        char name[22], message[48];
    } codes[] = {
        {"ERESTARTSYS", "Interrupted; restarted if SA_RESTART is set"},
        {"ERESTARTNOINTR", "Interrupted; always restarted"},
        {"ERESTARTNOHAND", "Interrupted; restarted if no handler runs"},
        {"ENOIOCTLCMD", "No such ioctl command"},
        {"ERESTART_RESTARTBLOCK", "Interrupted; resumed if no handler runs"},
    };
    row_set_text(row, EVENT_ERROR, codes[-result - FIRST_RESTART_CODE].name);
    row_set_text(row, EVENT_MESSAGE, codes[-result - FIRST_RESTART_CODE].message);
}
