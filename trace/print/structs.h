/* structs.h - show the structs that syscalls take. The bytes need not be aligned. */
#pragma once

#include "util/buffer.h"

/* How much of each is shown. */
#define TIMESPEC_BYTES 16
#define OPEN_HOW_BYTES 24
#define CLONE_ARGS_BYTES 56

/* `length` covers at least the family. */
void struct_append_address(struct buffer *out, const char *bytes, size_t length);
void struct_append_timespec(struct buffer *out, const char *bytes);
void struct_append_open_how(struct buffer *out, const char *bytes);
void struct_append_clone_args(struct buffer *out, const char *bytes);

/* "TERM", or the number of a signal without a name. */
void struct_append_signal(struct buffer *out, int32_t number);
