#include "aggr/places.h"

#include <string.h>

static const struct aggr_id no_id = {-1, -1, -1, -1, -1, -1, -1, -1, -1, ""};

/* `member` is a CPU's number, or for AGGR_THREAD a thread's index. */
typedef struct aggr_id aggr_get_id_fn(const struct place_map *map, int32_t member);

static struct cpu_topology topology_of(const struct place_map *map, int32_t cpu)
{
    return machine_cpu(&map->config->machine, cpu);
}

static struct aggr_id get_global(const struct place_map *map, int32_t cpu)
{
    return no_id;
}

static struct aggr_id get_socket(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = no_id;
    id.socket = topology_of(map, cpu).socket;
    return id;
}

static struct aggr_id get_die(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = get_socket(map, cpu);
    id.die = topology_of(map, cpu).die;
    return id;
}

static struct aggr_id get_cluster(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = get_die(map, cpu);
    id.cluster = topology_of(map, cpu).cluster;
    return id;
}

static struct aggr_id get_cache(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = get_die(map, cpu);
    id.cache_level = map->cache_level;
    id.cache = topology_of(map, cpu).cache[map->cache_level - 1];
    return id;
}

/* On Arm, core ids may start again in each cluster. */
static struct aggr_id get_core(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = get_cluster(map, cpu);
    id.core = topology_of(map, cpu).core;
    return id;
}

static struct aggr_id get_node(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = no_id;
    id.node = topology_of(map, cpu).node;
    return id;
}

static struct aggr_id get_cpu(const struct place_map *map, int32_t cpu)
{
    struct aggr_id id = no_id;
    id.cpu = cpu;
    return id;
}

static struct aggr_id get_thread(const struct place_map *map, int32_t index)
{
    const struct thread *thread = &map->config->target.threads.items[index];
    struct aggr_id id = no_id;
    id.tid = thread->tid;
    memcpy(id.comm, thread->comm, strnlen(thread->comm, COMM_SIZE - 1));
    return id;
}

static aggr_get_id_fn *const aggr_get_id[AGGR_MODES] = {
    [AGGR_GLOBAL] = get_global,   [AGGR_SOCKET] = get_socket, [AGGR_DIE] = get_die,
    [AGGR_CLUSTER] = get_cluster, [AGGR_CACHE] = get_cache,   [AGGR_CORE] = get_core,
    [AGGR_NODE] = get_node,       [AGGR_THREAD] = get_thread, [AGGR_CPU] = get_cpu,
};

bool aggr_mode_is_topological(enum aggr_mode mode)
{
    return mode != AGGR_GLOBAL && mode != AGGR_THREAD && mode != AGGR_CPU;
}

static char *make_label(enum aggr_mode mode, const struct aggr_id *id)
{
    switch (mode) {
    case AGGR_SOCKET:
        return xasprintf("S%d", id->socket);
    case AGGR_DIE:
        return xasprintf("S%d-D%d", id->socket, id->die);
    case AGGR_CLUSTER:
        return xasprintf("S%d-D%d-CLS%d", id->socket, id->die, id->cluster);
    case AGGR_CACHE:
        return xasprintf("S%d-D%d-L%d-ID%d", id->socket, id->die, id->cache_level, id->cache);
    case AGGR_CORE:
        return xasprintf("S%d-D%d-C%d", id->socket, id->die, id->core);
    case AGGR_NODE:
        return xasprintf("N%d", id->node);
    case AGGR_THREAD:
        return xasprintf("%s-%d", id->comm, id->tid);
    case AGGR_CPU:
        return xasprintf("CPU%d", id->cpu);
    default:
        return xstrdup("");
    }
}

