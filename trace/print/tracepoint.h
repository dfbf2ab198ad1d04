/* tracepoint.h - show a tracepoint's raw data, field by field or through its own print format. */
#pragma once

#include "pmu-events/traceevent.h"
#include "trace/print/kinds.h"

/* What all printers share. It must not move; all zeros is ready for use. */
struct formats {
    bool use_print_formats;
    bool sees_kernel_pids; /* cstat is in the first PID namespace, whose numbers fields hold */
    struct traceevent library;
    struct trace_seq text;
    LIBRARY_FUNCTION(tep_print_event);
    LIBRARY_FUNCTION(trace_seq_init);
    LIBRARY_FUNCTION(trace_seq_reset);
    LIBRARY_FUNCTION(trace_seq_destroy);
};

void formats_free(struct formats *formats);

enum field_shape { FIELD_NUMBER, FIELD_STRING, FIELD_ADDRESS, FIELD_ARRAY };

struct field {
    const struct tep_format_field *format;
    const struct tep_format_field *remark; /* the name of a pid, the string behind a pointer */
    enum field_shape shape;
    struct kind kind; /* of a number, or of an array's elements */
};

struct tracepoint_printer {
    char *name;
    struct formats *formats;
    struct tep_event *event;
    VEC(struct field) fields;
};

int tracepoint_printer_init(struct tracepoint_printer *printer, struct formats *formats,
                            const struct tracepoint *tracepoint, struct error *err);
void tracepoint_printer_free(struct tracepoint_printer *printer);

void tracepoint_print(struct row *row, const struct tracepoint_printer *printer, struct content raw,
                      struct names *names);

/* fields.c: choose the printer for each field of a tracepoint, by its type and name. */
/* Fill in `printer->fields` from `printer->event`. */
void fields_describe(struct tracepoint_printer *printer);
