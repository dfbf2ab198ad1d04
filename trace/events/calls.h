/* calls.h - for each syscall number: whether it is traced, what to read, and how to show it. */
#pragma once

#include "trace/events/record.h"
#include "trace/events/selection.h"
#include "trace/print/call.h"
#include "trace/print/signature.h"

struct calls {
    struct call_orders orders;
    struct signature *signatures[PLAN_SLOTS]; /* of those that have occurred */
    struct signature unnamed;
};

NEVER_NULL struct calls *calls_new(const struct selection *selection, struct call_filter filter);
void calls_free(struct calls *calls);

/* It lasts until the next call. */
const struct signature *calls_signature(struct calls *calls, const struct record *record);

static inline const struct call_plan *calls_plan(const struct calls *calls,
                                                 const struct record *record)
{
    return &calls->orders.plans[plan_slot(record->flags & RECORD_COMPAT_CALL, record->number)];
}

/* captures.c: find the strings, structs and paths that follow a call's values in its record. */
/* Fill in the values and contents of `call`. They borrow from the record and from `paths`. */
void captures_unpack(const struct call_record *record, struct call *call,
                     struct buffer paths[SYSCALL_ARGUMENTS]);
