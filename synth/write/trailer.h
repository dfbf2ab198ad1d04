/* trailer.h - the features that end a file. They are for perf: cstat has the same in its items. */
#pragma once

#include "synth/write/head.h"

/* Append what follows the data, and set the layout's features. */
void trailer_put(struct buffer *out, const struct perf_view *view, struct file_layout *layout);
