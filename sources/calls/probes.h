/* probes.h - uprobes that run a BPF program. Descriptors hold them, so they end with cstat. */
#pragma once

#include <sys/types.h>

#include "sources/bpf/loader.h"
#include "sources/calls/cookie.h"
#include "util/alloc.h"

struct probe {
    dev_t device;
    ino_t inode;
    uint64_t offset;
    uint64_t semaphore; /* the offset of a static probe's, or 0 */
    union probe_cookie cookie;
    int link_fd; /* -1 if the loader has the link */
};

typedef VEC(struct probe) probe_list;

/* Before the load. */
void probes_prepare(struct loader *loader);

/* `probe` needs its offsets and cookie. Does nothing if the list has that probe, under whichever
 * path. */
int probes_add(probe_list *probes, struct loader *loader, const char *path, struct probe probe,
               struct error *err);
void probes_free(probe_list *probes);

/* code_files.c: the ELF files that a program runs: its own first, then its libraries. */
/* For a script, those of its interpreter. What it will load with dlopen() cannot be known. */
void code_files_of_program(const char *path, string_list *files);
void code_files_of_process(pid_t pid, string_list *files);
