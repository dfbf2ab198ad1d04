/* Lists of CPUs, from -C and from sysfs. */
#include "util/cpu_list.h"
#include "tests/fuzz/fuzz.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* What parses is ascending and in range, and comes back the same from its own formatting. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    AUTO(cpu_list_free) cpu_list cpus = {0};
    AUTO(cpu_list_free) cpu_list again = {0};
    struct error err;
    if (cpu_list_parse(text, &cpus, &err) < 0)
        return 0;
    require(cpus.length > 0 && cpus.items[0] >= 0 && cpus.items[cpus.length - 1] < CPU_LIMIT);
    AUTO_FREE char *formatted = cpu_list_format(&cpus);
    require(cpu_list_parse(formatted, &again, &err) == 0 && again.length == cpus.length);
    for (size_t i = 0; i < cpus.length; i++)
        require(again.items[i] == cpus.items[i] && (i == 0 || cpus.items[i - 1] < cpus.items[i]));
    return 0;
}
