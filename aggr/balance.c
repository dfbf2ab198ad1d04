#include "aggr/balance.h"

#include <sys/param.h>

#include "aggr/aggregation.h"

static void follow_scopes(struct balance *balance)
{
    const struct scope_table *scopes = &balance->config->scopes;
    for (uint32_t i = (uint32_t)balance->unit_of_scope.length; i < scopes->all.length; i++) {
        const struct scope *scope = &scopes->all.items[i];
        uint32_t unit =
            scope->parent == NO_INDEX ? NO_INDEX : balance->unit_of_scope.items[scope->parent];
        if (scope_kind_is_of_job(scope->kind)) {
            unit = (uint32_t)balance->units.length;
            *VEC_PUSH(&balance->units) = i;
        }
        *VEC_PUSH(&balance->unit_of_scope) = unit;
    }
}

static struct balance_series *find_series(struct balance *balance, uint32_t counter,
                                          const struct scope *scope)
{
    const uint32_t key[] = {
        counter, scope->overlaps ? key_index_add_name(&balance->regions, scope->name) : NO_INDEX};
    const uint32_t number = key_index_add(&balance->series_keys, key, sizeof(key));
    if (number == balance->series.length)
        *VEC_PUSH(&balance->series) = (struct balance_series){key[0], key[1]};
    return &balance->series.items[number];
}

static void add_reading(struct balance *balance, const struct round *round,
                        const struct reading *reading)
{
    const struct perf_stat_config *config = balance->config;
    const struct counter *counter = &config->counters.items[reading->counter];
    const struct scope *scope = &config->scopes.all.items[reading->scope];
    const uint32_t unit = balance->unit_of_scope.items[reading->scope];
    if (unit == NO_INDEX || counter->hidden || (scope->overlaps && scope->kind != SCOPE_REGION))
        return;
    struct balance_series *series = find_series(balance, reading->counter, scope);
    if (unit >= series->cells.length)
        VEC_RESIZE(&series->cells, balance->units.length);
    struct balance_cell *cell = &series->cells.items[unit];
    const bool is_unseen = reading->enabled_ns && !reading->running_ns && !counter->unscaled;
    cell->enabled_ns += reading->enabled_ns;
    if (reading->not_counted || is_unseen) {
        cell->is_uncounted = true;
        cell->unseen_ns += reading->enabled_ns;
        return;
    }
    const uint64_t count =
        config->options.scale && !counter->unscaled
            ? aggregation_scale(reading->value, reading->enabled_ns, reading->running_ns)
            : reading->value;
    cell->is_counted = true;
    cell->level =
        count + (counter->fold == FOLD_LEVEL && cell->round == balance->rounds ? cell->level : 0);
    cell->round = balance->rounds;
    cell->count = counter->fold == FOLD_SUM ? cell->count + count : MAX(cell->count, cell->level);
    if (!counter->permille || reading->distribution == NO_INDEX)
        return;
    VEC_RESIZE(&series->distributions, series->cells.length);
    distribution_merge(&series->distributions.items[unit],
                       &round->distributions.items[reading->distribution]);
}

void balance_add_round(struct balance *balance, const struct round *round)
{
    balance->rounds++;
    follow_scopes(balance);
    VEC_EACH (reading, &round->readings)
        if (reading->scope != NO_INDEX)
            add_reading(balance, round, reading);
}

uint64_t balance_count(const struct balance *balance, const struct balance_cell *cell)
{
    const struct stat_options *options = &balance->config->options;
    return options->scale && (options->interval_ms || options->repeat != 1)
               ? aggregation_scale(cell->count, cell->enabled_ns,
                                   cell->enabled_ns - cell->unseen_ns)
               : cell->count;
}

void balance_free(struct balance *balance)
{
    VEC_EACH (series, &balance->series) {
        VEC_EACH (distribution, &series->distributions)
            distribution_free(distribution);
        VEC_FREE(&series->distributions);
        VEC_FREE(&series->cells);
    }
    VEC_FREE(&balance->series);
    VEC_FREE(&balance->units);
    VEC_FREE(&balance->unit_of_scope);
    key_index_free(&balance->regions);
    key_index_free(&balance->series_keys);
}
