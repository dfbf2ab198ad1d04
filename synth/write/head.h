/* head.h - what perf needs before the first round, in the form that all its versions read. */
#pragma once

#include "synth/write/perf_view.h"

#define PORTABLE_ATTR_SIZE 128

/* What a file's header says. An unfinished file has no data size and no features. */
struct file_layout {
    size_t event_count;
    uint64_t data_size;
    uint64_t features;
};

uint64_t head_data_offset(const struct file_layout *layout);
void head_put_file_header(struct buffer *out, const struct file_layout *layout);

/* One of these two comes first. */
void head_put_file_start(struct buffer *out, const struct perf_view *view);
void head_put_stream_start(struct buffer *out, const struct perf_view *view);

/* The events' names and units, the maps and the configuration. */
void head_put_records(struct buffer *out, const struct perf_view *view);

/* The attr as a file has it. `event` is an element of view->events. */
void head_put_attr(struct buffer *out, const struct perf_view *view, uint32_t event);
const char *head_event_name(const struct perf_view *view, uint32_t event);

/* trailer.c: the features that end a file. They are for perf: cstat has the same in its items. */
/* Append what follows the data, and set the layout's features. */
void trailer_put(struct buffer *out, const struct perf_view *view, struct file_layout *layout);
