/* libpfm.h - event names through libpfm4, which takes milliseconds to load, so is asked last.
 * Its headers clash with the kernel's, so nothing here has a type of either. */
#pragma once

#include "util/error.h"

struct libpfm;

struct libpfm_encoding {
    uint32_t type;
    uint64_t config, config1, config2;
    bool excludes_user, excludes_kernel, excludes_host;
};

/* Each loads the library into `*library` if that is NULL. */

/* Encode "[pmu::]EVENT[:UMASK][:modifier=value]". An unknown event is -ENOENT. */
int libpfm_encode(struct libpfm **library, const char *text, struct libpfm_encoding *encoding,
                  struct error *err);

/* Visit each EVENT:UMASK of this machine's hardware. Only `name` is gone after the call. */
typedef void libpfm_visitor(void *context, const char *pmu, const char *name,
                            const char *description);
int libpfm_list(struct libpfm **library, libpfm_visitor *visit, void *context, struct error *err);

void libpfm_free(struct libpfm *library);
