/* cpuid.h - the string that names a CPU model, as mapfile.csv knows it:
 * "GenuineIntel-6-8F-8" on x86, and the MIDR register, "0x00000000410fd493", on arm64. */
#pragma once

#include "util/alloc.h"

/* That of one CPU, or perf's $PERF_CPUID; empty if it is unknown. The caller frees it. */
NEVER_NULL char *cpuid_read(int32_t cpu);

bool cpuid_is_arm64(const char *cpuid);

/* Whether the id of a mapfile row, or of strcmp_cpuid_str(), covers this CPU. */
bool cpuid_matches(const char *id, const char *cpuid);

/* Whether a POSIX extended regex covers the whole of `text`. A faulty one covers nothing. */
bool regex_covers(const char *regex, const char *text);
