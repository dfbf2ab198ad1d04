#include "synth/private/items.h"

_Static_assert(AGGR_THREAD == 7 && AGGR_CPU == 8 && TARGET_CPUS == 3 && TARGET_ALL_THREADS == 4 &&
                   COUNT_DISTORTED == 3 && FOLD_MAXIMUM == 1 && NOTE_LOST == 2 && ROUND_RUN == 1 &&
                   MODIFIER_NO_REGROUP == 1 << 12,
               "recordings hold these numbers: add new ones at the end");

/* OWNER is the struct that a table describes. */
#define FIELD(tag, kind, name, member, most)                                                       \
    [(tag)-1] = {tag, kind, offsetof(OWNER, member), sizeof(((OWNER *)0)->member), most, name}
#define NUMBER(tag, name, member) FIELD(tag, FIELD_UNSIGNED, name, member, 0)
#define UP_TO(tag, name, member, most) FIELD(tag, FIELD_UNSIGNED, name, member, most)
#define FLAG(tag, name, member) UP_TO(tag, name, member, 1)
#define SIGNED(tag, name, member) FIELD(tag, FIELD_SIGNED, name, member, 0)
#define REAL(tag, name, member) FIELD(tag, FIELD_REAL, name, member, 0)
#define TEXT(tag, name, member) FIELD(tag, FIELD_TEXT, name, member, 0)
#define CHARS(tag, name, member) FIELD(tag, FIELD_CHARS, name, member, 0)
#define CPUS(tag, name, member) FIELD(tag, FIELD_CPUS, name, member, 0)

#define OWNER struct session_item
static const struct field session_fields[] = {
    NUMBER(1, "started_at_ns", started_at_ns),
    TEXT(2, "cstat_version", cstat_version),
    UP_TO(3, "target", target.kind, TARGET_ALL_THREADS),
    TEXT(4, "title", target.title),
    TEXT(5, "command", target.command),
    CPUS(6, "cpus", target.cpus),
    FLAG(7, "all_cpus", target.all_cpus),
    UP_TO(8, "repeat", options.repeat, INT32_MAX),
    UP_TO(9, "warmup", options.warmup, INT32_MAX),
    SIGNED(10, "delay_ms", options.delay_ms),
    UP_TO(11, "timeout_ms", options.timeout_ms, INT32_MAX),
    UP_TO(12, "interval_ms", options.interval_ms, INT32_MAX),
    UP_TO(13, "interval_count", options.interval_count, INT32_MAX),
    FLAG(14, "inherit", options.inherit),
    UP_TO(15, "aggregation", options.aggregation, AGGR_PERF_MODES - 1),
    UP_TO(16, "cache_level", options.cache_level, CACHE_LEVELS),
    FLAG(17, "scale", options.scale),
    FLAG(18, "summary", options.summary),
    FLAG(19, "table", options.table),
    FLAG(20, "percore_show_thread", options.percore_show_thread),
    FLAG(21, "hide_zero", options.hide_zero),
    UP_TO(22, "syscalls_top", syscalls_top, INT32_MAX),
    TEXT(23, "rows", rows),
    FLAG(24, "histogram", options.histogram),
    FLAG(25, "in_regions", options.in_regions),
    FLAG(26, "in_passes", options.in_passes),
};
#undef OWNER

#define OWNER struct machine
static const struct field machine_fields[] = {
    TEXT(1, "hostname", hostname),
    TEXT(2, "kernel", kernel),
    TEXT(3, "architecture", architecture),
    TEXT(4, "cpu_model", cpu_model),
    CPUS(5, "online", online),
};
#undef OWNER

#define OWNER struct cpu_item
static const struct field cpu_fields[] = {
    UP_TO(1, "number", number, CPU_LIMIT - 1),
    SIGNED(2, "socket", topology.socket),
    SIGNED(3, "die", topology.die),
    SIGNED(4, "cluster", topology.cluster),
    SIGNED(5, "core", topology.core),
    SIGNED(6, "node", topology.node),
    SIGNED(7, "l1", topology.cache[0]),
    SIGNED(8, "l2", topology.cache[1]),
    SIGNED(9, "l3", topology.cache[2]),
    SIGNED(10, "l4", topology.cache[3]),
};
#undef OWNER

