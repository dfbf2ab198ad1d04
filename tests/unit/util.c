/* Numbers, text, statistics, CPU lists and indexes. */
#include <stdio.h>

#include "tests/unit/unit.h"
#include "util/cpu_list.h"
#include "util/distribution.h"
#include "util/key_index.h"
#include "util/number.h"
#include "util/text.h"

static void fixed_numbers_equal_printf(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        char ours[NUMBER_MAX], printfs[NUMBER_MAX];
        const double whole = (double)(unit_random(&seed) >> unit_random(&seed) % 64);
        const double value = whole / (i % 2 ? 1000 : 64);
        number_format_fixed(ours, value, i % 10);
        snprintf(printfs, sizeof(printfs), "%.*f", i % 10, value);
        assert_string_equal(ours, printfs);
    }
}

static void digits_are_grouped_as_the_style_says(void **state)
{
    char number[NUMBER_MAX] = "-1234567.50";
    number_restyle(number, &(struct number_style){",", ".", "\3"});
    assert_string_equal(number, "-1.234.567,50");
    number_format_count(number, 123456789);
    number_restyle(number, &(struct number_style){".", ",", "\3\2"});
    assert_string_equal(number, "12,34,56,789");
}

static void unprintable_bytes_are_escaped(void **state)
{
    AUTO_FREE char *text = text_printable("a\033\xc3\xa9\xc2\x9b\xed\xa0\x80\xe2\x82");
    assert_string_equal(text, "a\\x1b\xc3\xa9\\xc2\\x9b\\xed\\xa0\\x80\\xe2\\x82");
}

static void added_zeros_equal_zeros_added_one_by_one(void **state)
{
    struct running_stats stats = {0};
    running_stats_add(&stats, 10);
    running_stats_add(&stats, 30);
    running_stats_add_zeros(&stats, 2);
    assert_float_equal(stats.mean, 10, 1e-6);
    assert_float_equal(running_stats_deviation(&stats), 14.142136, 1e-5);
    assert_float_equal(running_stats_spread(&stats), 70.710678, 1e-4);
}

static void long_durations_keep_their_deviation(void **state)
{
    const uint64_t a = 5000000000, b = 5000000002;
    const struct distribution two = {2, a, b, (uint128_t)a * a + (uint128_t)b * b, a + b};
    const struct running_stats stats = distribution_stats(&two);
    assert_float_equal(running_stats_deviation(&stats), 1.414214, 1e-5);
}

static void cpu_lists_are_sorted_and_checked(void **state)
{
    static const char *const bad[] = {"", "3-1", "1,,2", "-1", "x", "1-", "32768"};
    AUTO(cpu_list_free) cpu_list cpus = {0};
    struct error err;
    assert_int_equal(cpu_list_parse("7, 2-4,3,0", &cpus, &err), 0);
    AUTO_FREE char *text = cpu_list_format(&cpus);
    assert_string_equal(text, "0,2-4,7");
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        assert_int_equal(cpu_list_parse(bad[i], &cpus, &err), -EINVAL);
}

static void quantiles_lie_between_neighbours(void **state)
{
    double values[] = {40, 10, 0.1, 20, 0.1};
    values_sort(values, ARRAY_SIZE(values));
    assert_true(values_quantile(values, 5, 0.5) == 10);
    assert_true(values_quantile(values, 5, 0.875) == 30);
    assert_true(values_quantile(values, 5, 1) == 40);
    assert_true(values_quantile(values, 1, 0.5) == 0.1);
    for (int i = 0; i <= 100; i++)
        assert_true(values_quantile(values, 2, i / 100.0) == 0.1);
}

static void keys_are_numbered_by_first_appearance(void **state)
{
    AUTO(key_index_free) struct key_index index = {0};
    assert_int_equal(key_index_add_name(&index, "read"), 0);
    assert_int_equal(key_index_add(&index, "read", strlen("read")), 1);
    assert_int_equal(key_index_add_name(&index, ""), 2);
    assert_int_equal(key_index_add_name(&index, "read"), 0);
    assert_string_equal(key_index_name(&index, 0), "read");
    assert_int_equal(key_index_find(&index, "reap", strlen("reap")), NO_INDEX);
    key_index_free(&index);
    assert_int_equal(key_index_add_name(&index, ""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_numbers_equal_printf),
        cmocka_unit_test(digits_are_grouped_as_the_style_says),
        cmocka_unit_test(unprintable_bytes_are_escaped),
        cmocka_unit_test(added_zeros_equal_zeros_added_one_by_one),
        cmocka_unit_test(long_durations_keep_their_deviation),
        cmocka_unit_test(cpu_lists_are_sorted_and_checked),
        cmocka_unit_test(quantiles_lie_between_neighbours),
        cmocka_unit_test(keys_are_numbered_by_first_appearance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
