/* perf_format.h - the numbers of perf.data that both the reader and the writer need. */
#pragma once

#include "util/base.h"

#define DEFAULT_RECORDING "perf.data"
#define PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2", if little-endian */

/* In the sig_data of every attr that cstat writes, so that damage to its first message does not
 * make a recording pass for perf's, which has no checksums. */
#define CSTAT_ATTR_MARK UINT64_C(0x7461747363)

enum {
    STREAM_HEADER_SIZE = 16,
    FILE_HEADER_SIZE = 104,
    SECTION_SIZE = 16, /* an offset and a size */
    FEATURE_WORDS = 4,
    RECORD_HEADER_SIZE = 8,
    RECORD_SIZE_LIMIT = 65528,
    THREAD_ENTRY_SIZE = 24,
};

/* Lower types are the kernel's. */
enum record_type {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_AUXTRACE = 71,
    RECORD_AUXTRACE_ERROR = 72,
    RECORD_THREAD_MAP = 73,
    RECORD_CPU_MAP = 74,
    RECORD_STAT_CONFIG = 75,
    RECORD_STAT = 76,
    RECORD_STAT_ROUND = 77,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
};

enum feature {
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_NRCPUS = 7,
    FEATURE_CPUDESC = 8,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CPU_TOPOLOGY = 13,
    FEATURE_NUMA_TOPOLOGY = 14,
    FEATURE_STAT = 19,
    FEATURE_CACHE = 20,
};

enum update_kind { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS, UPDATE_PRIVATE = 0x4353 };
enum cpu_map_encoding { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };
enum config_tag { CONFIG_AGGREGATION, CONFIG_INTERVAL, CONFIG_SCALE, CONFIG_CACHE_LEVEL };
enum stat_round_kind { STAT_ROUND_INTERVAL, STAT_ROUND_FINAL };

/* The aggregation modes that every perf numbers alike. */
enum portable_mode { PERF_PER_CPU, PERF_GLOBAL, PERF_PER_SOCKET, PERF_PER_DIE };
