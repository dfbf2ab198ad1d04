/* fairness.c - find where two sides were not counted in the same way. */
#include "compare/compare.h"

#include "util/buffer.h"
#include "util/text.h"

struct pair {
    const condition_list *conditions[2]; /* the baseline's, and the other side's */
    struct side *other;
    size_t index;
};

static bool covers(const condition_list *conditions, const char *counter)
{
    VEC_EACH (condition, conditions)
        if (text_equal(condition->counter, counter))
            return true;
    return false;
}

static const char *value_on(const struct pair *pair, size_t side, const struct condition *like)
{
    const struct condition *own = condition_find(pair->conditions[side], like->key, like->counter);
    return own ? own->value : "none";
}

/* A side that says nothing of a counter did not count it, or is too old a recording to say. */
static bool differs(const struct pair *pair, const struct condition *condition)
{
    return covers(pair->conditions[0], condition->counter) &&
           covers(pair->conditions[1], condition->counter) &&
           !text_equal(value_on(pair, 0, condition), value_on(pair, 1, condition));
}

/* The counters that differ in the same way share a sentence. */
static char *describe(const struct pair *pair, const condition_list *own,
                      const struct condition *condition)
{
    const char *a = value_on(pair, 0, condition), *b = value_on(pair, 1, condition);
    AUTO_BUFFER struct buffer counters = {0};
    VEC_EACH (like, own)
        if (like->counter && text_equal(like->key, condition->key) && differs(pair, like) &&
            text_equal(value_on(pair, 0, like), a) && text_equal(value_on(pair, 1, like), b))
            buffer_printf(&counters, "%s%s", counters.length ? ", " : " ", like->counter);
    return xasprintf("A and %s differ in %s%s: %s against %s", side_label(pair->index).text,
                     condition->key, buffer_text(&counters), a, b);
}

static void mark_series(struct side *side, const char *counter, const char *text)
{
    VEC_EACH (series, &side->series)
        if (!series->mismatch && (!counter || text_equal(series->name, counter) ||
                                  string_list_has(&series->inputs, counter)))
            series->mismatch = xstrdup(text);
}

static void check_pair(const struct pair *pair, note_list *notes)
{
    for (size_t side = 0; side < ARRAY_SIZE(pair->conditions); side++) {
        VEC_EACH (condition, pair->conditions[side]) {
            if (!differs(pair, condition))
                continue;
            AUTO_FREE char *text = describe(pair, pair->conditions[side], condition);
            if (condition->is_fatal)
                mark_series(pair->other, condition->counter, text);
            if (notes)
                note_alert(notes, "%s; %s", text,
                           condition->is_fatal ? "these are not the same measure"
                                               : "that alone can change the results");
        }
    }
}

void fairness_check(struct comparison *comparison, struct perf_stat_config *live)
{
    const struct side *baseline = comparison->sides.items;
    bool has_told_of_live = false;
    for (size_t i = 0; i < comparison->sides.length && comparison->sides.length > 1; i++) {
        struct side *side = &comparison->sides.items[i];
        const struct pair pair = {{baseline->recording ? &baseline->conditions : &live->conditions,
                                   side->recording ? &side->conditions : &live->conditions},
                                  side,
                                  i};
        if (side->recording && !side->conditions.length)
            note_add(&live->notes, NOTE_INFO, 0,
                     "'%s' does not say how it was counted: see that the user and the command's "
                     "output were the same",
                     side->recording);
        if (pair.conditions[0] == pair.conditions[1])
            continue;
        /* All commands are counted in one way, so the first speaks for them. */
        check_pair(&pair, side->recording || !has_told_of_live ? &live->notes : NULL);
        has_told_of_live |= !side->recording;
    }
}
