/* The tables of syscall and errno names. */
#include "tests/unit/unit.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#include "sources/syscalls/names.h"

static void names_are_sorted_and_fit(void **state)
{
    for (size_t i = 1; syscall_name_at(i); i++) {
        assert_true(strcmp(syscall_name_at(i - 1), syscall_name_at(i)) < 0);
        assert_true(strlen(syscall_name_at(i)) < SYSCALL_NAME_SIZE);
    }
}

static void no_number_has_two_names(void **state)
{
    for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
        for (size_t i = 0; syscall_name_at(i); i++) {
            const int32_t number = syscall_number(abi, syscall_name_at(i));
            if (number >= 0)
                assert_string_equal(syscall_name(abi, number), syscall_name_at(i));
        }
    }
}

static void other_numbers_get_labels(void **state)
{
    char spare[SYSCALL_NAME_SIZE];
    assert_string_equal(syscall_label(ABI_NATIVE, SYS_openat, spare), "openat");
    assert_string_equal(syscall_label(ABI_NATIVE, -1, spare), "nr_-1");
    assert_string_equal(syscall_label(ABI_NATIVE, SYSCALL_NUMBER_LIMIT, spare), "nr_512");
    assert_string_equal(syscall_label(ABI_NATIVE, INT32_MIN, spare), "nr_-2147483648");
}

/* BPF programs know these by number. */
static void special_calls_agree_with_the_table(void **state)
{
    for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++) {
        for (int32_t number = 0; number < SYSCALL_NUMBER_LIMIT; number++) {
            char spare[SYSCALL_NAME_SIZE];
            const char *name = syscall_label(abi, number, spare);
            assert_int_equal(syscall_is_sigreturn(abi, number), strstr(name, "sigreturn") != NULL);
            assert_int_equal(syscall_never_returns(abi, number), strncmp(name, "exit", 4) == 0);
        }
    }
}

static void every_errno_comes_back_from_its_label(void **state)
{
    char spare[SYSCALL_NAME_SIZE];
    for (uint32_t code = 1; code <= SYSCALL_HIGHEST_ERRNO; code++)
        assert_int_equal(errno_from_label(errno_label(code, spare)), code);
    assert_int_equal(errno_from_label("EWOULDBLOCK"), EAGAIN);
    assert_int_equal(errno_from_label("E4096"), 0);
    assert_int_equal(errno_from_label(""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_sorted_and_fit),
        cmocka_unit_test(no_number_has_two_names),
        cmocka_unit_test(other_numbers_get_labels),
        cmocka_unit_test(special_calls_agree_with_the_table),
        cmocka_unit_test(every_errno_comes_back_from_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
