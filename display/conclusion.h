/* conclusion.h - what a comparison comes down to for one side: a sentence, and what moved most. */
#pragma once

#include "aggr/compare/comparison.h"

#define MOST_MOVERS 5

/* "slower", "faster" or "unclear". */
const char *conclusion_word(const struct comparison *comparison, size_t side);
/* The caller frees it. */
NEVER_NULL char *conclusion_sentence(const struct comparison *comparison, size_t side);

/* Fill `movers` with the counters whose change is surest to be large. Returns how many. */
size_t conclusion_movers(const struct comparison *comparison, size_t side,
                         const struct quantity *movers[MOST_MOVERS]);
