/* notes.h - remarks about a measurement, kept until the outputs show them. */
#pragma once

#include "util/alloc.h"

enum note_kind {
    NOTE_INFO,
    NOTE_WARNING,
    NOTE_LOST, /* data is missing from the counts */
};

struct note {
    enum note_kind kind;
    uint64_t time_ns; /* since the start of the run */
    char *text;
    bool is_alert; /* like a loss, it reaches stderr where the format has no place for notes */
};

typedef VEC(struct note) note_list;

/* A text that is already there is not added again, so every run may make the same remark. */
void note_add(note_list *notes, enum note_kind kind, uint64_t time_ns, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* A warning without which the numbers would mislead. */
void note_alert(note_list *notes, const char *format, ...) PRINTF_LIKE(2, 3);
void note_list_free(note_list *notes);
