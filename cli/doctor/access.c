/* access.c - what can be counted on this machine, found out by trying. */
#include <linux/bpf.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "cli/doctor/findings.h"
#include "pmu-events/tables.h"
#include "pmu-events/tracefs.h"
#include "pmu-events/vendor.h"
#include "sources/bpf/libbpf.h"
#include "sources/ptrace/tracer.h"
#include "stat/perf/access.h"
#include "util/file.h"
#include "util/library.h"
#include "util/proc.h"
#include "util/text.h"

#define GRANT_BPF "setcap cap_perfmon,cap_bpf=ep on cstat, or run it as root"

#define NEWER_KERNEL "use Linux 5.15 or later"

static struct finding from_error(enum finding_state state, const struct error *err)
{
    return finding_new(state, *err->hint ? err->hint : NULL, "%s", err->what);
}

static bool is_virtual(void)
{
    AUTO_FREE char *cpus = file_read_text("/proc/cpuinfo");
    AUTO_FREE char *flags = file_find_field(cpus, "flags");
    AUTO_FREE char *vendor = file_read_text("%s/class/dmi/id/sys_vendor", sysfs_root());
    return (flags && strstr(flags, " hypervisor")) || text_equal(vendor, "QEMU") ||
           file_exists("%s/hypervisor/type", sysfs_root()) ||
           file_exists("%s/firmware/qemu_fw_cfg", sysfs_root());
}

static struct finding look_at_machine(struct perf_stat_config *config)
{
    return finding_new(FINDING_OK, NULL, "%s",
                       is_virtual() ? "yes, so times include what the host takes away"
                                    : "no sign of a hypervisor");
}

static struct finding look_at_pmu(struct perf_stat_config *config)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    AUTO_BUFFER struct buffer names = {0};
    if (!config->machine.online.length)
        return finding_new(FINDING_UNKNOWN, "mount -t sysfs sysfs /sys",
                           "sysfs is missing, so no -a, topology or events by a PMU's name");
    pmu_find_cores(&config->catalog.pmus, &cores);
    VEC_EACH (pmu, &cores)
        buffer_printf(&names, "%s%s", names.length ? ", " : "", (*pmu)->name);
    if (!cores.length)
        return finding_new(FINDING_MISSING,
                           is_virtual() ? "pass the PMU through (KVM: -cpu host), or use an "
                                          "instance type that has one"
                                        : "use a kernel that has a driver for this CPU's PMU",
                           "none, so no cycles, instructions, cache events or topdown");
    const int code = perf_try_access(ACCESS_HARDWARE);
    return code ? finding_new(FINDING_LIMITED, NULL, "%s, but cycles is refused: %s",
                              buffer_text(&names), strerror(code))
                : finding_new(FINDING_OK, NULL, "%s", buffer_text(&names));
}

