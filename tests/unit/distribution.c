/* Buckets and percentiles, against sorted values. */
#include "tests/unit/unit.h"

#include <cstat/region.h>

#include "util/distribution.h"

enum { VALUES = 5000, PARTS = 7 };

static uint64_t random_duration(uint64_t *seed, uint32_t widest)
{
    return unit_random(seed) >> (64 - (1 + unit_random(seed) % widest));
}

static void test_buckets_tile_the_scale_as_the_marks_do(void **state)
{
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        const uint64_t first = bucket_start(bucket), last = bucket_start(bucket + 1) - 1;
        assert_int_equal(bucket_of(first), bucket);
        assert_int_equal(bucket_of(last), bucket);
        assert_int_equal(cstat_marks_bucket_(first), bucket);
        assert_int_equal(cstat_marks_bucket_(last), bucket);
    }
    assert_int_equal(bucket_of(UINT64_MAX), BUCKETS - 1);
    assert_int_equal(cstat_marks_bucket_(UINT64_MAX), BUCKETS - 1);
}

/* The parts have ranges of their own, so that no mean of their percentiles would do. */
static void check_percentiles(uint64_t seed, size_t count)
{
    static double values[VALUES];
    struct distribution parts[PARTS] = {0};
    AUTO(distribution_free) struct distribution all = {0};
    for (size_t i = 0; i < count; i++) {
        const uint32_t part = (uint32_t)(unit_random(&seed) % PARTS);
        const uint64_t ns = random_duration(&seed, 6 * (part + 1));
        values[i] = (double)ns;
        distribution_add(&parts[part], ns, true);
    }
    for (size_t i = 0; i < PARTS; i++) {
        distribution_merge(&all, &parts[i]);
        distribution_free(&parts[i]);
    }
    values_sort(values, count);
    for (size_t i = 0; i < PERCENTILES; i++) {
        const double exact = values[(count * percentiles[i].permille + 999) / 1000 - 1];
        const double found = (double)distribution_percentile(&all, percentiles[i].permille);
        assert_true(found >= exact * 0.984 && found <= exact * 1.016);
    }
}

static void test_percentiles_of_merged_buckets_are_near_the_exact_ones(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++)
        check_percentiles(seed * 0x9e3779b97f4a7c15, seed < 20 ? seed : seed * VALUES / 100);
}

static void test_buckets_survive_their_text(void **state)
{
    static const char *const malformed[] = {"1", "1:", "1:x", "2:1 1:1", "1536:1", "1:1 1:1", " "};
    AUTO(distribution_free) struct distribution parsed = {0};
    assert_true(distribution_parse_buckets(&parsed, "0:3 1535:18446744073709551615"));
    AUTO_FREE char *text = distribution_format_buckets(&parsed);
    assert_string_equal(text, "0:3 1535:18446744073709551615");
    for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
        distribution_free(&parsed);
        assert_false(distribution_parse_buckets(&parsed, malformed[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_buckets_tile_the_scale_as_the_marks_do),
        cmocka_unit_test(test_percentiles_of_merged_buckets_are_near_the_exact_ones),
        cmocka_unit_test(test_buckets_survive_their_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
