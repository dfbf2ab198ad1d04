/* logfmt.c - an output plug-in for cstat: a line of key=value pairs for each counter.
 *     cc -shared -fPIC -o logfmt.so logfmt.c && cstat --format ./logfmt.so true
 * SPDX-License-Identifier: MIT */
#include <cstat/output.h>

struct logfmt {
    double time; /* of the round's end, in seconds */
};

/* A name may hold any bytes. */
static void print_text(FILE *stream, const char *key, const char *text)
{
    fprintf(stream, " %s=\"", key);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        fprintf(stream,
                *next < ' ' || *next > '~' || *next == '"' || *next == '\\' ? "\\x%02x" : "%c",
                *next);
    fputc('"', stream);
}

static void begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    ((struct logfmt *)output->state)->time = (double)round->time_ns / 1e9;
}

static void print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    fprintf(output->stream, "time=%.3f", ((struct logfmt *)output->state)->time);
    print_text(output->stream, "place", counter->place->label);
    print_text(output->stream, "event", counter->name);
    if (counter->status != CSTAT_COUNTED)
        print_text(output->stream, "reason", counter->reason);
    else
        fprintf(output->stream, " value=%.15g running=%.0f%%", counter->value,
                counter->percent_running);
    fputc('\n', output->stream);
}

const struct cstat_writer cstat_plugin = {
    CSTAT_WRITER_HEADER,
    .name = "logfmt",
    .help = "key=value pairs, a line for each counter",
    .state_size = sizeof(struct logfmt),
    .begin_round = begin_round,
    .print_counter = print_counter,
};
