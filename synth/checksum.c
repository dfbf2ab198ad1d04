#include "synth/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct checksum {
    XXH64_state_t state;
};

struct checksum *checksum_new(void)
{
    struct checksum *checksum = xcalloc(1, sizeof(*checksum));
    XXH64_reset(&checksum->state, 0);
    return checksum;
}

void checksum_add(struct checksum *checksum, const void *bytes, size_t length)
{
    XXH64_update(&checksum->state, bytes, length);
}

uint64_t checksum_value(const struct checksum *checksum)
{
    return XXH64_digest(&checksum->state);
}