static int compare_ids(const void *first, const void *second)
{
    enum { NUMBERS = offsetof(struct aggr_id, comm) / sizeof(int32_t) };
    int32_t a[NUMBERS], b[NUMBERS];
    memcpy(a, first, sizeof(a));
    memcpy(b, second, sizeof(b));
    for (size_t i = 0; i < NUMBERS; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return strcmp(((const struct aggr_id *)first)->comm, ((const struct aggr_id *)second)->comm);
}

static uint32_t place_with_id(struct place_map *map, struct aggr_id id)
{
    const struct perf_stat_config *config = map->config;
    /* Each run of a command has new thread ids, so only names match from run to run. */
    struct aggr_id key = id;
    if (config->target.kind == TARGET_COMMAND && config->options.repeat != 1)
        key.tid = -1;
    const uint32_t index = key_index_add(&map->ids, &key, sizeof(key));
    if (index == map->places.length)
        *VEC_PUSH(&map->places) = (struct place){
            .id = id, .label = make_label(config->options.aggregation, &id), .core_place = index};
    return index;
}

uint32_t place_of_reading(struct place_map *map, const struct reading *reading)
{
    const enum aggr_mode mode = map->config->options.aggregation;
    const int32_t member = mode == AGGR_THREAD ? (int32_t)reading->thread : reading->cpu;
    if (mode == AGGR_GLOBAL || member < 0)
        return map->places.length ? 0 : place_with_id(map, no_id);
    __auto_type known = mode == AGGR_THREAD ? &map->of_thread : &map->of_cpu;
    if ((size_t)member >= known->length)
        VEC_RESIZE(known, (size_t)member + 1);
    if (!known->items[member]) {
        const uint32_t index = place_with_id(map, aggr_get_id[mode](map, member));
        map->places.items[index].cpu_count++;
        known->items[member] = index + 1;
    }
    return known->items[member] - 1;
}

static void add_cpu_places(struct place_map *map)
{
    const cpu_list *cpus = &map->config->target.cpus;
    AUTO_FREE struct aggr_id *ids = xcalloc(cpus->length, sizeof(*ids));
    for (size_t i = 0; i < cpus->length; i++)
        ids[i] = aggr_get_id[map->config->options.aggregation](map, cpus->items[i]);
    qsort(ids, cpus->length, sizeof(*ids), compare_ids);
    for (size_t i = 0; i < cpus->length; i++)
        place_with_id(map, ids[i]);
    VEC_EACH (cpu, cpus)
        place_of_reading(map, &(struct reading){.cpu = *cpu});
}

static void link_cpus_to_cores(struct place_map *map)
{
    AUTO(key_index_free) struct key_index cores = {0};
    AUTO_FREE uint32_t *first_places = xcalloc(map->places.length, sizeof(*first_places));
    for (uint32_t i = 0; i < map->places.length; i++) {
        struct place *place = &map->places.items[i];
        place->core_id = get_core(map, place->id.cpu);
        place->core_label = make_label(AGGR_CORE, &place->core_id);
        const uint32_t known = key_index_count(&cores);
        const uint32_t core = key_index_add(&cores, &place->core_id, sizeof(place->core_id));
        if (core == known)
            first_places[core] = i;
        place->core_place = first_places[core];
    }
}

static int choose_cache_level(struct place_map *map, struct error *err)
{
    const int32_t last = machine_last_cache_level(&map->config->machine);
    const int32_t asked = map->config->options.cache_level;
    map->cache_level = asked ? asked : last;
    if (!last)
        return error_set(err, ENOENT, "cannot sum by cache: the machine describes no caches");
    VEC_EACH (cpu, &map->config->target.cpus)
        if (topology_of(map, *cpu).cache[map->cache_level - 1] >= 0)
            return 0;
    return error_set(err, ENOENT,
                     "cannot sum by L%d cache: these CPUs have none; the last level is L%d",
                     map->cache_level, last);
}

int place_map_init(struct place_map *map, const struct perf_stat_config *config, struct error *err)
{
    const enum aggr_mode mode = config->options.aggregation;
    const bool has_topology = config->machine.topology.length > 0;
    *map = (struct place_map){.config = config};
    if (aggr_mode_is_topological(mode) && !has_topology)
        return error_set(err, ENOENT, "cannot sum by topology: the machine's is not known");
    if (mode == AGGR_CACHE)
        TRY(choose_cache_level(map, err));
    if (mode == AGGR_GLOBAL)
        place_with_id(map, no_id);
    else if (mode != AGGR_THREAD)
        add_cpu_places(map);
    if (mode == AGGR_CPU && has_topology)
        link_cpus_to_cores(map);
    return 0;
}

void place_map_free(struct place_map *map)
{
    VEC_EACH (place, &map->places) {
        free(place->label);
        free(place->core_label);
    }
    VEC_FREE(&map->places);
    VEC_FREE(&map->of_cpu);
    VEC_FREE(&map->of_thread);
    key_index_free(&map->ids);
}
