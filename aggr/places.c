#include "aggr/places.h"

#include <string.h>

static int compare_ids(const void *first, const void *second)
{
    const int32_t *a = ((const struct aggr_id *)first)->parts,
                  *b = ((const struct aggr_id *)second)->parts;
    for (size_t i = 0; i < PLACE_PARTS; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static struct aggr_id id_of(const struct place_map *map, uint32_t scope, int32_t cpu)
{
    return map->mode->aggr_get_id(map->mode, map->config, scope, cpu);
}

static void name_place(const struct place_map *map, struct place *place)
{
    const struct scope_table *scopes = &map->config->scopes;
    free(place->label);
    free(place->name);
    place->label = aggr_id_label(map->mode, &place->id, scopes);
    place->name =
        place->id.scope == NO_INDEX ? NULL : xstrdup(scopes->all.items[place->id.scope].name);
}

static uint32_t place_with_id(struct place_map *map, struct aggr_id id)
{
    const struct scope_table *scopes = &map->config->scopes;
    const bool by_name = id.scope != NO_INDEX && id.members != SAME_SCOPE;
    const uint32_t index = by_name ? key_index_add_name(&map->ids, scopes->all.items[id.scope].name)
                                   : key_index_add(&map->ids, &id, sizeof(id));
    if (index == map->places.length) {
        *VEC_PUSH(&map->places) = (struct place){.id = id, .core_place = index};
        name_place(map, &map->places.items[index]);
    }
    return index;
}

uint32_t place_of_reading(struct place_map *map, const struct reading *reading)
{
    const struct aggr_mode_info *mode = map->mode;
    const struct scope *scope =
        reading->scope == NO_INDEX ? NULL : &map->config->scopes.all.items[reading->scope];
    if (scope && scope->overlaps && (!mode->rows_by || scope->kind != mode->rows_by))
        return NO_INDEX;
    const uint32_t member = mode->rows_by ? reading->scope : (uint32_t)reading->cpu;
    /* Under --per-thread the first place is a thread's, which must not get the others' work. */
    if (mode->rows_by == SCOPE_THREAD && member == NO_INDEX && reading->value &&
        !map->config->counters.items[reading->counter].whole_target)
        return place_with_id(map, id_of(map, NO_INDEX, ANY_CPU));
    if (!mode->key || member == NO_INDEX)
        return map->places.length ? 0 : place_with_id(map, id_of(map, NO_INDEX, ANY_CPU));

    if (member >= map->of_member.length)
        VEC_RESIZE(&map->of_member, (size_t)member + 1);
    if (!map->of_member.items[member]) {
        const uint32_t index = place_with_id(map, id_of(map, reading->scope, reading->cpu));
        map->places.items[index].cpu_count++;
        map->of_member.items[member] = index + 1;
    }
    return map->of_member.items[member] - 1;
}

/* A place of one scope takes its new name. From a place of one name, the scope moves on. */
void place_map_follow_renames(struct place_map *map)
{
    const struct scope_table *scopes = &map->config->scopes;
    bool has_moved = false;
    for (; map->mode->rows_by && map->renames_seen < scopes->renamed.length; map->renames_seen++) {
        const uint32_t scope = scopes->renamed.items[map->renames_seen];
        const struct aggr_id id = id_of(map, scope, ANY_CPU);
        const uint32_t index = key_index_find(&map->ids, &id, sizeof(id));
        has_moved |= index == NO_INDEX;
        if (index != NO_INDEX)
            name_place(map, &map->places.items[index]);
        else if (scope < map->of_member.length)
            map->of_member.items[scope] = 0;
    }
    /* The threads of a process move with it. */
    for (size_t i = 0; has_moved && scopes->has_processes && i < map->of_member.length; i++)
        if (scopes->all.items[i].kind != map->mode->rows_by)
            map->of_member.items[i] = 0;
}

static void add_cpu_places(struct place_map *map)
{
    const cpu_list *cpus = &map->config->target.cpus;
    AUTO_FREE struct aggr_id *ids = xcalloc(cpus->length, sizeof(*ids));
    for (size_t i = 0; i < cpus->length; i++)
        ids[i] = id_of(map, NO_INDEX, cpus->items[i]);
    qsort(ids, cpus->length, sizeof(*ids), compare_ids);
    for (size_t i = 0; i < cpus->length; i++)
        place_with_id(map, ids[i]);
    VEC_EACH (cpu, cpus)
        place_of_reading(map, &(struct reading){.cpu = *cpu, .scope = NO_INDEX});
}

static void link_cpus_to_cores(struct place_map *map)
{
    const struct aggr_mode_info *by_core = &aggr_modes[AGGR_CORE];
    AUTO(key_index_free) struct key_index cores = {0};
    AUTO_FREE uint32_t *first_places = xcalloc(map->places.length, sizeof(*first_places));
    for (uint32_t i = 0; i < map->places.length; i++) {
        struct place *place = &map->places.items[i];
        place->core_id =
            by_core->aggr_get_id(by_core, map->config, NO_INDEX, place->id.parts[PART_CPU]);
        place->core_label = aggr_id_label(by_core, &place->core_id, &map->config->scopes);
        const uint32_t known = key_index_count(&cores);
        const uint32_t core = key_index_add(&cores, &place->core_id, sizeof(place->core_id));
        if (core == known)
            first_places[core] = i;
        place->core_place = first_places[core];
    }
}

static int check_cache_level(const struct perf_stat_config *config, struct error *err)
{
    const int32_t level = aggr_cache_level(config);
    if (!level)
        return error_set(err, ENOENT, "cannot sum by cache: the machine describes no caches");
    VEC_EACH (cpu, &config->target.cpus)
        if (machine_cpu(&config->machine, *cpu).cache[level - 1] >= 0)
            return 0;
    return error_set(err, ENOENT,
                     "cannot sum by L%d cache: these CPUs have none; the last level is L%d", level,
                     machine_last_cache_level(&config->machine));
}

int place_map_init(struct place_map *map, const struct perf_stat_config *config, struct error *err)
{
    const enum aggr_mode mode = config->options.aggregation;
    const bool has_topology = config->machine.topology.length > 0;
    *map = (struct place_map){.config = config, .mode = &aggr_modes[mode]};
    if (aggr_mode_is_topological(mode) && !has_topology)
        return error_set(err, ENOENT, "cannot sum by topology: the machine's is not known");
    if (mode == AGGR_CACHE)
        TRY(check_cache_level(config, err));

    /* In cstat's own modes, the first place takes what names no scope. */
    if (mode == AGGR_GLOBAL || (mode >= AGGR_PERF_MODES && map->mode->rows_by))
        place_with_id(map, id_of(map, NO_INDEX, ANY_CPU));
    else if (!map->mode->rows_by)
        add_cpu_places(map);
    if (mode == AGGR_CPU && has_topology)
        link_cpus_to_cores(map);
    return 0;
}

void place_map_free(struct place_map *map)
{
    VEC_EACH (place, &map->places) {
        free(place->label);
        free(place->name);
        free(place->core_label);
    }
    VEC_FREE(&map->places);
    VEC_FREE(&map->of_member);
    key_index_free(&map->ids);
}
