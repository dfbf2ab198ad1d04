/* modifiers.h - the letters after an event or group, as in "cycles:u". */
#pragma once

#include "util/error.h"

enum modifier {
    MODIFIER_USER = 1 << 0,
    MODIFIER_KERNEL = 1 << 1,
    MODIFIER_HYPERVISOR = 1 << 2,
    MODIFIER_GUEST = 1 << 3,
    MODIFIER_HOST = 1 << 4,
    MODIFIER_NOT_IDLE = 1 << 5,
    MODIFIER_PINNED = 1 << 6,
    MODIFIER_EXCLUSIVE = 1 << 7,
    MODIFIER_WEAK = 1 << 8,
    MODIFIER_MOST_PRECISE = 1 << 9,
    MODIFIER_SAMPLE_READ = 1 << 10,
    MODIFIER_BPF = 1 << 11,
    MODIFIER_NO_REGROUP = 1 << 12,
};

/* With none of these, all levels are counted. */
#define MODIFIER_LEVELS (MODIFIER_USER | MODIFIER_KERNEL | MODIFIER_HYPERVISOR)
/* Those that decide what a counter sees. */
#define MODIFIER_EXCLUSIONS (MODIFIER_LEVELS | MODIFIER_GUEST | MODIFIER_HOST | MODIFIER_NOT_IDLE)

struct modifiers {
    uint16_t flags;
    uint16_t forced; /* the flags that --all-user or --all-kernel has flipped */
    uint8_t precise;
};

/* After a failure, `*fault` is the offset of the letter to blame. */
int modifiers_parse(const char *letters, struct modifiers *modifiers, size_t *fault,
                    struct error *err);
void modifiers_merge(struct modifiers *into, struct modifiers from);
