/* layout.h - the memory of <cstat/region.h>, which built programs hold cstat to. */
#pragma once

#define CSTAT_MARKS_LAYOUT_ONLY_
#include <cstat/region.h>

#include "util/base.h"
#include "util/buckets.h"

typedef struct cstat_marks_memory_ marks_memory;
typedef struct cstat_marks_group_ marks_group;
typedef struct cstat_marks_thread_ marks_thread;
typedef struct cstat_marks_slot_ marks_slot;

_Static_assert(CSTAT_MARKS_VERSION_ == 1 && sizeof(marks_memory) == 17088 &&
                   offsetof(marks_memory, groups) == 64 && sizeof(marks_thread) == 640 &&
                   offsetof(marks_thread, stray) == 64 && sizeof(marks_slot) == 104 &&
                   offsetof(marks_slot, calls) == 48 && CSTAT_MARKS_BUCKETS_ == BUCKETS,
               "programs that were built with this version must go on working");
