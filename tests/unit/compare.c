/* The statistics of a comparison, the gate, the order of runs, and splitting commands.
 * The expected numbers are SciPy 1.10's; an interval is where the named test has p = 0.05. */
#include <math.h>

#include "compare/schedule.h"
#include "compare/statistics.h"
#include "compare/streams.h"
#include "tests/unit/unit.h"
#include "util/buffer.h"

#define LIST(...) (&(value_list){(double[]){__VA_ARGS__}, ARRAY_SIZE(((double[]){__VA_ARGS__}))})
#define TIMES_A 101.2, 98.7, 103.5, 99.9, 140.3, 100.8, 97.6, 102.1, 104.9, 100.2, 99.1, 106.4
#define TIMES_B 110.9, 108.1, 115.2, 107.7, 113.0, 112.4, 105.9, 171.8, 113.6, 111.5, 106.8, 118.3
#define COUNTS_B 6, 4, 9, 5, 7, 8, 3, 9

static const struct design paired = {.paired = true}, unpaired = {0};

static void assert_near(double found, double expected, double share)
{
    const bool is_near = isfinite(expected) && fabs(found - expected) <= share * fabs(expected);
    if (found != expected && !is_near)
        fail_msg("expected %.9g, got %.9g", expected, found);
}

static void assert_interval(struct interval found, struct interval expected, double share)
{
    assert_near(found.value, expected.value, 1e-8);
    assert_near(found.low, expected.low, share);
    assert_near(found.high, expected.high, share);
}

/* stats.t.ppf(0.975, freedom) */
static void t_quantiles_are_right_or_on_the_wide_side(void **state)
{
    static const double whole[][2] = {{1, 12.7062047}, {2, 4.3026527},   {5, 2.5705818},
                                      {9, 2.2621572},  {10, 2.2281389},  {11, 2.2009852},
                                      {30, 2.0422725}, {1000, 1.9623391}};
    for (size_t i = 0; i < ARRAY_SIZE(whole); i++)
        assert_near(estimate_t95(whole[i][0]), whole[i][1], 1e-5);
    static const double between[][3] = {
        {1.5, 6.0166631, 1.2}, {2.5, 3.5746548, 1.02}, {7.3, 2.3450667, 1.001}};
    for (size_t i = 0; i < ARRAY_SIZE(between); i++) {
        const double ratio = estimate_t95(between[i][0]) / between[i][1];
        assert_true(ratio >= 1 && ratio <= between[i][2]);
    }
}

static void a_summary_leaves_out_missing_values(void **state)
{
    const struct summary summary = summary_of(LIST(NAN, TIMES_A));
    assert_int_equal(summary.count, 12);
    assert_int_equal(summary.outliers, 1);
    assert_near(summary.mean, 104.558333333, 1e-9);
    assert_near(summary.deviation, 11.547408866, 1e-9);
    assert_near(summary.median, 101, 1e-12);
    assert_true(summary.minimum == 97.6 && summary.maximum == 140.3);
    assert_true(isnan(summary_of(LIST(NAN)).mean) && isnan(summary_of(LIST(1)).deviation));
}

static void paired_runs_give_the_trimmed_ratio(void **state)
{
    const struct change change =
        change_between(LIST(TIMES_A, NAN, 1), LIST(TIMES_B, 1, NAN), paired);
    assert_int_equal(change.method, CHANGE_TRIMMED);
    assert_true(change.significant);
    /* ttest_ind(log(b / a), constant, trim=0.2) */
    assert_interval(change.percent, (struct interval){9.67689476, 8.05944085, 11.31855902}, 1e-5);
    /* ttest_rel(b, a + x), and ttest_rel(b, a * (1 + x / 100)) */
    assert_interval(change.difference, (struct interval){11.70833333, -1.7648128, 25.1814795},
                    1e-4);
    assert_interval(change.of_means, (struct interval){11.19789591, -1.6267344, 25.1124807}, 1e-4);
}

static void unpaired_runs_give_yuens_interval(void **state)
{
    const struct change change =
        change_between(LIST(101.2, 98.7, 103.5, 99.9, 140.3, 100.8, 97.6),
                       LIST(110.9, 108.1, 115.2, 107.7, 113.0, 112.4), unpaired);
    /* ttest_ind(equal_var=False), of the logarithms with trim=0.2 and of the values without */
    assert_interval(change.percent, (struct interval){10.19393494, 5.6458164, 14.9378528}, 1e-3);
    assert_interval(change.difference, (struct interval){5.21666667, -8.9090679, 19.3424013}, 1e-3);
}

