#include "aggr/tally.h"

struct cell *tally_cell(struct tally *tally, uint32_t place, uint32_t counter)
{
    if (counter >= tally->index.length)
        VEC_RESIZE(&tally->index, (size_t)counter + 1);
    __auto_type positions = &tally->index.items[counter];
    if (place >= positions->length)
        VEC_RESIZE(positions, (size_t)place + 1);
    if (!positions->items[place]) {
        struct cell *cell = VEC_PUSH(&tally->cells);
        cell->place = place;
        cell->counter = counter;
        positions->items[place] = (uint32_t)tally->cells.length;
    }
    return &tally->cells.items[positions->items[place] - 1];
}

void tally_reset(struct tally *tally)
{
    VEC_EACH (cell, &tally->cells) {
        tally->index.items[cell->counter].items[cell->place] = 0;
        distribution_free(&cell->distribution);
    }
    *tally = (struct tally){.cells = tally->cells, .index = tally->index};
    tally->cells.length = 0;
}

void tally_free(struct tally *tally)
{
    VEC_EACH (cell, &tally->cells)
        distribution_free(&cell->distribution);
    VEC_EACH (positions, &tally->index)
        VEC_FREE(positions);
    VEC_FREE(&tally->index);
    VEC_FREE(&tally->cells);
}
