#include "stat/conditions.h"

#include "util/text.h"

const struct condition *condition_find(const condition_list *conditions, const char *key,
                                       const char *counter)
{
    VEC_EACH (condition, conditions)
        if (text_equal(condition->key, key) && text_equal(condition->counter, counter))
            return condition;
    return NULL;
}

static void condition_free(const struct condition *condition)
{
    free(condition->key);
    free(condition->value);
    free(condition->counter);
}

void condition_set(condition_list *conditions, const char *key, const char *value,
                   const char *counter, bool is_fatal)
{
    const struct condition fresh = {xstrdup(key), xstrdup(value), xstrdup_or_null(counter),
                                    is_fatal};
    const struct condition *known = condition_find(conditions, key, counter);
    if (!known) {
        *VEC_PUSH(conditions) = fresh;
        return;
    }
    condition_free(known);
    conditions->items[known - conditions->items] = fresh;
}

void condition_list_free(condition_list *conditions)
{
    VEC_EACH (condition, conditions)
        condition_free(condition);
    VEC_FREE(conditions);
}
