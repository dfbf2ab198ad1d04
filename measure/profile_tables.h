/* profile_tables.h - the parts of a profile as tables, for --explain and for timelines. */
#pragma once

#include "display/table.h"
#include "sources/tasks/profile.h"

/* The elapsed time by part. */
void profile_table_of_split(struct table *table, const struct profile *profile);
/* The mean numbers of threads that ran, waited for a CPU and for I/O, in at most `most` rows. */
void profile_table_of_cpus(struct table *table, const struct profile *profile, size_t most);
