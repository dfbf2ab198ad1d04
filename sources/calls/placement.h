/* placement.h - find a subject in some files, and set its probes. */
#pragma once

#include "sources/calls/name.h"
#include "sources/calls/probes.h"
#include "stat/notes.h"

struct placement {
    const struct subject *subject;
    union probe_cookie cookie; /* of its entries */
    probe_list *probes;
    struct loader *loader;
    note_list *notes;
};

/* In the file that the subject names. */
int placement_in_own_file(const struct placement *placement, struct error *err);
/* In the files of a program or of some processes, which `owner` names. */
int placement_in_files(const struct placement *placement, const string_list *files,
                       const char *owner, struct error *err);
