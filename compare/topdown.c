/* topdown.c - the table of how each topdown share moved, in percentage points. */
#include <math.h>

#include "compare/compare.h"
#include "display/table.h"
#include "util/text.h"

#define COLUMN(name, kind) TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = (kind))
#define REAL(name, in)                                                                             \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = (in), .type = CSTAT_REAL, .decimals = 1)

static const struct cstat_column columns[] = {
    COLUMN("side", CSTAT_TEXT),
    COLUMN("name", CSTAT_TEXT),
    COLUMN("node", CSTAT_TEXT),
    COLUMN("level", CSTAT_COUNT),
    REAL("baseline", "%"),
    REAL("share", "%"),
    REAL("difference", "points"),
    REAL("difference_low", "points"),
    REAL("difference_high", "points"),
    COLUMN("significant", CSTAT_FLAG),
    COLUMN("moved_most", CSTAT_FLAG),
};

struct share {
    const struct quantity *quantity;
    struct series_node node;
    bool moved_most;
};

typedef VEC(struct share) share_list;

static void share_list_free(share_list *shares)
{
    VEC_FREE(shares);
}

static int compare_positions(const void *a, const void *b)
{
    const uint32_t first = ((const struct share *)a)->node.position;
    const uint32_t second = ((const struct share *)b)->node.position;
    return (first > second) - (first < second);
}

/* In the order of a side that measured them as a tree: a live one may have them as plain metrics.
 */
static void list_shares(const struct comparison *comparison, size_t side, share_list *shares)
{
    const size_t sources[] = {0, side};
    for (size_t i = 0; i < ARRAY_SIZE(sources) && !shares->length; i++) {
        VEC_EACH (quantity, &comparison->quantities) {
            const struct series *series = quantity->by_side[sources[i]].series;
            if (series && series->node.level)
                *VEC_PUSH(shares) = (struct share){quantity, series->node};
        }
    }
    if (shares->length)
        qsort(shares->items, shares->length, sizeof(*shares->items), compare_positions);
}

/* Useful work moves against the losses, which tell why. */
static bool outweighs(const struct share *share, const struct share *other, size_t side)
{
    const bool is_useful = share->node.level == 1 && topdown_is_useful_work(share->quantity->name);
    const bool other_is = other->node.level == 1 && topdown_is_useful_work(other->quantity->name);
    if (is_useful != other_is)
        return other_is;
    return fabs(share->quantity->by_side[side].change.difference.value) >
           fabs(other->quantity->by_side[side].change.difference.value);
}

/* From the roots down, follow the share that clearly moved furthest. */
static void mark_mover(struct share *first, const struct share *end, size_t side)
{
    struct share *mover = NULL;
    for (uint32_t level = 1;; level++) {
        struct share *next = NULL;
        for (struct share *share = mover ? mover + 1 : first;
             share < end && share->node.level >= level; share++) {
            const struct change *change = &share->quantity->by_side[side].change;
            if (share->node.level == level && change->known && change->significant &&
                (!next || outweighs(share, next, side)))
                next = share;
        }
        if (!next)
            break;
        mover = next;
    }
    if (mover)
        mover->moved_most = true;
}

/* On a hybrid CPU, each kind of core has a tree. */
static void mark_movers(const share_list *shares, size_t side)
{
    for (size_t first = 0, end = 0; first < shares->length; first = end) {
        const char *pmu = strchr(shares->items[first].quantity->name, '[');
        while (end < shares->length &&
               text_equal(strchr(shares->items[end].quantity->name, '['), pmu))
            end++;
        mark_mover(shares->items + first, shares->items + end, side);
    }
}

static void add_row(struct table *table, const struct comparison *comparison,
                    const struct share *share, size_t side)
{
    const struct side_result *results = share->quantity->by_side;
    const struct change *change = &results[side].change;
    table_add_text(table, side_label(side).text);
    table_add_text(table, comparison->sides.items[side].name);
    table_add_text(table, share->quantity->name);
    table_add_count(table, share->node.level);
    table_add_real(table, results[0].summary.mean);
    table_add_real(table, results[side].summary.mean);
    table_add_real(table, change->difference.value);
    table_add_real(table, change->difference.low);
    table_add_real(table, change->difference.high);
    table_add_flag(table, change->significant);
    table_add_flag(table, share->moved_most);
}

void comparison_display_topdown(struct display *display, const struct comparison *comparison)
{
    AUTO(table_free) struct table table = {0};
    table_add_columns(&table, columns, ARRAY_SIZE(columns));
    for (size_t side = 1; side < comparison->sides.length; side++) {
        AUTO(share_list_free) share_list shares = {0};
        list_shares(comparison, side, &shares);
        mark_movers(&shares, side);
        VEC_EACH (share, &shares)
            if (share->quantity->by_side[side].change.known)
                add_row(&table, comparison, share, side);
    }
    const struct cstat_table view = table_view(&table, "compare_topdown", "Topdown shares");
    if (view.row_count)
        display_table(display, &view);
}

int comparison_check_topdown(const struct comparison *comparison, struct error *err)
{
    for (size_t side = 1; side < comparison->sides.length; side++) {
        AUTO(share_list_free) share_list shares = {0};
        bool has_any = false;
        list_shares(comparison, side, &shares);
        VEC_EACH (share, &shares)
            has_any |= share->quantity->by_side[0].summary.count &&
                       share->quantity->by_side[side].summary.count;
        if (!has_any)
            return error_set(err, ENODATA, "A and %s have no topdown share in common",
                             side_label(side).text);
    }
    return 0;
}

void compare_ask_for_tree(struct metric_request *request)
{
    if (request->topdown && !request->tree && !request->topdown_level)
        request->topdown_level = 1;
    request->tree |= request->topdown_level > 0;
    request->topdown = false;
}
