
#include <ctype.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "pmu-events/forms.h"
#include "util/number.h"
#include "util/text.h"

#define DEFAULT_LENGTH HW_BREAKPOINT_LEN_4
#ifdef __aarch64__
#define INSTRUCTION_LENGTH HW_BREAKPOINT_LEN_4
#else
#define INSTRUCTION_LENGTH sizeof(long) /* what x86 asks for, whatever the instruction's is */
#endif

struct parts {
    const char *where, *length, *access, *end; /* each from its separator on, and maybe empty */
};

static struct parts split(const char *event)
{
    struct parts parts = {.where = event + strlen(BREAKPOINT_PREFIX)};
    parts.access = parts.length = parts.where + strcspn(parts.where, "/:,{}");
    if (*parts.length == '/' && isdigit((unsigned char)parts.length[1]))
        parts.access += 1 + strcspn(parts.length + 1, "/:,{}");
    const size_t letters = *parts.access == ':' ? strspn(parts.access + 1, "rwx") : 0;
    parts.end = parts.access + (letters ? letters + 1 : 0);
    return parts;
}

size_t breakpoint_text_length(const char *event)
{
    return (size_t)(split(event).end - event);
}

/* A plain address, or one inside a symbol, is data of an unknown size. */
static int locate(const struct event_catalog *catalog, char *where, struct symbol *symbol,
                  struct error *err)
{
    uint64_t offset = 0;
    char *plus = strchr(where, '+');
    if (!*where || where == plus)
        return error_set(err, EINVAL, "an address or a symbol must follow 'mem:'");
    if (isdigit((unsigned char)*where))
        return number_parse_u64(where, 0, &symbol->address)
                   ? 0
                   : error_set(err, EINVAL, "'%s' is no address; write hex with 0x", where);
    if (plus && !number_parse_u64(plus + 1, 0, &offset))
        return error_set(err, EINVAL, "'%s' is no offset", plus + 1);
    if (plus)
        *plus = '\0';
    TRY(address_of_symbol(catalog, where, symbol, err));
    symbol->address += offset;
    if (plus)
        symbol->size = 0;
    return 0;
}

static int choose_access(struct parts parts, const struct symbol *symbol, uint32_t *access,
                         struct error *err)
{
    *access = 0;
    for (const char *letter = parts.access + 1; letter < parts.end; letter++)
        *access |= *letter == 'r'   ? HW_BREAKPOINT_R
                   : *letter == 'w' ? HW_BREAKPOINT_W
                                    : HW_BREAKPOINT_X;
    if (!*access)
        *access = symbol->kind == SYMBOL_FUNCTION ? HW_BREAKPOINT_X : HW_BREAKPOINT_RW;
    if (*access & HW_BREAKPOINT_X && *access != HW_BREAKPOINT_X)
        return error_set(err, EINVAL, "a breakpoint takes x, or r and w, but not both kinds");
#ifdef __x86_64__
    if (*access == HW_BREAKPOINT_R)
        return error_set(err, EINVAL, "x86 cannot watch reads alone: use rw, less a count of w");
#endif
    return 0;
}

static bool is_watchable(uint64_t length)
{
    return length == 1 || length == 2 || length == 4 || length == 8;
}

static int choose_length(struct parts parts, const struct symbol *symbol, uint32_t access,
                         uint64_t *length, struct error *err)
{
    if (parts.length < parts.access) {
        AUTO_FREE char *text =
            xstrndup(parts.length + 1, (size_t)(parts.access - parts.length - 1));
        return number_parse_u64(text, 0, length) && *length
                   ? 0
                   : error_set(err, EINVAL, "'%s' is no length for a breakpoint", text);
    }
    *length = symbol->size ? symbol->size : DEFAULT_LENGTH;
    if (access == HW_BREAKPOINT_X)
        *length = INSTRUCTION_LENGTH;
    if (is_watchable(*length))
        return 0;
    error_format(err, EINVAL, false,
                 "the symbol has %" PRIu64 " bytes, and a breakpoint watches 1, 2, 4 or 8",
                 *length);
    return error_hint(err, "choose a part of it: mem:SYMBOL+OFFSET/LENGTH");
}

int breakpoint_encode(const struct event_catalog *catalog, const char *text,
                      encoding_list *encodings, struct error *err)
{
    const struct parts parts = split(text);
    AUTO_FREE char *where = xstrndup(parts.where, (size_t)(parts.length - parts.where));
    struct symbol symbol = {0};
    uint32_t access = 0;
    uint64_t length = 0;
    TRY(locate(catalog, where, &symbol, err));
    TRY(choose_access(parts, &symbol, &access, err));
    TRY(choose_length(parts, &symbol, access, &length, err));
#ifdef __x86_64__
    if (access != HW_BREAKPOINT_X && symbol.address % length)
        return error_set(err, EINVAL,
                         "the address %#" PRIx64 " is no multiple of the length, %" PRIu64,
                         symbol.address, length);
#endif
    struct event_encoding *encoding = encoding_list_add(encodings, NULL, PERF_TYPE_BREAKPOINT);
    encoding->breakpoint_type = access;
    encoding->config[1] = symbol.address;
    encoding->config[2] = length;
    return 0;
}
