/* forms.h - the forms of an event that take more than looking up a name. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/encoding.h"
#include "pmu-events/table_file.h"
#include "util/symbols.h"

/* addresses.c: where a symbol will be in memory while it is counted. */
/* Look in what is counted: a program, a running process or, on whole CPUs, the kernel. */
int address_of_symbol(const struct event_catalog *catalog, const char *name, struct symbol *symbol,
                      struct error *err);

/* breakpoint.c: "mem:WHERE[/LENGTH][:rwx]", where WHERE is an address or SYMBOL[+OFFSET]. */
#define BREAKPOINT_PREFIX "mem:"

/* The length of that much of an event, which has the prefix. */
size_t breakpoint_text_length(const char *event);

/* Append its encoding. `text` is that much and no more. */
int breakpoint_encode(const struct event_catalog *catalog, const char *text,
                      encoding_list *encodings, struct error *err);

/* table_event.c: what the fields of a table's event mean. */
/* The event as terms, such as "event=0x3c,umask=0x1", for the caller to free. */
int table_event_terms(const struct table_entry *entry, char **terms, struct error *err);

/* An absent field is 0, and of a list such as "0xB7, 0xBB" the first counts. */
int table_read_number(const struct table_entry *entry, const char *field, uint64_t *value,
                      struct error *err);

/* Whether the kernel has a term for the register that an MSRIndex names. */
bool table_knows_register(uint64_t index);

/* Intel's formulas use events with a field replaced, and cstat names those as in EVENT+c1+e1.
 * Turn a copy of EVENT's entry into that one, with strings that `file` keeps. Returns false if the
 * name means no such thing. */
#define TABLE_VARIATION_MARK '+'
bool table_event_vary(struct table_file *file, struct table_entry *entry, const char *name);

/* Split a ScaleUnit such as "64Bytes". Returns the unit, which is part of the text. */
const char *scale_unit_split(const char *scale_unit, double *scale);

/* Whether a field that is a flag, such as PerPkg, is set. */
bool table_flag_is_set(const char *field);
