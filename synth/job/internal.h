/* internal.h - the state that the parts of the merger share. */
#pragma once

#include "synth/job.h"
#include "synth/recording.h"
#include "util/buffer.h"

/* The place of a round in the job's time. */
struct turn {
    uint32_t run;
    int64_t interval; /* counted from the job's start; 0 without intervals */
};

/* That of what follows --interval-count. */
#define HIDDEN_INTERVAL INT64_MAX

/* An open recording. */
struct input {
    struct perf_stat_config config;
    struct recording *recording;
    const struct round *first; /* read, and not yet taken; else NULL */
    VEC(uint32_t) counters;    /* the job's, by its own */
    VEC(uint32_t) scopes;      /* the same */
    size_t renames_seen, notes_seen;
    struct key_index keys;      /* of the pending readings that may be added to */
    VEC(uint32_t) key_readings; /* their positions, by number in `keys` */
};

enum member_state {
    MEMBER_UNKNOWN, /* its first round has yet to arrive */
    MEMBER_KNOWN,   /* it is neither admitted nor left out yet */
    MEMBER_ADMITTED,
    MEMBER_LEFT_OUT,
};

/* One of the recordings. */
struct member {
    const char *path;
    enum member_state state;
    struct input *input; /* NULL while it is closed */
    bool is_pipe;

    /* What its first round tells. */
    struct job_rank rank;
    char *host;
    bool knows_its_start, counts_whole_host;
    bool is_alone_on_host;               /* and no other can still turn out to be there */
    uint64_t started_at_ns, ended_at_ns; /* the latter is an estimate; UINT64_MAX with intervals */
    int32_t interval_ms, repeat;

    /* Once it is admitted. */
    uint32_t scope, host_scope;
    VEC(bool) has_event;  /* by number in job.events */
    VEC(uint32_t) lacked; /* the job's counters that it cannot count */
    size_t counters_compared;
    int64_t shift; /* from its own intervals to the job's */

    /* Those that count whole CPUs of one host at one time share the first as their leader. */
    struct member *leader, *next_leader;
    bool has_followers, shares_cpus; /* of a leader */
    cpu_list cpus;                   /* of a leader: those that any of them counts */

    /* Its next round, with the job's counters and scopes. */
    struct round pending;
    enum { PENDING_NONE, PENDING_PART, PENDING_WHOLE } progress;
    struct turn turn;    /* of that round; or, without one, its run is that of the next */
    uint64_t arrived_ns; /* job.waited_ns when it was whole */
    bool is_silent;      /* so it is not waited for */
    bool is_absent;      /* a note has said so, and none yet that it is back */
};

typedef VEC(struct member *) member_list;

/* What a user names with -e: all cgroups' copies of a counter, or a pattern. */
struct job_event {
    bool is_counted; /* by anyone */
    bool is_of_socket;
};

/* Who has a host's count of one counter on one CPU in a round. */
struct claim {
    uint64_t round;
    const struct member *owner;
};

/* A text that some members have in common, to be shown once with their names. */
struct remark {
    enum note_kind kind;
    bool is_alert;
    member_list members; /* those that have not been named yet */
};

struct job {
    struct perf_stat_config *config;
    char *name;
    enum scope_kind rows_by;
    VEC(struct member) all;
    member_list members; /* the same, by rank */
    size_t admitted;
    size_t descriptor_budget; /* how many files may stay open */

    struct job_facts facts; /* its settings have the job's name and size */
    struct key_index hosts;
    VEC(struct host {
        uint32_t scope;
        struct member *leaders;
    }) host_list;
    struct key_index identities; /* of the admitted: a rank, or a host and a start */
    VEC(struct member *) identity_owners;

    struct key_index counter_keys;
    VEC(uint32_t) event_of; /* by counter; NO_INDEX if it is of none */
    struct key_index event_keys;
    VEC(struct job_event) events;

    struct round round;
    job_share_list shares;
    struct key_index claim_keys;
    VEC(struct claim) claims;
    uint64_t rounds;
    struct turn shown;   /* the latest */
    bool run_is_open;    /* intervals were shown, and their run has not ended */
    struct round ending; /* the usage and exit of those that have ended this run */
    bool lacks_usage;
    uint64_t waited_ns;   /* in all, for pipes */
    uint64_t shown_at_ns; /* `waited_ns` at the latest round */
    bool was_interrupted, has_named_missing_ranks;

    struct key_index remark_texts;
    VEC(struct remark) remarks;
    bool has_new_remarks;
    struct error first_fault;
};

/* job.c: make it a fault if a launcher's ranks are not all there. */
void job_name_missing_ranks(struct job *job);

/* inputs.c */
/* Each leaves the member out if that fails. The second returns whether it has a first round now. */
void member_open(struct job *job, struct member *member);
bool member_read_first(struct job *job, struct member *member);
void member_close(struct member *member);
/* Wait until one of the pipes can be read. `timeout_ns` may be UINT64_MAX. */
void job_wait(struct job *job, uint64_t timeout_ns);
/* How much longer than the first a host may take to send an interval. */
uint64_t job_patience_ns(int32_t interval_ms);

/* admit.c */
/* Choose the job, among those of the known members, and admit all that belong to it. */
void job_admit_known(struct job *job);
void job_admit_latecomer(struct job *job, struct member *member);

/* adopt.c */
/* Give the job the counters, scopes and notes that are new in the member's recording. */
void member_adopt_changes(struct job *job, struct member *member);
/* Find out which of the job's counters each member lacks. */
void job_compare_counters(struct job *job);

/* pending.c: read until its pending round is whole, its pipe is empty or its recording ends. */
void member_advance(struct job *job, struct member *member);

static inline bool counter_is_of_socket(const struct counter *counter)
{
    return counter->encoding.per_package ||
           (counter->encoding.pmu && counter->encoding.pmu->is_uncore);
}

/* combine.c: make job.round of the members' pending rounds, and clear those. */
void job_combine(struct job *job, const member_list *members);

/* remarks.c. A member may be NULL. A fault makes the job partial. */
void job_remark(struct job *job, struct member *member, enum note_kind kind, const char *format,
                ...) PRINTF_LIKE(4, 5);
void job_fault(struct job *job, struct member *member, const char *format, ...) PRINTF_LIKE(3, 4);
void job_adopt_note(struct job *job, struct member *member, const struct note *note);
void member_leave_out(struct job *job, struct member *member, const char *why);
/* Turn the new remarks into notes. */
void job_publish_remarks(struct job *job);
void job_free_remarks(struct job *job);
/* Append "rank 3" or "ranks 0-2,5", cut short if it is long. They must ascend. */
void job_name_ranks(struct buffer *text, const cpu_list *ranks);

static inline void member_list_free(member_list *members)
{
    VEC_FREE(members);
}
