/* prose.h - values and summaries as documents for people show them, before any escaping. */
#pragma once

#include "outputs/common/values.h"

/* Each has commas between thousands. `out` holds NUMBER_MAX bytes. */
const char *prose_fixed(char *out, double value, uint32_t decimals);
/* "" where there is no value. */
const char *prose_counter(char *out, const struct cstat_counter *counter);
const char *prose_cell(char *out, const struct cstat_column *column, const struct cstat_cell *cell);

/* The value in that scale, without the unit; "" for NAN. */
const char *prose_scaled(char *out, double value, struct number_scale scale);

/* What there is to say of a total, or of a run so far: its times, its memory and a bad ending. */
#define MOST_FACTS 8
struct fact {
    const char *label;
    char text[96];
};
size_t prose_list_facts(const struct cstat_round *round, struct fact out[MOST_FACTS]);
