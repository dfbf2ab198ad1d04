/* sections.h - the charts and tables of the page. Each prints nothing if it has nothing to show. */
#pragma once

#include "outputs/common/histograms.h"
#include "outputs/html/markup.h"
#include "util/spool.h"

/* timeline.c: a chart of each series over the intervals, and the axis that such charts share. */
void html_print_timeline(FILE *stream, const struct dataset *intervals);
struct axis html_time_axis(const struct dataset *intervals);
double html_bin_edge(const struct dataset *intervals, const struct axis *time, uint32_t bin,
                     uint32_t count);

/* values.c: a heat map of places against series; and all values of all rounds. */
void html_print_places(FILE *stream, const struct dataset *whole, const char *kind);
void html_print_rounds(FILE *stream, const struct dataset *dataset,
                       const struct cstat_report *report, bool are_intervals);

/* topdown.c: stacked bars. `whole` is the total, or else the intervals. */
void html_print_topdown(FILE *stream, const struct dataset *whole, const struct dataset *intervals);

/* The colour of a share of level 1, by its metric's name. */
uint32_t html_topdown_colour(const char *name);

/* tree.c: the table "topdown_tree". */
void html_print_tree(FILE *stream, const struct cstat_table *table);

/* spread.c: a dot for each run, of repeats or of the table "compare_runs". */
void html_print_runs(FILE *stream, const struct dataset *runs);
void html_print_compared_runs(FILE *stream, const struct cstat_table *table);

/* histogram.c: the sums of the tables of --histogram. */
histogram_namer html_name_histogram;
void html_print_histograms(FILE *stream, const struct histograms *histograms);
/* job.c: the chart of a table "job_values", and the section around such charts. */
void html_print_job_chart(FILE *stream, const struct cstat_table *table);
void html_print_job_section(FILE *stream, const char *charts);

/* scan.c: the table "compare_scan". */
void html_print_scan(FILE *stream, const struct cstat_table *table);

/* syscalls.c: bars for the sums of the tables "syscalls". All zeros is an empty sum. */
struct syscall_sum {
    const char *name;
    double calls, errors, ns;
};
struct syscall_sums {
    struct key_index names;
    VEC(struct syscall_sum) sums;
    bool are_distorted;
};
void syscall_sums_add(struct syscall_sums *sums, const struct cstat_table *table);
void syscall_sums_free(struct syscall_sums *sums);
void html_print_syscalls(FILE *stream, struct syscall_sums *sums);

/* processes.c: the tables of CSTAT_WANTS_TIMELINE, and the sentence of --explain. */
struct run_timeline {
    struct spool charts;
    double seconds;
};
/* Returns false for a table that it has no use for. */
bool html_take_timeline(struct run_timeline *timeline, const struct cstat_table *table);
void html_print_run_timeline(FILE *stream, struct run_timeline *timeline,
                             const struct cstat_report *report);
