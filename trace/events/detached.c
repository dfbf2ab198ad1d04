#include "trace/events/lines.h"

static void leave_gap(struct detached *detached, const struct record *record, note_list *notes)
{
    VEC_EACH (task, &detached->loading) {
        if (task->tid != record->tid)
            continue;
        if (record->kind == RECORD_UNWATCHED)
            note_add(notes, NOTE_LOST, 0,
                     "the tracepoints of '%s' and its children are missing: the kernel takes "
                     "them off a setuid program, except under -a, -C or -G",
                     task->comm);
        *task = detached->loading.items[--detached->loading.length];
        return;
    }
}

void detached_take(struct detached *detached, const struct record *record, note_list *notes)
{
    if (record->kind == RECORD_LOADING)
        *VEC_PUSH(&detached->loading) = *record;
    else if (record->kind == RECORD_LOST)
        detached->loading.length = 0; /* the mappings may be among the lost */
    else
        leave_gap(detached, record, notes);
}

void detached_free(struct detached *detached)
{
    VEC_FREE(&detached->loading);
}
