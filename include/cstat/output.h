/* cstat/output.h - the interface between cstat and the writers of its output formats.
 *
 * A writer receives finished values and prints them. The calls come in this order:
 *
 *     open
 *       begin_round  { {print_counter print_metric*}+ new_line }*  print_table*  end_round
 *       print_table and print_note, between and after the rounds
 *     close
 *
 * Every callback may be NULL. What a writer prints to `output->stream` is held back and written
 * whole after each round; cstat checks that write. Pointers last for the call only, except for the
 * report, which lasts until close, and the round and its places, which last until end_round.
 * Strings are never NULL unless said, and may hold any bytes: escaping them is the writer's job.
 * The locale is "C".
 *
 * Compatibility: within one CSTAT_OUTPUT_VERSION, structs only grow at their ends and enums only
 * gain values. Each struct starts with its size, so that either side can tell which members the
 * other one knows (CSTAT_HAS), and lists of them are lists of pointers. A writer must bear enum
 * values, tables and columns that it does not know.
 *
 * A plug-in is a shared object that defines `cstat_plugin`. It needs no symbol from cstat, and may
 * be opened several times in one run, so it keeps what it remembers in `output->state`.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CSTAT_OUTPUT_H
#define CSTAT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CSTAT_OUTPUT_VERSION 1

/* Whether the cstat that filled in a struct knows a member: CSTAT_HAS(counter, is_maximum).
 * A later member never lies in the padding at an earlier release's end. */
#define CSTAT_HAS(pointer, member)                                                                 \
    ((size_t)((const char *)&(pointer)->member - (const char *)(pointer)) < (pointer)->size)

enum cstat_aggregation {
    CSTAT_AGGR_GLOBAL,
    CSTAT_AGGR_SOCKET,
    CSTAT_AGGR_DIE,
    CSTAT_AGGR_CLUSTER,
    CSTAT_AGGR_CACHE,
    CSTAT_AGGR_CORE,
    CSTAT_AGGR_NODE,
    CSTAT_AGGR_THREAD,
    CSTAT_AGGR_CPU,
    CSTAT_AGGR_OTHER, /* any further kind of row: see the report's place_key, and the labels */
};

enum cstat_status {
    CSTAT_COUNTED,
    CSTAT_NOT_COUNTED,
    CSTAT_NOT_SUPPORTED,
    CSTAT_DISTORTED, /* there is a value, but measuring has inflated it */
};

/* The machine that was measured, which for a recording is not the one that reads it. */
struct cstat_machine {
    uint32_t size;
    uint32_t cpu_count; /* online; 0 if unknown, as the strings are empty */
    const char *hostname, *kernel, *architecture, *cpu_model;
};

/* What is known before the first round. */
struct cstat_report {
    uint32_t size;
    enum cstat_aggregation aggregation;
    const char *title;   /* "'gzip f'", "'system wide'", "process id '1'" */
    const char *command; /* NULL without one */
    const char *cstat_version;
    const struct cstat_machine *machine; /* NULL without CSTAT_WANTS_MACHINE */
    uint64_t started_at_ns;              /* since 1970 */
    uint32_t repeat;                     /* the runs asked for; 0 is until interrupted */
    uint32_t interval_ms;                /* 0 without intervals */
    bool has_cgroups;
    bool has_summary;         /* totals were asked for, to follow the intervals */
    bool counters_may_grow;   /* later rounds may have more counters and metrics */
    const char *place_key;    /* the X of --per-X: "socket", "thread"; NULL for the whole target */
    bool places_overlap;      /* they may lie in each other, so their rows do not add up */
    bool cgroups_come_and_go; /* one that has no rows in an interval has been removed */
    bool may_pause;           /* counting can be switched off during a run */
};

/* Where a writer prints, and the user's wishes for it. */
struct cstat_output {
    uint32_t size;
    FILE *stream;
    void *state; /* the writer's own: `state_size` zeroed bytes, or whatever open() puts here */
    const struct cstat_report *report;
    const char *path;      /* NULL for a descriptor, such as stderr */
    const char *separator; /* -x; NULL if not given */
    bool is_terminal;
    bool use_colour;
    bool group_digits;    /* -B */
    bool decimal_comma;   /* --decimal-comma */
    bool clear_intervals; /* --interval-clear */
    bool label_summary;   /* false after --no-csv-summary */
    bool appends;         /* --append: `path` is a regular file that keeps what it held */
    bool replaces;        /* CSTAT_REPLACES_FILE was granted */
    uint32_t terminal_columns, terminal_lines; /* as the round begins; 0 if unknown */
    bool imitates_perf; /* cstat runs under the name perf, so its caller expects perf's text */
};

/* One of the facts that identify a place, such as its "socket", "comm" or "tid". */
struct cstat_label {
    uint32_t size;
    const char *key;
    const char *text; /* NULL if the value is `number` */
    int64_t number;
};