/* numpy.correlate of mstats.winsorize */
static void drift_within_a_recording_raises_the_variance(void **state)
{
    assert_near(estimate_drift_factor(LIST(10, 11, 13, 12, 15, 14, 17, 16, 19, 40)), 3.78873239,
                1e-8);
    assert_true(estimate_drift_factor(LIST(1, 2, 1, 2, 1, 2, 1, 2)) == 1);
    assert_true(estimate_drift_factor(LIST(1, 1, 1, 1, 1, 1, 1, 1)) == 1);
}

/* ttest_rel(b, a * (1 + x / 100)) */
static void counts_with_zeros_give_fiellers_interval(void **state)
{
    const struct change some = change_between(LIST(3, 0, 4, 2, 5, 3, 1, 4), LIST(COUNTS_B), paired);
    assert_int_equal(some.method, CHANGE_MEAN);
    assert_interval(some.percent, (struct interval){131.81818182, 79.6037749, 267.4403645}, 1e-5);
    const struct change rare = change_between(LIST(0, 0, 1, 0, 0, 0, 0, 0), LIST(COUNTS_B), paired);
    assert_interval(rare.percent, (struct interval){5000, 1546.4888874, INFINITY}, 1e-5);
}

static void a_zero_baseline_gives_no_nan(void **state)
{
    const struct change none = change_between(LIST(0, 0, 0), LIST(0, 0, 0), paired);
    assert_interval(none.percent, (struct interval){0, 0, 0}, 0);
    assert_false(none.significant);
    const struct change rise = change_between(LIST(0, 0, 0), LIST(50, 51, 49), paired);
    assert_interval(rise.percent, (struct interval){INFINITY, INFINITY, INFINITY}, 0);
    assert_true(rise.significant);
    const struct change fall = change_between(LIST(5, 5, 5), LIST(0, 0, 0), unpaired);
    assert_interval(fall.percent, (struct interval){-100, -100, -100}, 0);
    const struct change blip = change_between(LIST(0, 0, 0), LIST(0, 1, 0), paired);
    assert_interval(blip.percent, (struct interval){INFINITY, -100, INFINITY}, 0);
    assert_false(blip.significant);
}

static void a_rise_from_below_zero_is_positive(void **state)
{
    const struct change change = change_between(LIST(-10, -11, -9), LIST(-5, -5.5, -4.5), paired);
    assert_interval(change.percent, (struct interval){50, 50, 50}, 1e-6);
}

static void ties_do_not_feign_certainty(void **state)
{
    const struct change change =
        change_between(LIST(1, 1, 1, 1, 1, 1), LIST(1, 1, 1, 1, 1, 2), paired);
    assert_true(change.percent.low < 0 && change.percent.high > 0);
    assert_false(change_between(LIST(1, NAN), LIST(1, 2), unpaired).known);
}

static enum verdict judge(const char *text, struct interval percent)
{
    struct gate gate;
    struct error err;
    assert_int_equal(gate_parse(&gate, text, &err), 0);
    assert_string_equal(gate.name, "x");
    free(gate.name);
    return gate_judge(&gate, percent);
}

static void a_gate_judges_the_whole_interval(void **state)
{
    assert_int_equal(judge("x>3%", (struct interval){5, 3.1, 7}), VERDICT_FAIL);
    assert_int_equal(judge("x>3%", (struct interval){5, 2.9, 7}), VERDICT_UNDECIDED);
    assert_int_equal(judge(" x > +3 % ", (struct interval){-5, -9, 2.9}), VERDICT_PASS);
    assert_int_equal(judge("x<-3%", (struct interval){-5, -7, -3.1}), VERDICT_FAIL);
    assert_int_equal(judge("x<-3%", (struct interval){-5, -7, -2.9}), VERDICT_UNDECIDED);
    assert_int_equal(judge("x<-3%", (struct interval){5, -2.9, INFINITY}), VERDICT_PASS);
    assert_int_equal(judge("x<3%", (struct interval){0, -1, 1}), VERDICT_FAIL);
    assert_int_equal(judge("x>0%", (struct interval){0, 0, 0}), VERDICT_PASS);
    for (int base = 100; base < 100000; base += 100) {
        const int more = base / 100 * 103;
        const struct change change = change_between(LIST(base, base), LIST(more, more), paired);
        assert_int_equal(judge("x>3%", change.percent), VERDICT_PASS);
    }
}

