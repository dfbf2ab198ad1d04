/* aux_files.h - write the payloads of AUXTRACE records to one file for each queue. */
#pragma once

#include "synth/read/container.h"

/* Start with {.directory = ...}. */
struct aux_files {
    const char *directory;
    VEC(bool) was_begun; /* by queue: a file is emptied when its first payload comes */
    uint32_t file_count;
    uint64_t bytes;
};

/* `record` is the container's latest. Those of other types are passed over. */
int aux_files_add(struct aux_files *files, struct container *container, const struct record *record,
                  struct error *err);
void aux_files_free(struct aux_files *files);
