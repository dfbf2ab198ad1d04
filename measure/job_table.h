/* job_table.h - how evenly a job's counts fall on its ranks or hosts: the table "job", and for
 * writers that plot them, the tables "job_values". */
#pragma once

#include "aggr/balance.h"
#include "display/display.h"
#include "synth/job.h"

/* A rank's times and memory, summed over its runs. */
struct job_account {
    uint64_t elapsed_ns, user_ns, system_ns, max_rss_bytes;
    bool took_part, has_usage;
};

/* Start with {.job, .balance.config}. */
struct job_table {
    const struct job *job;
    struct balance balance;
    VEC(struct job_account) accounts; /* by unit of the balance */
};

void job_table_add_round(struct job_table *table, const struct round *round);
void job_table_free(struct job_table *table);

/* As round_tables: it follows the total. */
void job_table_print(const void *table, const struct shown_round *shown);
/* Where intervals have no total, after the last of them. */
void job_table_print_alone(const void *table, const struct shown_round *shown);