enum cstat_place_role {
    CSTAT_PLACE_PLAIN,
    CSTAT_PLACE_OTHERS, /* "(others)": the sum of those that --top cut */
    CSTAT_PLACE_TOTAL,  /* "(total)": see CSTAT_WANTS_TOTAL_ROW */
};

/* One unit of aggregation: the whole target, a socket, a CPU, a thread. */
struct cstat_place {
    uint32_t size;
    enum cstat_aggregation kind; /* the report's, but CORE for a `percore` event under -A */
    const char *label; /* "", "S0-D0-C1", "CPU3", "gzip-4711"; "gzip-*" for all of that name */
    const char *comm;  /* NULL unless a thread */
    /* Each is -1 where it does not apply. */
    int32_t socket, die, cluster, cache_level, cache, core, node, cpu, tid;
    const struct cstat_label *const *labels; /* all that is known of it, whatever its kind */
    uint32_t label_count;
    enum cstat_place_role role;
    const struct cstat_place *parent; /* where places overlap, the one that it lies in; or NULL */
};

/* A counter or metric, as a column of a wide table. The copies of an event for several cgroups
 * share one. Columns keep their numbers from round to round. */
struct cstat_series {
    uint32_t size;
    const char *name;  /* "task-clock"; "insn_per_cycle" */
    const char *unit;  /* of `value`: "msec", ""; "%", "GHz", "/sec" */
    const char *title; /* perf's heading: "task-clock"; "insn per cycle", "%  tma_retiring" */
    bool omits_zeros;  /* a counter of `syscall.*` or -s: it gets no row where it is 0 */
};

enum cstat_round_kind {
    CSTAT_ROUND_TOTAL,    /* the whole run, or the mean of all runs */
    CSTAT_ROUND_INTERVAL, /* one interval of -I */
    CSTAT_ROUND_RUN,      /* one of several runs */
};

struct cstat_round {
    uint32_t size;
    enum cstat_round_kind kind;
    uint32_t run;                            /* from 1; for a total, the number of runs in it */
    uint64_t time_ns;                        /* of its end, since the start of the run */
    uint64_t elapsed_ns;                     /* its length; for several runs, their mean */
    double elapsed_error_ns, elapsed_spread; /* the standard error, and that in % of the mean */

    bool has_usage; /* the next three are known: a launched command's, or their means */
    uint64_t user_ns, system_ns, peak_memory_bytes;

    bool has_exit;       /* the command has ended; a total has the first failure */
    int32_t exit_status; /* as a shell shows it */
    int32_t exit_signal; /* 0 unless killed */
    bool timed_out;
    uint32_t failed_runs;

    uint32_t counter_columns, metric_columns;
    const struct cstat_series *const *counters, *const *metrics;
    bool has_gaps; /* counting was off, or --syscalls-top cuts: an omitted counter need not be 0 */
    const struct cstat_series *sorted_by; /* NULL unless the places come largest first */
    uint64_t
        paused_ns; /* of `elapsed_ns`, the time in which counting was off; rates leave it out */
};

struct cstat_counter {
    uint32_t size;
    uint32_t column; /* in round->counters */
    const struct cstat_place *place;
    uint32_t cpu_count; /* the CPUs (or threads) that were summed */
    const char *name, *unit;
    const char *cgroup; /* NULL without one */
    enum cstat_status status;
    const char *reason; /* empty if counted */
    uint64_t raw_count; /* as read */
    uint64_t count;     /* corrected for multiplexing */
    double scale;       /* from a count to the unit */
    double value;       /* count * scale; print `count` if the scale is 1, as it is exact */
    uint32_t decimals;  /* with which perf shows the value */
    uint64_t enabled_ns, running_ns;
    double percent_running;
    double spread;   /* over runs: the standard error in % of the mean; NAN for a sum of rows */
    bool is_maximum; /* a peak, which does not add up over intervals or places */
    /* 99 for a counter such as syscall.read.p99, else 0. It has is_maximum too, as it does not add
     * up; but nothing about the whole follows from the percentiles of the parts. */
    double percentile;
};

enum cstat_rating {
    CSTAT_UNRATED,
    CSTAT_GOOD,
    CSTAT_LESS_GOOD,
    CSTAT_NEARLY_BAD,
    CSTAT_BAD,
};

/* A value derived from the counter that was printed last, and others in its place. */
struct cstat_metric {
    uint32_t size;
    uint32_t column; /* in round->metrics */
    const char *name, *unit;
    bool known; /* false if it could not be computed: show nothing */
    double value;
    /* How perf shows it beside a count: 22708 "/sec" as 22.708 "K/sec". */
    double shown_value;
    const char *shown_unit;
    const char *shown_suffix; /* "%", " " or "", straight after the number in text */
    uint32_t decimals;
    enum cstat_rating rating;
    bool implausible; /* a share outside 0-100% */
    bool distorted;   /* one of -M or --define-metric that is made of a distorted count */
};

