/* places.c - the places of the aggregation, as writers see them. */
#include <sys/param.h>

#include "display/output.h"
#include "display/ranking.h"

_Static_assert((int)AGGR_CPU == (int)CSTAT_AGGR_CPU &&
                   (int)AGGR_PERF_MODES == (int)CSTAT_AGGR_OTHER,
               "perf's aggregation modes are passed on by number");

enum cstat_aggregation place_views_kind(enum aggr_mode mode)
{
    return (enum cstat_aggregation)MIN(mode, AGGR_PERF_MODES);
}

static void add_label(struct place_views *views, struct cstat_place *place, const char *key,
                      const char *text, int64_t number)
{
    if (!key || number < 0)
        return;
    *VEC_PUSH(&views->labels) = (struct cstat_label){sizeof(struct cstat_label), key, text, number};
    place->label_count++;
}

static struct cstat_place *add_view(struct place_views *views, enum aggr_mode mode,
                                    const struct aggr_id *id, const char *label)
{
    static const char keys[PLACE_PARTS][12] = {"socket", "die",  "cluster", "cache_level",
                                               "cache",  "core", "node",    "cpu"};
    const int32_t *parts = id->parts;
    struct cstat_place *view = VEC_PUSH(&views->places);
    *view = (struct cstat_place){sizeof(*view),
                                 place_views_kind(mode),
                                 label,
                                 NULL,
                                 parts[PART_SOCKET],
                                 parts[PART_DIE],
                                 parts[PART_CLUSTER],
                                 parts[PART_CACHE_LEVEL],
                                 parts[PART_CACHE],
                                 parts[PART_CORE],
                                 parts[PART_NODE],
                                 parts[PART_CPU],
                                 .tid = -1};
    for (size_t part = 0; part < PLACE_PARTS; part++)
        add_label(views, view, keys[part], NULL, parts[part]);
    return view;
}

static void describe_scope(struct place_views *views, struct cstat_place *view,
                           const struct place *place, const struct scope_table *scopes)
{
    const struct scope *scope = &scopes->all.items[place->id.scope];
    const uint32_t rank = aggr_id_rank(&place->id, scopes);
    const struct scope_kind_info *kind = &scope_kinds[scope->kind];
    const bool is_one = place->id.members == SAME_SCOPE;
    add_label(views, view, kind->name_key, place->name, 0);
    add_label(views, view, kind->id_key, NULL, is_one ? scope->id : -1);
    add_label(views, view, "life", NULL, is_one && scope->life ? (int64_t)scope->life + 1 : -1);
    add_label(views, view, "rank", NULL, rank == NO_INDEX ? -1 : scopes->all.items[rank].id);
    if (view->kind == CSTAT_AGGR_THREAD) {
        view->comm = place->name;
        view->tid = is_one ? scope->id : -1;
    }
}

/* A writer that knows a place by its labels must not take one of these for the whole target. */
static void describe_rest(struct place_views *views, struct cstat_place *view, enum aggr_mode mode)
{
    const char *name_key = scope_kinds[aggr_modes[mode].rows_by].name_key;
    add_label(views, view, name_key ? name_key : aggr_modes[mode].key, view->label, 0);
    if (view->kind == CSTAT_AGGR_THREAD)
        view->comm = view->label;
}

static void add_sum_views(struct place_views *views, enum aggr_mode mode)
{
    struct aggr_id id;
    memset(&id, -1, sizeof(id));
    _Static_assert(SUM_OF_ALL == 0 && SUM_OF_OTHERS == 1, "the views are in the order of the sums");
    for (int sum = SUM_OF_ALL; sum <= SUM_OF_OTHERS; sum++) {
        struct cstat_place *view = add_view(views, mode, &id, sum ? "(others)" : "(total)");
        view->role = sum ? CSTAT_PLACE_OTHERS : CSTAT_PLACE_TOTAL;
        describe_rest(views, view, mode);
    }
}

/* "outer/inner" lies in "outer". */
static void link_to_parents(struct place_views *views)
{
    AUTO(key_index_free) struct key_index labels = {0};
    AUTO_FREE uint32_t *places = xcalloc(views->count, sizeof(*places));
    for (uint32_t i = 0; i < views->count; i++)
        places[key_index_add_name(&labels, views->places.items[i].label)] = i;
    for (uint32_t i = 0; i < views->count; i++) {
        struct cstat_place *view = &views->places.items[i];
        AUTO_FREE char *path = xstrdup(view->label);
        for (char *slash; !view->parent && (slash = strrchr(path, '/'));) {
            *slash = '\0';
            const uint32_t found = key_index_find(&labels, path, strlen(path) + 1);
            view->parent = found == NO_INDEX ? NULL : &views->places.items[places[found]];
        }
    }
}

void place_views_update(struct place_views *views, const struct perf_stat_config *config)
{
    const struct place_map *map = &config->aggregation->places;
    if (views->count == map->places.length && views->renames_seen == map->renames_seen)
        return;
    views->count = (uint32_t)map->places.length;
    views->renames_seen = map->renames_seen;
    views->places.length = views->labels.length = views->lists.length = 0;
    VEC_EACH (place, &map->places) {
        struct cstat_place *view =
            add_view(views, config->options.aggregation, &place->id, place->label);
        if (place->name)
            describe_scope(views, view, place, &config->scopes);
        else if (config->options.rows_by)
            describe_rest(views, view, config->options.aggregation);
    }
    VEC_EACH (place, &map->places)
        if (place->core_label)
            add_view(views, AGGR_CORE, &place->core_id, place->core_label);
    if (config->options.rows_by)
        add_sum_views(views, config->options.aggregation);
    if (scope_kinds[config->options.rows_by].overlaps)
        link_to_parents(views);

    /* Only now have the labels stopped moving. */
    VEC_EACH (label, &views->labels)
        *VEC_PUSH(&views->lists) = label;
    size_t first = 0;
    VEC_EACH (view, &views->places) {
        view->labels = view->label_count ? &views->lists.items[first] : NULL;
        first += view->label_count;
    }
}

void place_views_free(struct place_views *views)
{
    VEC_FREE(&views->places);
    VEC_FREE(&views->labels);
    VEC_FREE(&views->lists);
}
