/* comparison.h - the text forms of a comparison's tables. */
#pragma once

#include <cstat/output.h>

void page_print_compare_sides(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_summary(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_movers(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_gates(struct cstat_output *output, const struct cstat_table *table);
