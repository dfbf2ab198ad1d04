/* perf_head.h - gather what perf's records say before the first round, and make a config of it. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/read/records.h"
#include "util/alloc.h"
#include "util/key_index.h"

#define COUNTER_LIMIT 65536

struct perf_event {
    struct attr_record attr;
    char *name, *unit; /* NULL until an update gives them */
    double scale;      /* likewise 0 */
    bool was_opened;
};

struct perf_head {
    VEC(struct perf_event) events;
    struct key_index ids;
    VEC(uint32_t) event_of_id;
    struct features features;
    VEC(struct thread) threads; /* empty if the map holds only "any" */
    struct cpu_map cpu_map;

    bool has_config, has_new_modes, scale;
    uint64_t mode, interval_ms, cache_level;
};

/* Take a record of one of the types that it knows. A fault shows as a failure of the body. */
void perf_head_take(struct perf_head *head, struct record *record);
void perf_head_free(struct perf_head *head);

/* NO_INDEX if no event has this id. */
uint32_t perf_head_event(const struct perf_head *head, uint64_t id);
bool perf_head_has_samples(const struct perf_head *head);

/* In perf 7.2, events such as duration_time have this type and no ids. Their STAT records all
 * have the id 0, so only the round's length can be had back. */
#define PERF_TOOL_TYPE 0xfffffffeU
bool perf_head_has_tool_events(const struct perf_head *head);

/* Each event becomes the counter of the same index. One that `first` does not read has no value. */
void perf_head_fill_config(struct perf_head *head, const struct round *first,
                           struct perf_stat_config *config);

/* perf_command.c: what was counted, from the command line that perf keeps in its files. */
/* The strings are borrowed from the words, and NULL where the line has none. */
struct perf_command {
    const char *pids, *tids, *cpus;
    bool all_cpus;
    size_t workload; /* the index of its first word; the number of words if there is none */
};

struct perf_command perf_command_parse(const string_list *words);
