/* cookie.h - what a probe tells the BPF program about itself. */
#pragma once

#include <stdint.h>

#define MOST_TIMERS 32

enum probe_role {
    PROBE_ENTRY,
    PROBE_AT_RETURN,    /* on a return instruction */
    PROBE_AFTER_RETURN, /* the kernel's return probe */
};

union probe_cookie {
    struct {
        int32_t subject;
        uint16_t timer; /* from 1; 0 if the function is only counted */
        uint8_t role;   /* enum probe_role */
        uint8_t wants_buckets;
    };
    uint64_t word;
};
