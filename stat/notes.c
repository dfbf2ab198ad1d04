#include "stat/notes.h"

#include <string.h>

void note_add(note_list *notes, enum note_kind kind, uint64_t time_ns, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    VEC_EACH (note, notes)
        if (strcmp(note->text, text) == 0)
            return;
    *VEC_PUSH(notes) = (struct note){.kind = kind, .time_ns = time_ns, .text = xstrdup(text)};
}

void note_alert(note_list *notes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    const size_t earlier = notes->length;
    note_add(notes, NOTE_WARNING, 0, "%s", text);
    if (notes->length > earlier)
        notes->items[earlier].is_alert = true;
}

void note_list_free(note_list *notes)
{
    VEC_EACH (note, notes)
        free(note->text);
    VEC_FREE(notes);
}
