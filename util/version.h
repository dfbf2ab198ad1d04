/* version.h - cstat's version, and that of the perf whose interface it follows. */
#pragma once

#define CSTAT_VERSION "0.2.0"
#define PERF_INTERFACE_VERSION "6.12.0"
