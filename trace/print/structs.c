#include "trace/print/structs.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <linux/netlink.h>
#include <linux/openat2.h>
#include <linux/sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/un.h>

#include "trace/print/symbols.h"

union address {
    sa_family_t family;
    struct sockaddr_in inet;
    struct sockaddr_in6 inet6;
    struct sockaddr_un local;
    struct sockaddr_nl netlink;
};

static void append_inet(struct buffer *out, int family, in_port_t port, const void *address)
{
    char text[INET6_ADDRSTRLEN];
    buffer_printf(out, ", port: %u, addr: %s", ntohs(port),
                  inet_ntop(family, address, text, sizeof(text)));
}

static void append_inet6(struct buffer *out, const struct sockaddr_in6 *address)
{
    append_inet(out, AF_INET6, address->sin6_port, &address->sin6_addr);
    if (address->sin6_flowinfo)
        buffer_printf(out, ", flowinfo: %u", ntohl(address->sin6_flowinfo));
    if (address->sin6_scope_id)
        buffer_printf(out, ", scope_id: %u", address->sin6_scope_id);
}

/* An abstract name starts with a NUL and may hold more. They are shown as @, as ss does. */
static void append_local(struct buffer *out, const char *path, size_t length)
{
    if (!length)
        return;
    if (path[0])
        length = strnlen(path, length);
    buffer_append_text(out, ", path: ");
    for (size_t i = 0; i < length; i++)
        buffer_append(out, path[i] ? &path[i] : "@", 1);
}

void struct_append_address(struct buffer *out, const char *bytes, size_t length)
{
    union address address;
    memset(&address, 0, sizeof(address));
    length = MIN(length, sizeof(address.local));
    memcpy(&address, bytes, length);
    buffer_append_text(out, "{ .family: ");
    symbols_append(out, symbols_find("family"), address.family);
    if (address.family == AF_INET && length >= offsetof(struct sockaddr_in, sin_zero))
        append_inet(out, AF_INET, address.inet.sin_port, &address.inet.sin_addr);
    if (address.family == AF_INET6 && length >= offsetof(struct sockaddr_in6, sin6_scope_id))
        append_inet6(out, &address.inet6);
    if (address.family == AF_LOCAL)
        append_local(out, address.local.sun_path, length - sizeof(address.family));
    if (address.family == AF_NETLINK && length >= sizeof(address.netlink))
        buffer_printf(out, ", pid: %u, groups: %#x", address.netlink.nl_pid,
                      address.netlink.nl_groups);
    buffer_append_text(out, " }");
}

void struct_append_timespec(struct buffer *out, const char *bytes)
{
    int64_t time[2];
    memcpy(time, bytes, TIMESPEC_BYTES);
    buffer_printf(out, "{ .tv_sec: %" PRId64 ", .tv_nsec: %" PRId64 " }", time[0], time[1]);
}

void struct_append_open_how(struct buffer *out, const char *bytes)
{
    struct open_how how;
    memcpy(&how, bytes, OPEN_HOW_BYTES);
    buffer_append_text(out, "{ .flags: ");
    symbols_append(out, symbols_find("open"), how.flags);
    if (how.mode)
        buffer_printf(out, ", mode: %#llo", how.mode);
    if (how.resolve) {
        buffer_append_text(out, ", resolve: ");
        symbols_append(out, symbols_find("resolve"), how.resolve);
    }
    buffer_append_text(out, " }");
}

void struct_append_clone_args(struct buffer *out, const char *bytes)
{
    struct clone_args args;
    memcpy(&args, bytes, CLONE_ARGS_BYTES);
    buffer_append_text(out, "{ .flags: ");
    symbols_append(out, symbols_find("clone"), args.flags);
    if (args.exit_signal) {
        buffer_append_text(out, ", exit_signal: ");
        struct_append_signal(out, (int32_t)args.exit_signal);
    }
    if (args.stack)
        buffer_printf(out, ", stack: %#llx, stack_size: %llu", args.stack, args.stack_size);
    buffer_append_text(out, " }");
}

void struct_append_signal(struct buffer *out, int32_t number)
{
#define SIGNAL(name) [SIG##name] = #name
    static const char names[][7] = {
        SIGNAL(HUP),  SIGNAL(INT),    SIGNAL(QUIT), SIGNAL(ILL),    SIGNAL(TRAP), SIGNAL(ABRT),
        SIGNAL(BUS),  SIGNAL(FPE),    SIGNAL(KILL), SIGNAL(USR1),   SIGNAL(SEGV), SIGNAL(USR2),
        SIGNAL(PIPE), SIGNAL(ALRM),   SIGNAL(TERM), SIGNAL(STKFLT), SIGNAL(CHLD), SIGNAL(CONT),
        SIGNAL(STOP), SIGNAL(TSTP),   SIGNAL(TTIN), SIGNAL(TTOU),   SIGNAL(URG),  SIGNAL(XCPU),
        SIGNAL(XFSZ), SIGNAL(VTALRM), SIGNAL(PROF), SIGNAL(WINCH),  SIGNAL(POLL), SIGNAL(PWR),
        SIGNAL(SYS)};
    if (number > 0 && (size_t)number < ARRAY_SIZE(names))
        buffer_append_text(out, names[number]);
    else
        buffer_printf(out, "%d", number);
}
