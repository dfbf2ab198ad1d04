/* literal.c - a fact about the machine, outside any expression. */
#include <math.h>

#include "metrics/set.h"

double metrics_literal(struct perf_stat_config *config, const struct target_request *target,
                       const char *name)
{
    struct metric_set *set = xcalloc(1, sizeof(*set));
    AUTO_FREE char *literal = xasprintf("#%s", name);
    double answer = NAN;
    set->config = config;
    set->target = *target;
    facts_answer(set, &(struct expr_step){.op = EXPR_LITERAL, .name = literal}, NULL, &answer,
                 &(struct error){0});
    metrics_free(set);
    return answer;
}
