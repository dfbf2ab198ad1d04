/* Callgrind's dumps, and objdump's operands. */
#include "tests/unit/unit.h"

#include "sources/simulation/operands.h"
#include "sources/simulation/profile.h"
#include "util/buffer.h"
#include "util/text.h"

struct example {
    const char *line, *text, *target;
};

static void check_examples(const char *format, const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        AUTO(instruction_text_free)
        struct instruction_text parsed = operands_parser_for(format)(examples[i].line);
        assert_string_equal(parsed.text, examples[i].text);
        assert_true(text_equal(parsed.target, examples[i].target));
    }
}

static void arm64_operands_name_their_targets(void **state)
{
    static const struct example examples[] = {
        {"adrp\tx0, 4b0000 <table>", "adrp x0, table", "table"},
        {"bl\t400280 <puts@plt>", "bl puts@plt", "puts@plt"},
        {"b.ne\t4005c8 <main+0x18>  // b.any", "b.ne main+0x18", "main+0x18"},
        {"tbz\tw0, #31, 4005d0 <f+0x8>", "tbz w0, #31, f+0x8", "f+0x8"},
        {"ldr\tx1, 400700 <literal>", "ldr x1, literal", "literal"},
        {"bl\t4007f0 <std::map<int, char>::operator< <1>(int)>",
         "bl std::map<int, char>::operator< <1>(int)", "std::map<int, char>::operator< <1>(int)"},
        {"mov\tw1, #0x10                  \t// #16", "mov w1, #0x10", NULL},
        {"ldp\tx29, x30, [sp], #16", "ldp x29, x30, [sp], #16", NULL},
        {"ret", "ret", NULL},
    };
    check_examples("elf64-littleaarch64", examples, ARRAY_SIZE(examples));
}

static void x86_operands_name_their_targets(void **state)
{
    static const struct example examples[] = {
        {"call   1030 <puts@plt>", "call puts@plt", "puts@plt"},
        {"bnd jmp 1020 <_init+0x20>", "bnd jmp _init+0x20", "_init+0x20"},
        {"mov    0x2ed5(%rip),%eax        # 4010 <hits>", "mov hits,%eax", "hits"},
        {"lock addl $0x1,-0x2e(%rip)        # 10 <hits+0x4>", "lock addl $0x1,hits+0x4",
         "hits+0x4"},
        {"jmp    *0x2fe2(%rip)        # 4018 <f@V1>", "jmp *f@V1", "f@V1"},
        {"lea    0x20(%rip),%rdi        # 0x4018", "lea 0x20(%rip),%rdi # 0x4018", NULL},
        {"call   *0x8(%rax,%rbx,8)", "call *0x8(%rax,%rbx,8)", NULL},
    };
    check_examples("elf64-x86-64", examples, ARRAY_SIZE(examples));
}

static const char dump[] = "positions: line\n"
                           "events: Ir Bc\n"
                           "ob=(1) /bin/a\n"
                           "fn=(3) main\n"
                           "4 10 2\n"
                           "cob=(2) /lib/b\n"
                           "cfn=(4) helper\n"
                           "calls=1 7\n"
                           "* 500 50\n"
                           "+1 5\n"
                           "ob=(2)\n"
                           "fn=(4)\n"
                           "7 500 50\n"
                           "fn=(5) 0x0000000000001000\n"
                           "0 1\n"
                           "totals: 516 52\n";

static void list_function(void *list, const struct profile_function *function,
                          const struct costs *costs)
{
    buffer_printf(list, "%s %s %d %d;", function->name ? function->name : "-", function->object,
                  (int)costs->of[COST_IR], (int)costs->of[COST_BC]);
}

static bool read_dump(size_t length, struct buffer *list)
{
    FILE *file = fmemopen((void *)dump, length, "r");
    const bool is_whole = profile_read(file, &(struct profile_visitor){list, list_function});
    fclose(file);
    return is_whole;
}

static void a_function_has_its_own_cost_only(void **state)
{
    AUTO_BUFFER struct buffer list = {0};
    assert_true(read_dump(strlen(dump), &list));
    assert_string_equal(buffer_text(&list), "main /bin/a 15 2;helper /lib/b 500 50;- /lib/b 1 0;");
}

static void a_dump_that_is_cut_anywhere_is_not_whole(void **state)
{
    for (size_t length = 1; length < strlen(dump); length++) {
        AUTO_BUFFER struct buffer list = {0};
        assert_false(read_dump(length, &list));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm64_operands_name_their_targets),
        cmocka_unit_test(x86_operands_name_their_targets),
        cmocka_unit_test(a_function_has_its_own_cost_only),
        cmocka_unit_test(a_dump_that_is_cut_anywhere_is_not_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