#define OWNER struct counter_item
static const struct field counter_fields[] = {
    NUMBER(1, "index", index),
    TEXT(2, "name", counter.name),
    TEXT(3, "cgroup", counter.cgroup),
    TEXT(4, "filter", counter.filter),
    NUMBER(5, "type", counter.encoding.type),
    NUMBER(6, "config", counter.encoding.config[0]),
    NUMBER(7, "config1", counter.encoding.config[1]),
    NUMBER(8, "config2", counter.encoding.config[2]),
    NUMBER(9, "config3", counter.encoding.config[3]),
    REAL(10, "scale", counter.encoding.scale),
    CHARS(11, "unit", counter.encoding.unit),
    FLAG(12, "percore", counter.encoding.percore),
    TEXT(13, "pmu", pmu.name),
    FLAG(14, "pmu_is_core", pmu.is_core),
    FLAG(15, "pmu_is_uncore", pmu.is_uncore),
    NUMBER(16, "modifiers", counter.modifiers.flags),
    NUMBER(17, "group", counter.group),
    NUMBER(18, "anchor", counter.anchor),
    UP_TO(19, "status", counter.status, COUNT_DISTORTED),
    TEXT(20, "reason", counter.reason),
    UP_TO(21, "fold", counter.fold, FOLD_LEVEL),
    FLAG(22, "hidden", counter.hidden),
    FLAG(23, "hide_zero", counter.hide_zero),
    FLAG(24, "sparse", counter.sparse),
    FLAG(25, "whole_target", counter.whole_target),
    FLAG(26, "unscaled", counter.unscaled),
    FLAG(27, "in_summary", counter.in_summary),
    FLAG(28, "user_only", counter.user_only),
    NUMBER(29, "instances", instances),
    NUMBER(30, "forced_modifiers", counter.modifiers.forced),
    FLAG(31, "is_pattern", counter.is_pattern),
    FLAG(32, "has_distribution", counter.has_distribution),
    UP_TO(33, "permille", counter.permille, 999),
    FLAG(34, "per_package", counter.encoding.per_package),
    FLAG(35, "comes_and_goes", counter.comes_and_goes),
    NUMBER(36, "sampled_every_ms", counter.sampled_every_ms),
};
#undef OWNER

#define OWNER struct scope_item
static const struct field thread_fields[] = {
    NUMBER(1, "index", index),
    SIGNED(2, "tid", scope.id),
    TEXT(3, "comm", scope.name),
};
static const struct field scope_fields[] = {
    NUMBER(1, "index", index),           TEXT(2, "kind", kind),
    TEXT(3, "name", scope.name),         SIGNED(4, "id", scope.id),
    NUMBER(5, "life", scope.life),       SIGNED(6, "parent", scope.parent),
    FLAG(7, "overlaps", scope.overlaps),
};
#undef OWNER

#define OWNER struct note
static const struct field note_fields[] = {
    UP_TO(1, "kind", kind, NOTE_LOST),
    NUMBER(2, "time_ns", time_ns),
    TEXT(3, "text", text),
    FLAG(4, "is_alert", is_alert),
};
#undef OWNER

#define OWNER struct condition
static const struct field condition_fields[] = {
    TEXT(1, "key", key),
    TEXT(2, "value", value),
    TEXT(3, "counter", counter),
    FLAG(4, "is_fatal", is_fatal),
};
#undef OWNER

#define OWNER struct recorded_settings
static const struct field metrics_fields[] = {
    TEXT(1, "definitions", definitions),   FLAG(2, "as_columns", as_columns),
    FLAG(3, "no_threshold", no_threshold), TEXT(4, "sort", sort),
    UP_TO(5, "top", top, INT32_MAX),
};
#undef OWNER

#define OWNER struct stats_item
static const struct field stats_fields[] = {NUMBER(1, "count", count)};
#undef OWNER