static void every_command_takes_every_position_in_a_block(void **state)
{
    for (uint32_t commands = 1; commands <= MOST_IN_BLOCKS; commands++) {
        struct schedule schedule = schedule_new(commands, commands);
        uint32_t first_openers = 0;
        for (int block = 0; block < 40; block++) {
            uint32_t seen[MOST_IN_BLOCKS] = {0};
            for (uint32_t turn = 0; turn < commands; turn++) {
                schedule_begin_turn(&schedule);
                first_openers |= turn == 0 ? 1U << schedule.order[0] : 0;
                for (uint32_t position = 0; position < commands; position++)
                    seen[position] |= 1U << schedule.order[position];
            }
            for (uint32_t position = 0; position < commands; position++)
                assert_int_equal(seen[position], (1U << commands) - 1);
        }
        assert_true(commands == 1 || __builtin_popcount(first_openers) > 1);
    }
}

static void many_commands_run_once_in_each_turn(void **state)
{
    struct schedule schedule = schedule_new(MOST_SIDES, 1);
    uint32_t runs[MOST_SIDES] = {0}, same_successors = 0;
    uint16_t successors[MOST_SIDES] = {0};
    for (uint32_t turn = 1; turn <= 3; turn++) {
        schedule_begin_turn(&schedule);
        for (uint32_t i = 0; i < MOST_SIDES; i++) {
            const uint16_t command = schedule.order[i], next = schedule.order[(i + 1) % MOST_SIDES];
            assert_int_equal(++runs[command], turn);
            same_successors += successors[command] == next;
            successors[command] = next;
        }
    }
    assert_true(same_successors < 20);
    assert_string_equal(side_label(25).text, "Z");
    assert_string_equal(side_label(26).text, "AA");
    assert_string_equal(side_label(702).text, "AAA");
}

/* The values are from the printed tables of Student's t. */
static void t_is_right_at_any_confidence(void **state)
{
    assert_true(fabs(estimate_t(1, 0.99) - 63.657) < 1e-3);
    assert_true(fabs(estimate_t(2, 0.999) - 31.599) < 1e-3);
    assert_true(fabs(estimate_t(7, 0.99) - 3.499) < 1e-3);
    assert_true(fabs(estimate_t(30, 0.999) - 3.646) < 1e-3);
    assert_true(fabs(estimate_t(100000, 0.95) - 1.962) < 1e-3);
}

static void assert_words(const char *text, const char *expected)
{
    AUTO(string_list_free) string_list words = {0};
    AUTO_BUFFER struct buffer found = {0};
    struct error err;
    const char *shell = NULL;
    assert_int_equal(words_of_command(text, NULL, &words, &shell, &err), 0);
    for (char **word = words.items; *word; word++)
        buffer_printf(&found, "[%s]", *word);
    AUTO_FREE char *by_shell = xasprintf("[/bin/sh][-c][%s]", text);
    assert_string_equal(buffer_text(&found), expected ? expected : by_shell);
    assert_int_equal(!shell, !!expected);
}

static void commands_are_split_as_a_shell_would(void **state)
{
    static const char *const for_shell[] = {"a | b",   "a>b",    "a;b",   "a &",   "(a)",
                                            "a $B",    "a `b`",  "a *.c", "a b?",  "a [b]",
                                            "a\nb",    "a ~/b",  "a #b",  "A=1 b", "a \"$B\"",
                                            "cd /tmp", "exit 3", "! a",   ":"};
    assert_words(" a\tb  c ", "[a][b][c]");
    assert_words("a 'b $c|' \"d 'e\" ''", "[a][b $c|][d 'e][]");
    assert_words("a b\\ c\\* \"\\\"\\n\\$\" d'e'\"f\"", "[a][b c*][\"\\n$][def]");
    assert_words("a --b=c d#e f~ {} g\\", "[a][--b=c][d#e][f~][{}][g\\]");
    for (size_t i = 0; i < ARRAY_SIZE(for_shell); i++)
        assert_words(for_shell[i], NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_quantiles_are_right_or_on_the_wide_side),
        cmocka_unit_test(a_summary_leaves_out_missing_values),
        cmocka_unit_test(paired_runs_give_the_trimmed_ratio),
        cmocka_unit_test(unpaired_runs_give_yuens_interval),
        cmocka_unit_test(drift_within_a_recording_raises_the_variance),
        cmocka_unit_test(counts_with_zeros_give_fiellers_interval),
        cmocka_unit_test(a_zero_baseline_gives_no_nan),
        cmocka_unit_test(a_rise_from_below_zero_is_positive),
        cmocka_unit_test(ties_do_not_feign_certainty),
        cmocka_unit_test(a_gate_judges_the_whole_interval),
        cmocka_unit_test(every_command_takes_every_position_in_a_block),
        cmocka_unit_test(many_commands_run_once_in_each_turn),
        cmocka_unit_test(t_is_right_at_any_confidence),
        cmocka_unit_test(commands_are_split_as_a_shell_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
