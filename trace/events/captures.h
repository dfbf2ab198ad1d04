/* captures.h - find the strings, structs and paths that follow a call's values in its record. */
#pragma once

#include "trace/events/record.h"
#include "trace/print/call.h"

/* Fill in the values and contents of `call`. They borrow from the record and from `paths`. */
void captures_unpack(const struct call_record *record, struct call *call,
                     struct buffer paths[SYSCALL_ARGUMENTS]);
