/* exposition.h - a set of labelled samples, printed in the text that Prometheus reads.
 * All zeros is an empty one. */
#pragma once

#include <stdio.h>

#include "util/buffer.h"
#include "util/key_index.h"

struct sample {
    bool is_current;  /* set since the last exposition_begin() */
    bool is_exact;    /* `count` is the value, and not `real` */
    bool is_fleeting; /* a counter that is dropped after a round without it */
    uint64_t count;
    double real;
    uint64_t expires_ns; /* when a counter that no longer moves is dropped; 0 for never */
};

struct family {
    char *help;
    struct key_index labels;
    VEC(struct sample) samples;
};

struct exposition {
    struct key_index names;
    VEC(struct family) families;
};

/* Append name="value" to a list of labels. Both are made valid. */
void exposition_add_label(struct buffer *labels, const char *name, const char *value);

/* The sample of this family and these labels, valid until the next call. A family whose name ends
 * in _total is a counter. If the labels were used in this round already, `copy` is added. */
struct sample *exposition_sample(struct exposition *exposition, const char *name, const char *help,
                                 const char *labels);

/* Start a round. Gauges are forgotten; counters keep their sums until they expire. */
void exposition_begin(struct exposition *exposition, uint64_t now_ns);

/* OpenMetrics and Prometheus's own text spell a counter's TYPE line in ways that exclude each
 * other. Without that line the text is valid in both. */
void exposition_print(const struct exposition *exposition, FILE *stream, bool types_counters);

/* It may be used again afterwards. */
void exposition_free(struct exposition *exposition);
