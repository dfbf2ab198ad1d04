/* kinds.h - the kinds of argument, and how a value of each is shown. */
#pragma once

#include "trace/print/names.h"
#include "trace/print/row.h"
#include "trace/print/symbols.h"

enum kind_id {
    KIND_HEX,
    KIND_BITS, /* 32 of them, in hex */
    KIND_INT,
    KIND_UINT,
    KIND_LONG,
    KIND_SIZE,
    KIND_MODE,
    KIND_FD,
    KIND_AT, /* a descriptor, or AT_FDCWD */
    KIND_PID,
    KIND_CHILD, /* a result: the pid of a new task */
    KIND_SIGNAL,
    KIND_TEXT,
    KIND_TEXTS,   /* as argv. Its content ends in a NUL unless more follow. */
    KIND_ADDRESS, /* of a socket; the next argument is its length */
    KIND_TIMESPEC,
    KIND_OPEN_HOW,
    KIND_CLONE_ARGS,
    KIND_UNUSED,
    KIND_SYMBOLS,
};

struct kind {
    enum kind_id id;
    const struct named_value *set; /* for KIND_SYMBOLS */
};

/* What a pointer pointed at, the path of a descriptor or the name of a pid. */
struct content {
    const char *bytes; /* NULL if it could not be read */
    uint32_t length;
};

struct argument {
    const char *name;
    struct kind kind;
    uint64_t value;
    struct content content;
};

/* Returns false if neither a kind nor a set of symbols has that name. */
bool kind_find(const char *name, struct kind *kind);

/* The number of bytes to read behind a pointer to a struct; 0 for other kinds. */
uint32_t kind_struct_size(enum kind_id id);

/* Whether the argument is a zero that says nothing: not descriptor 0, nor the first of an enum. */
bool argument_is_zero(const struct argument *argument);

/* `names` is NULL where pids belong to another namespace. */
void argument_print(struct row *row, const struct argument *argument, struct names *names);
