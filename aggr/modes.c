#include "aggr/modes.h"

#include "util/buffer.h"
#include "util/text.h"

#define PART(name) (1U << PART_##name)
#define IN_DIE (PART(SOCKET) | PART(DIE))

int32_t aggr_cache_level(const struct perf_stat_config *config)
{
    const int32_t last = machine_last_cache_level(&config->machine);
    return last && config->options.cache_level ? config->options.cache_level : last;
}

static struct aggr_id by_topology(const struct aggr_mode_info *mode,
                                  const struct perf_stat_config *config, uint32_t scope,
                                  int32_t cpu)
{
    const struct cpu_topology at = machine_cpu(&config->machine, cpu);
    const int32_t level = mode->parts & PART(CACHE) ? aggr_cache_level(config) : 0;
    struct aggr_id id = {{at.socket, at.die, at.cluster, level, level ? at.cache[level - 1] : -1,
                          at.core, at.node, cpu},
                         NO_INDEX};
    for (size_t part = 0; part < PLACE_PARTS; part++)
        if (!(mode->parts & 1U << part))
            id.parts[part] = -1;
    return id;
}

static struct aggr_id by_name(const struct aggr_mode_info *mode,
                              const struct perf_stat_config *config, uint32_t scope, int32_t cpu)
{
    struct aggr_id id = by_topology(mode, config, scope, cpu);
    id.scope = scope_ancestor(&config->scopes, scope, mode->rows_by);
    id.members = SAME_NAME;
    return id;
}

static struct aggr_id by_scope(const struct aggr_mode_info *mode,
                               const struct perf_stat_config *config, uint32_t scope, int32_t cpu)
{
    struct aggr_id id = by_name(mode, config, scope, cpu);
    id.members = SAME_SCOPE;
    return id;
}

/* Each run of a command has new tasks, so only their names match from run to run. */
static struct aggr_id by_task(const struct aggr_mode_info *mode,
                              const struct perf_stat_config *config, uint32_t scope, int32_t cpu)
{
    struct aggr_id id = by_name(mode, config, scope, cpu);
    const bool reruns = config->target.kind == TARGET_COMMAND &&
                        (config->options.repeat != 1 || config->options.in_passes);
    const bool is_sum = id.scope != NO_INDEX && config->scopes.all.items[id.scope].id == MANY_IDS;
    id.members = reruns || is_sum ? SAME_NAME_IN_RUNS : SAME_SCOPE;
    return id;
}

/* Further modes go at the end. On Arm, core ids may start again in each cluster. */
const struct aggr_mode_info aggr_modes[] = {
    [AGGR_GLOBAL] = {NULL, by_topology},
    [AGGR_SOCKET] = {"socket", by_topology, .parts = PART(SOCKET), 2},
    [AGGR_DIE] = {"die", by_topology, .parts = IN_DIE, 3},
    [AGGR_CLUSTER] = {"cluster", by_topology, .parts = IN_DIE | PART(CLUSTER), 4},
    [AGGR_CACHE] = {"cache", by_topology, .parts = IN_DIE | PART(CACHE_LEVEL) | PART(CACHE), 5},
    [AGGR_CORE] = {"core", by_topology, .parts = IN_DIE | PART(CLUSTER) | PART(CORE), 6},
    [AGGR_NODE] = {"node", by_topology, .parts = PART(NODE), 1},
    [AGGR_THREAD] = {"thread", by_task, SCOPE_THREAD, .precedence = 7},
    [AGGR_CPU] = {"cpu", by_topology, .parts = PART(CPU), 8},
    {"process", by_task, SCOPE_PROCESS},
    {"comm", by_name, SCOPE_PROCESS},
    {"function", by_name, SCOPE_FUNCTION},
    {"region", by_name, SCOPE_REGION},
    {"rank", by_scope, SCOPE_RANK},
    {"host", by_scope, SCOPE_HOST},
};

uint32_t aggr_mode_named(const char *key)
{
    for (uint32_t mode = 0; mode < ARRAY_SIZE(aggr_modes); mode++)
        if (text_equal(aggr_modes[mode].key, key))
            return mode;
    return NO_INDEX;
}

void aggr_mode_choose(struct stat_options *options, enum aggr_mode mode)
{
    options->aggregation = mode;
    options->rows_by = aggr_modes[mode].rows_by;
    options->rows_by_name = aggr_modes[mode].aggr_get_id == by_name;
}

static void label_scope(struct buffer *label, const struct aggr_id *id, const struct scope *scope)
{
    const struct scope_kind_info *kind = &scope_kinds[scope->kind];
    buffer_append_text(label, kind->name_key ? scope->name : "");
    if (id->members == SAME_NAME_IN_RUNS)
        buffer_append_text(label, "-*");
    if (id->members == SAME_SCOPE && kind->id_key)
        buffer_printf(label, "%s%d", kind->name_key ? "-" : "", scope->id);
    if (id->members == SAME_SCOPE && scope->life)
        buffer_printf(label, "#%u", scope->life + 1);
}

/* In a job, tasks on different hosts may have the same id. */
static void label_rank(struct buffer *label, const struct aggr_id *id,
                       const struct scope_table *scopes)
{
    const uint32_t rank = aggr_id_rank(id, scopes);
    if (rank != NO_INDEX)
        buffer_printf(label, "@rank%d", scopes->all.items[rank].id);
}

uint32_t aggr_id_rank(const struct aggr_id *id, const struct scope_table *scopes)
{
    const bool is_one = id->scope != NO_INDEX && id->members == SAME_SCOPE;
    return is_one ? scope_ancestor(scopes, scopes->all.items[id->scope].parent, SCOPE_RANK)
                  : NO_INDEX;
}

char *aggr_id_label(const struct aggr_mode_info *mode, const struct aggr_id *id,
                    const struct scope_table *scopes)
{
    static const char prefixes[PLACE_PARTS][5] = {"S", "-D", "-CLS", "-L", "-ID", "-C", "N", "CPU"};
    /* perf's label of a core leaves out the cluster. */
    const uint32_t shown = mode->parts & PART(CORE) ? mode->parts & ~PART(CLUSTER) : mode->parts;
    struct buffer label = {0};
    for (size_t part = 0; part < PLACE_PARTS; part++)
        if (shown & 1U << part)
            buffer_printf(&label, "%s%d", prefixes[part], id->parts[part]);
    if (id->scope != NO_INDEX)
        label_scope(&label, id, &scopes->all.items[id->scope]);
    else if (mode->rows_by)
        buffer_append_text(&label, "(unattributed)");
    label_rank(&label, id, scopes);
    return buffer_release(&label);
}
