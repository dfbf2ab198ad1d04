/* dump.h - list the records of any perf.data: stat records in full, others by type and size. */
#pragma once

#include <stdio.h>

#include "synth/aux_files.h"

/* `path` is "-" for stdin. `aux`, which may be NULL, gets the AUXTRACE payloads. */
int dump_recording(const char *path, FILE *out, struct aux_files *aux, struct error *err);