enum cstat_type { CSTAT_TEXT, CSTAT_COUNT, CSTAT_INTEGER, CSTAT_REAL, CSTAT_FLAG };

struct cstat_column {
    uint32_t size;
    enum cstat_type type;
    const char *id; /* stable, for programs */
    const char *title, *unit;
    uint32_t decimals;
};

/* Never grows, so that cells can lie in a plain array. */
struct cstat_cell {
    bool known;
    union {
        const char *text;
        uint64_t count;
        int64_t integer;
        double real;
        bool flag;
    } as;
};

struct cstat_table {
    uint32_t size;
    const char *id; /* stable, such as "runs" */
    const char *title;
    const struct cstat_place *place; /* NULL if it covers the whole target */
    uint32_t column_count, row_count;
    const struct cstat_column *const *columns;
    const struct cstat_cell *cells; /* row by row */
    const char *cgroup;             /* NULL without one */
    const struct cstat_cell *total; /* one more row, of sums that include cut rows; or NULL */
};

enum cstat_note_kind {
    CSTAT_NOTE_INFO,
    CSTAT_NOTE_WARNING,
    CSTAT_NOTE_LOST, /* data is missing from the counts */
};

struct cstat_note {
    uint32_t size;
    enum cstat_note_kind kind;
    const char *text;
    uint64_t time_ns; /* since the start of the run */
};

enum cstat_row_order {
    /* One counter a line. Counter by counter for CPUs and threads, else place by place. */
    CSTAT_ORDER_PERF,
    CSTAT_ORDER_BY_COUNTER, /* one counter a line, with all its places together */
    CSTAT_ORDER_BY_PLACE,   /* one line holds all the counters of a place and cgroup */
};

enum cstat_writer_flag {
    CSTAT_WANTS_RUNS = 1 << 0,          /* each run of -r, before their mean */
    CSTAT_WANTS_MACHINE = 1 << 1,       /* report->machine */
    CSTAT_WANTS_SYSCALL_TABLE = 1 << 2, /* the summary of -s as a table, not as counters */
    CSTAT_METRICS_ONLY = 1 << 3,        /* rates only if there is no other metric */
    /* The fields are perf's, with no place for a caveat. A distorted value arrives as not counted,
     * and in place of notes cstat tells stderr of lost data. */
    CSTAT_FIXED_FIELDS = 1 << 4,
    /* The writer prints whole documents. If its destination is a regular file, whatever it prints
     * in a round, for a table outside one, or in close() replaces that file atomically. --append is
     * refused. */
    CSTAT_REPLACES_FILE = 1 << 5,
    CSTAT_TAKES_DECIMAL_COMMA = 1 << 6, /* without such a writer, --decimal-comma is an error */
    /* Among intervals and runs, a note comes before the next round once it is known. */
    CSTAT_WANTS_EARLY_NOTES = 1 << 7,
    CSTAT_SUMS_INTERVALS = 1 << 8, /* so with -I, --syscalls-top cuts nothing */
    /* Where places come largest first, a last one has what belongs to none of them: unsupported
     * counters, and those of the whole target. With this flag it also has the sums. */
    CSTAT_WANTS_TOTAL_ROW = 1 << 9,
    CSTAT_PLOTS_JOBS = 1 << 10, /* before the table "job", a table "job_values" for its rows */
    /* Where cstat follows threads, the last run as the tables "timeline_processes",
     * "timeline_cpus" and "timeline_split". */
    CSTAT_WANTS_TIMELINE = 1 << 11,
};

struct cstat_writer {
    uint32_t size;    /* sizeof(struct cstat_writer) */
    uint32_t version; /* CSTAT_OUTPUT_VERSION */
    const char *name; /* as typed after --format */
    const char *help;
    enum cstat_row_order order;
    uint32_t flags;
    uint32_t state_size;

    /* Both return 0 or a negative errno. close() is called if open() succeeded. */
    int (*open)(struct cstat_output *output);
    int (*close)(struct cstat_output *output);
    void (*begin_round)(struct cstat_output *output, const struct cstat_round *round);
    void (*end_round)(struct cstat_output *output, const struct cstat_round *round);
    void (*print_counter)(struct cstat_output *output, const struct cstat_counter *counter);
    void (*print_metric)(struct cstat_output *output, const struct cstat_metric *metric);
    void (*new_line)(struct cstat_output *output);
    void (*print_table)(struct cstat_output *output, const struct cstat_table *table);
    void (*print_note)(struct cstat_output *output, const struct cstat_note *note);
};

/* The first members of every writer. */
#define CSTAT_WRITER_HEADER .size = sizeof(struct cstat_writer), .version = CSTAT_OUTPUT_VERSION

/* What a plug-in defines. */
__attribute__((visibility("default"))) extern const struct cstat_writer cstat_plugin;

#ifdef __cplusplus
}
#endif

#endif
