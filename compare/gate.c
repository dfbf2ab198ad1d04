#include "compare/statistics.h"

#include <math.h>

#include "util/number.h"
#include "util/text.h"

static int refuse(const char *text, const char *fault, struct error *err)
{
    error_format(err, EINVAL, false, "--fail-if '%s' %s", text, fault);
    return error_hint(err, "write it in quotes, as 'task-clock>3%%' or 'instructions<-3%%'");
}

int gate_parse(struct gate *gate, const char *text, struct error *err)
{
    *gate = (struct gate){.text = text};
    AUTO_FREE char *copy = xstrdup(text);
    char *sign = strpbrk(copy, "<>");
    if (!sign)
        return refuse(text, "has no > or <", err);
    gate->fails_above = *sign == '>';
    *sign = '\0';
    gate->name = xstrdup(text_trim(copy));
    if (!*gate->name)
        return refuse(text, "names no counter or metric", err);
    char *threshold = text_trim(sign + 1);
    const bool is_percent = text_ends_with(threshold, "%");
    if (is_percent)
        threshold[strlen(threshold) - 1] = '\0';
    if (!is_percent || !number_parse_real(text_trim(threshold), &gate->threshold))
        return refuse(text, "needs a percentage after the > or <", err);
    return 0;
}

enum verdict gate_judge(const struct gate *gate, struct interval percent)
{
    /* From 100 to exactly 103 is not more than 3%, however the logarithms round. */
    const double slack = 1e-12 * (100 + fabs(gate->threshold));
    const double limit = (gate->fails_above ? gate->threshold : -gate->threshold) + slack;
    const double best = gate->fails_above ? percent.low : -percent.high;
    const double worst = gate->fails_above ? percent.high : -percent.low;
    if (best > limit)
        return VERDICT_FAIL;
    return worst <= limit ? VERDICT_PASS : VERDICT_UNDECIDED;
}
