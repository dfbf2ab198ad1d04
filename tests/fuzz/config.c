/* perf's configuration file. */
#include "cli/perfconfig.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    AUTO(perfconfig_free) struct perfconfig config = {0};
    struct error err;
    bool flag = false;
    if (perfconfig_parse(&config, text, "config", &err) == 0)
        perfconfig_flag(&config, "stat.big-num", &flag, &err);
    return 0;
}
