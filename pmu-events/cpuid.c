#include "pmu-events/catalog.h"

#include <regex.h>
#include <strings.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define MIDR_VERSION_BITS UINT64_C(0xf0000f) /* variant and revision */
#define DASHES_WITH_STEPPING 3

#ifdef __x86_64__
static char *ask_processor(void)
{
    unsigned highest = 0, signature = 0, unused = 0, vendor[3] = {0};
    __cpuid(0, highest, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused, unused, unused);
    const unsigned base_family = signature >> 8 & 0xf;
    const unsigned family = base_family + (base_family == 0xf ? signature >> 20 & 0xff : 0);
    const unsigned model = (signature >> 4 & 0xf) | (family >= 6 ? signature >> 12 & 0xf0 : 0);
    return xasprintf("%.12s-%u-%X-%X", (const char *)vendor, family, model, signature & 0xf);
}
#else
static char *ask_processor(void)
{
    return xstrdup("");
}
#endif

char *cpuid_read(int32_t cpu)
{
    const char *forced = text_from_environment("PERF_CPUID", NULL);
    if (forced)
        return xstrdup(forced);
    char *midr = file_read_text("%s/devices/system/cpu/cpu%d/regs/identification/midr_el1",
                                sysfs_root(), cpu);
    return midr ? midr : ask_processor();
}

bool cpuid_is_arm64(const char *cpuid)
{
    return strncasecmp(cpuid, "0x", 2) == 0;
}

/* An id covers its own version of a core and the later ones. */
static bool midr_matches(const char *id, const char *cpuid)
{
    uint64_t wanted = 0, actual = 0;
    return number_parse_u64(id, 0, &wanted) && number_parse_u64(cpuid, 0, &actual) &&
           (wanted & ~MIDR_VERSION_BITS) == (actual & ~MIDR_VERSION_BITS) && actual >= wanted;
}

bool regex_covers(const char *regex, const char *text)
{
    regex_t compiled;
    regmatch_t match;
    if (regcomp(&compiled, regex, REG_EXTENDED) != 0)
        return false;
    const bool covers =
        regexec(&compiled, text, 1, &match, 0) == 0 && match.rm_so == 0 && !text[match.rm_eo];
    regfree(&compiled);
    return covers;
}

static size_t count_dashes(const char *text)
{
    size_t dashes = 0;
    for (; *text; text++)
        dashes += *text == '-';
    return dashes;
}

bool cpuid_matches(const char *id, const char *cpuid)
{
    if (cpuid_is_arm64(cpuid))
        return midr_matches(id, cpuid);
    const bool drops_stepping =
        count_dashes(id) != DASHES_WITH_STEPPING && count_dashes(cpuid) == DASHES_WITH_STEPPING;
    AUTO_FREE char *compared =
        xstrndup(cpuid, drops_stepping ? (size_t)(strrchr(cpuid, '-') - cpuid) : strlen(cpuid));
    return regex_covers(id, compared);
}
