/* addresses.h - where a symbol will be in memory while it is counted. */
#pragma once

#include "pmu-events/catalog.h"
#include "util/symbols.h"

/* Look in what is counted: a program, a running process or, on whole CPUs, the kernel. */
int address_of_symbol(const struct event_catalog *catalog, const char *name, struct symbol *symbol,
                      struct error *err);
