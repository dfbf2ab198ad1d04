/* prose.h - values and summaries as documents for people show them, before any escaping. */
#pragma once

#include "outputs/common/values.h"
#include "util/buffer.h"

/* Each has commas between thousands. `out` holds NUMBER_MAX bytes. */
const char *prose_fixed(char *out, double value, uint32_t decimals);
/* "" where there is no value. */
const char *prose_counter(char *out, const struct cstat_counter *counter);
const char *prose_cell(char *out, const struct cstat_column *column, const struct cstat_cell *cell);

/* Append "22.708 K/sec", after a comma if the buffer holds another; nothing if it is unknown. */
void prose_add_metric(struct buffer *text, const struct cstat_metric *metric);

/* What there is to say of a run or a total: its times, its memory and a bad ending. */
#define MOST_FACTS 7
struct fact {
    const char *label;
    char text[96];
};
size_t prose_list_facts(const struct cstat_round *round, struct fact out[MOST_FACTS]);
