/* terms.h - the `term=value` lists between an event's slashes, and their effect on its encoding. */
#pragma once

#include "pmu-events/encoding.h"
#include "util/error.h"

struct event_term {
    char *key;
    char *value;   /* without its quotes; NULL for a bare word */
    size_t offset; /* of the key in the parsed text */
};

typedef VEC(struct event_term) term_list;

/* After a failure, `*fault` is the offset in the text that is to blame. */
int terms_parse(const char *text, term_list *terms, size_t *fault, struct error *err);
void terms_free(term_list *terms);

/* Apply one term: a common one (config, name, period...), or a format field or sysfs event of the
 * encoding's PMU. As in perf, a repeated field is ORed in. An unknown term is -ENOENT. */
int term_apply(const struct event_term *term, struct event_encoding *encoding, struct error *err);

/* Apply a list of fields that sysfs or a table holds, such as "event=0x3c,umask=1". */
int terms_apply_text(const char *text, struct event_encoding *encoding, struct error *err);