/* The first of these that is refused is the next thing to get. */
static struct finding look_at_perf_events(struct perf_stat_config *config)
{
    static const struct {
        enum perf_access access;
        int paranoid_needed;
        const char *without;
    } steps[] = {
        {ACCESS_USER_SPACE, PARANOID_FOR_OWN_TASKS,
         "refused, so a command gets resource accounting only"},
        {ACCESS_KERNEL, PARANOID_FOR_KERNEL,
         "your own tasks in user space, but not the kernel or whole CPUs"},
        {ACCESS_CPUS, PARANOID_FOR_CPUS, "your own tasks, but not whole CPUs (-a)"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
        const int code = perf_try_access(steps[i].access);
        AUTO_FREE char *fix = code ? perf_explain_denial(code, steps[i].paranoid_needed) : NULL;
        if (code)
            return finding_new(i ? FINDING_LIMITED : FINDING_MISSING, fix, "%s", steps[i].without);
    }
    return finding_new(FINDING_OK, NULL, "tasks, the kernel and whole CPUs");
}

static struct finding look_at_paranoid(struct perf_stat_config *config)
{
    AUTO_FREE char *level = file_read_text("/proc/sys/kernel/perf_event_paranoid");
    if (!level)
        return finding_new(FINDING_UNKNOWN, NULL, "the kernel has no such setting");
    const bool is_free = !perf_try_access(ACCESS_CPUS) || strtol(level, NULL, 10) <= 0;
    return finding_new(is_free ? FINDING_OK : FINDING_LIMITED,
                       is_free ? NULL : "sysctl kernel.perf_event_paranoid=0 allows all counting",
                       "level %s%s", level, is_free ? ", which does not hold you back" : "");
}

static bool has_capability(int capability)
{
    AUTO_FREE char *field = proc_status_field(PROC_SELF, "CapEff:");
    const uint64_t held = field ? strtoull(field, NULL, 16) : 0;
    return (held >> CAP_SYS_ADMIN | held >> capability) & 1;
}

static struct finding look_at_capabilities(struct perf_stat_config *config)
{
    AUTO_FREE char *users = file_read_text("/proc/self/uid_map");
    const bool may_count = has_capability(CAP_PERFMON), may_load = has_capability(CAP_BPF);
    if (users && !strstr(users, "4294967295"))
        return finding_new(FINDING_LIMITED, "run cstat outside the user namespace",
                           "those of a user namespace do not open the counters");
    if (may_count && may_load)
        return finding_new(FINDING_OK, NULL, "CAP_PERFMON and CAP_BPF, or more");
    return finding_new(FINDING_LIMITED, GRANT_BPF, "%s CAP_PERFMON, %s CAP_BPF",
                       may_count ? "has" : "no", may_load ? "has" : "no");
}

static struct finding look_at_seccomp(struct perf_stat_config *config)
{
    AUTO_FREE char *mode = proc_status_field(PROC_SELF, "Seccomp:");
    if (!text_equal(mode, "2"))
        return finding_new(FINDING_OK, NULL, "no filter");
    if (!perf_is_filtered(perf_try_access(ACCESS_USER_SPACE)))
        return finding_new(FINDING_OK, NULL, "a filter, which lets perf_event_open through");
    return finding_new(FINDING_MISSING, "docker run --cap-add PERFMON --cap-add BPF",
                       "a filter blocks perf_event_open");
}

static struct finding look_at_tracefs(struct perf_stat_config *config)
{
    AUTO_FREE char *directory = NULL;
    struct error err;
    if (tracefs_find(&directory, &err) < 0)
        return from_error(FINDING_MISSING, &err);
    return finding_new(FINDING_OK, NULL, "%s, for tracepoints",
                       text_starts_with(directory, "/proc/self/")
                           ? "not mounted, so cstat uses a private mount"
                           : directory);
}

/* A tracing program that calls a helper, if one is named, with 8 bytes of stack as its arguments.
 * It is never attached, and goes with its descriptor. */
static int try_bpf(enum bpf_func_id helper)
{
    const struct bpf_insn clear_result = {.code = BPF_ALU64 | BPF_MOV | BPF_K};
    const struct bpf_insn program[] = {
        {BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10},
        {BPF_ALU64 | BPF_ADD, BPF_REG_1, .imm = -8},
        {BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = 8},
        {BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3},
        helper ? (struct bpf_insn){BPF_JMP | BPF_CALL, .imm = (int32_t)helper} : clear_result,
        clear_result,
        {.code = BPF_JMP | BPF_EXIT},
    };
    union bpf_attr attr;
    memset(&attr, 0, sizeof(attr));
    attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
    attr.insns = (uintptr_t)program;
    attr.insn_cnt = ARRAY_SIZE(program);
    attr.license = (uintptr_t) "Dual MIT/GPL";
    AUTO_CLOSE int fd = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
    return fd < 0 ? errno : 0;
}

static struct finding look_at_bpf(struct perf_stat_config *config)
{
    const char *const loss = "so syscalls go through the slower ptrace, and call: is refused";
    if (!HAS_BPF)
        return finding_new(FINDING_MISSING, "use the usual build of cstat",
                           "this cstat was built without it, %s", loss);
    const int code = try_bpf(BPF_FUNC_unspec);
    const char *remedy = has_capability(CAP_BPF) && has_capability(CAP_PERFMON) ? NEWER_KERNEL
                             ", outside any user namespace or seccomp filter"
                                                                                : GRANT_BPF;
    if (code)
        return finding_new(FINDING_MISSING,
                           perf_is_denial(code) ? remedy : "use a kernel with CONFIG_BPF_EVENTS",
                           "%s, %s", strerror(code), loss);
    if (try_bpf(BPF_FUNC_probe_read_kernel))
        return finding_new(FINDING_MISSING, "boot with lockdown=integrity, or without lockdown",
                           "programs may not read the kernel's memory, as under lockdown, %s",
                           loss);
    if (!file_exists("/sys/kernel/btf/vmlinux"))
        return finding_new(FINDING_MISSING, "use a kernel with CONFIG_DEBUG_INFO_BTF",
                           "the kernel has no BTF, %s", loss);
    if (try_bpf(BPF_FUNC_get_current_task_btf))
        return finding_new(FINDING_MISSING, NEWER_KERNEL,
                           "the kernel is too old to follow tasks, %s", loss);
    return finding_new(FINDING_OK, NULL, "for syscalls and function calls");
}

static struct finding look_at_ptrace(struct perf_stat_config *config)
{
    const int code = tracer_probe();
    const int scope = (int)file_read_number(0, "/proc/sys/kernel/yama/ptrace_scope");
    if (code)
        return finding_new(FINDING_MISSING,
                           scope > 1
                               ? "sysctl kernel.yama.ptrace_scope=1"
                               : "allow ptrace in the seccomp profile, and run cstat untraced",
                           "%s, so syscalls need BPF", strerror(code));
    if (scope && geteuid() != 0)
        return finding_new(FINDING_LIMITED, "sysctl kernel.yama.ptrace_scope=0",
                           "for the syscalls of commands, but not of -p");
    return finding_new(FINDING_OK, NULL, "for syscalls without privilege");
}

static struct finding look_at_libraries(struct perf_stat_config *config)
{
    AUTO_BUFFER struct buffer lacking = {0};
    AUTO_BUFFER struct buffer fix = {0};
    struct error err;
    for (enum library_id id = 0; id < LIBRARIES; id++) {
        const struct library_file *file = &library_files[id];
        if (library_load(&(struct library){id, file->use}, NULL, &err) == 0)
            continue;
        buffer_printf(&lacking, "%sno %s for %s", lacking.length ? "; " : "", file->soname,
                      file->use);
        buffer_printf(&fix, "%s %s", fix.length ? "" : "apt install", file->package);
    }
    if (lacking.length)
        return finding_new(FINDING_MISSING,
                           IS_STATIC ? "use a cstat that is linked dynamically" : buffer_text(&fix),
                           "%s", buffer_text(&lacking));
    return finding_new(FINDING_OK, NULL, "libbpf, libelf, libtraceevent and libpfm4");
}

static struct finding look_at_tables(struct perf_stat_config *config)
{
    struct error err;
    const int found = tables_have_vendor(&config->catalog, &err);
    if (found < 0)
        return from_error(FINDING_MISSING, &err);
    if (found)
        return finding_new(FINDING_OK, NULL, "found for this CPU");
    return finding_new(FINDING_LIMITED, vendor_remedy(&config->catalog),
                       "none for this CPU, so only the built-in events and metrics");
}

const struct check access_checks[] = {
    {"pmu", look_at_pmu},
    {"virtual-machine", look_at_machine},
    {"perf-events", look_at_perf_events},
    {"paranoid", look_at_paranoid},
    {"capabilities", look_at_capabilities},
    {"seccomp", look_at_seccomp},
    {"tracefs", look_at_tracefs},
    {"bpf", look_at_bpf},
    {"ptrace", look_at_ptrace},
    {"libraries", look_at_libraries},
    {"vendor-tables", look_at_tables},
    {0},
};
