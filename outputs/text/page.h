/* page.h - what the writers for people share: the title, row prefixes, the footer, notes, tables.
 * Their state starts with a struct page. */
#pragma once

#include <cstat/output.h>

#include "outputs/common/line.h"
#include "outputs/common/values.h"

struct page {
    struct line line;
    struct number_style numbers; /* the user's locale */
    struct number_style plain;   /* the same without groups of digits */
    uint32_t intervals;          /* printed so far */
    bool is_under_heading;       /* the elapsed time follows without a blank line */
    bool owes_blank_line;        /* perf's ending, which notes come before */
    struct buffer ending;        /* the sentence of --explain, which takes the footer's place */
    bool has_tree;               /* a topdown tree has been printed */
    string_list explained;       /* the bottlenecks that have been */
};

int page_open(struct cstat_output *output);
int page_close(struct cstat_output *output);
void page_print_note(struct cstat_output *output, const struct cstat_note *note);

/* Print the title of a total, or clear the screen for an interval. Returns true if the column
 * headings of intervals are due. */
bool page_begin_round(struct cstat_output *output, const struct cstat_round *round);
/* The headings over a row's prefix, or the spaces that stand for them. */
void page_print_prefix_heading(const struct cstat_output *output);
/* The time, the place and its number of CPUs. */
void page_print_prefix(const struct cstat_output *output);

/* Text padded to a width, as "%*s" and "%-*s" but by characters, and safe for a terminal. */
void page_print_right(FILE *stream, const char *text, int width);
void page_print_left(FILE *stream, const char *text, int width);
void page_print_spaces(FILE *stream, int count);
/* Append a text as indented lines that fit a width, or as one line if that is 0. */
void page_wrap(struct buffer *out, const char *raw, size_t width);

/* A number with the locale's decimal point, right-aligned. */
void page_print_fixed(const struct cstat_output *output, double value, uint32_t decimals,
                      int width);
/* An escape sequence, or NULL. */
const char *page_rating_colour(enum cstat_rating rating);
/* A number in the colour of a metric's rating. */
void page_print_rated(const struct cstat_output *output, const struct cstat_metric *metric,
                      double value, int width);
/* "  ( +-  1.23% )", unless it is 0. */
void page_print_spread(const struct cstat_output *output, double spread);

/* footer.c */
void page_end_round(struct cstat_output *output, const struct cstat_round *round);
void page_print_runs(struct cstat_output *output, const struct cstat_table *table);

/* annotation.c */
void page_print_annotation(struct cstat_output *output, const struct cstat_table *table);

/* explain.c */
void page_print_explanation(struct cstat_output *output, const struct cstat_table *table);

/* doctor_table.c */
void page_print_findings(struct cstat_output *output, const struct cstat_table *table);

/* compare_topdown.c */
void page_print_compare_topdown(struct cstat_output *output, const struct cstat_table *table);

/* topdown_tree.c */
void page_print_topdown_tree(struct cstat_output *output, const struct cstat_table *table);

/* histogram.c */
void page_print_percentiles(struct cstat_output *output, const struct cstat_table *table);
void page_print_histograms(struct cstat_output *output, const struct cstat_table *table);
/* job_table.c */
void page_print_job(struct cstat_output *output, const struct cstat_table *table);

/* tables.c */
void page_print_table(struct cstat_output *output, const struct cstat_table *table);

/* comparison.c: the text forms of a comparison's tables. */
void page_print_compare_sides(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_summary(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_movers(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_functions(struct cstat_output *output, const struct cstat_table *table);
void page_print_compare_gates(struct cstat_output *output, const struct cstat_table *table);

/* scan.c */
void page_print_compare_scan(struct cstat_output *output, const struct cstat_table *table);

/* syscall_table.c: the "syscalls" table in the layout of `perf trace -s`. */
void page_print_syscalls(struct cstat_output *output, const struct cstat_table *table);
