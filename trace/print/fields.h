/* fields.h - choose the printer for each field of a tracepoint, by its type and name. */
#pragma once

#include "trace/print/tracepoint.h"

/* Fill in `printer->fields` from `printer->event`. */
void fields_describe(struct tracepoint_printer *printer);
