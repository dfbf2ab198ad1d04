/* perfconfig.h - perf's configuration files: $PERF_CONFIG, or /etc/perfconfig and ~/.perfconfig. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

struct perfconfig_entry {
    char *key; /* "section.name" */
    char *value;
    char *origin; /* "file:line" */
};

struct perfconfig {
    VEC(struct perfconfig_entry) entries;
};

int perfconfig_load(struct perfconfig *config, struct error *err);
/* Add the entries of one file's text. */
int perfconfig_parse(struct perfconfig *config, const char *text, const char *path,
                     struct error *err);
void perfconfig_free(struct perfconfig *config);

/* The last value of a key, whatever its letter case; NULL if it has none. */
const char *perfconfig_text(const struct perfconfig *config, const char *key);
/* Leaves `*value` alone if the key is absent. */
int perfconfig_flag(const struct perfconfig *config, const char *key, bool *value,
                    struct error *err);