#define OWNER struct reading_item
static const struct field reading_fields[] = {
    NUMBER(1, "counter", reading.counter),
    SIGNED(2, "cpu", reading.cpu),
    SIGNED(3, "scope", reading.scope),
    NUMBER(4, "instance", reading.instance),
    FLAG(5, "not_counted", reading.not_counted),
    NUMBER(6, "value", reading.value),
    NUMBER(7, "enabled_ns", reading.enabled_ns),
    NUMBER(8, "running_ns", reading.running_ns),
    FLAG(9, "has_distribution", has_distribution),
    NUMBER(10, "samples", samples),
    NUMBER(11, "minimum", minimum),
    NUMBER(12, "maximum", maximum),
    NUMBER(13, "squares_low", squares_low),
    NUMBER(14, "squares_high", squares_high),
    SIGNED(15, "unsampled", unsampled),
    TEXT(16, "buckets", buckets),
    NUMBER(17, "own_paused_ns", reading.own_paused_ns),
};
#undef OWNER

#define OWNER struct round
static const struct field round_fields[] = {
    UP_TO(1, "kind", kind, ROUND_RUN),
    NUMBER(2, "time_ns", time_ns),
    NUMBER(3, "elapsed_ns", elapsed_ns),
    FLAG(4, "ends_run", ends_run),
    FLAG(5, "hidden", hidden),
    FLAG(6, "has_exit", has_exit),
    UP_TO(7, "exit_status", exit.status, UINT8_MAX),
    UP_TO(8, "exit_signal", exit.signal, UINT8_MAX),
    FLAG(9, "timed_out", exit.timed_out),
    FLAG(10, "has_usage", has_usage),
    NUMBER(11, "user_ns", usage.user_ns),
    NUMBER(12, "system_ns", usage.system_ns),
    NUMBER(13, "max_rss_bytes", usage.max_rss_bytes),
    NUMBER(14, "minor_faults", usage.minor_faults),
    NUMBER(15, "major_faults", usage.major_faults),
    NUMBER(16, "context_switches", usage.context_switches),
    NUMBER(17, "read_bytes", usage.read_bytes),
    NUMBER(18, "write_bytes", usage.write_bytes),
    NUMBER(19, "paused_ns", paused_ns),
    FLAG(20, "was_interrupted", exit.was_interrupted),
};
#undef OWNER

#define OWNER struct end_item
static const struct field end_fields[] = {TEXT(1, "failure", failure)};
#undef OWNER

#define OWNER struct job_rank
static const struct field rank_fields[] = {
    TEXT(1, "job", job),
    UP_TO(2, "rank", rank, RANK_LIMIT - 1),
    UP_TO(3, "size", size, RANK_LIMIT),
};
#undef OWNER

#define FIELDS(table) table, ARRAY_SIZE(table)

static const struct item_type types[ITEM_TAGS] = {
    [ITEM_SESSION] = {"session", FIELDS(session_fields)},
    [ITEM_MACHINE] = {"machine", FIELDS(machine_fields)},
    [ITEM_CPU] = {"cpu", FIELDS(cpu_fields)},
    [ITEM_COUNTER] = {"counter", FIELDS(counter_fields)},
    [ITEM_THREAD] = {"thread", FIELDS(thread_fields)},
    [ITEM_NOTE] = {"note", FIELDS(note_fields)},
    [ITEM_METRICS] = {"metrics", FIELDS(metrics_fields)},
    [ITEM_STATS] = {"stats", FIELDS(stats_fields)},
    [ITEM_READING] = {"reading", FIELDS(reading_fields)},
    [ITEM_ROUND] = {"round", FIELDS(round_fields)},
    [ITEM_END] = {"end", FIELDS(end_fields)},
    [ITEM_SCOPE] = {"scope", FIELDS(scope_fields)},
    [ITEM_RANK] = {"rank", FIELDS(rank_fields)},
    [ITEM_CONDITION] = {"condition", FIELDS(condition_fields)},
};

const struct item_type *item_type_of(uint64_t tag)
{
    return tag && tag < ITEM_TAGS ? &types[tag] : NULL;
}

const struct field *item_field_of(const struct item_type *type, uint64_t tag)
{
    return tag && tag <= type->field_count ? &type->fields[tag - 1] : NULL;
}
