#include "sources/calls/probes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "util/file.h"

#define ATTACH_UPROBE_MULTI 48 /* BPF_TRACE_UPROBE_MULTI, from Linux 6.6 */
#define PROBE_RETURNS 1        /* BPF_F_UPROBE_MULTI_RETURN */
#define KERNEL_ENOTSUPP 524
#define PROGRAM "count_hit"

/* The part of union bpf_attr that older headers lack. */
struct uprobe_link_request {
    uint32_t program_fd, target_fd, attach_type, flags;
    uint64_t path, offsets, reference_offsets, cookies;
    uint32_t count, probe_flags, pid, unused;
};

void probes_prepare(struct loader *loader)
{
    loader->api.bpf_program__set_expected_attach_type(loader_program(loader, PROGRAM),
                                                      (enum bpf_attach_type)ATTACH_UPROBE_MULTI);
}

/* The link needs CAP_BPF and CAP_PERFMON. The uprobe PMU, for older kernels, may need root.
 * Returns an errno. */
static int attach(struct probe *probe, struct loader *loader, const struct bpf_program *program,
                  const char *path)
{
    const bool returns = probe->cookie.role == PROBE_AFTER_RETURN;
    const struct uprobe_link_request request = {
        .program_fd = (uint32_t)loader->api.bpf_program__fd(program),
        .attach_type = ATTACH_UPROBE_MULTI,
        .path = (uintptr_t)path,
        .offsets = (uintptr_t)&probe->offset,
        .reference_offsets = (uintptr_t)&probe->semaphore,
        .cookies = (uintptr_t)&probe->cookie,
        .count = 1,
        .probe_flags = returns ? PROBE_RETURNS : 0,
    };
    probe->link_fd = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
    if (probe->link_fd >= 0 || errno != EINVAL)
        return probe->link_fd < 0 ? errno : 0;
    const struct bpf_uprobe_opts options = {.sz = sizeof(options),
                                            .ref_ctr_offset = probe->semaphore,
                                            .bpf_cookie = probe->cookie.word,
                                            .retprobe = returns};
    struct bpf_link *link =
        loader->api.bpf_program__attach_uprobe_opts(program, -1, path, probe->offset, &options);
    if (!link)
        return errno;
    *VEC_PUSH(&loader->links) = link;
    return 0;
}

static bool has_probe(const probe_list *probes, const struct probe *wanted)
{
    VEC_EACH (probe, probes)
        if (probe->device == wanted->device && probe->inode == wanted->inode &&
            probe->offset == wanted->offset && probe->cookie.word == wanted->cookie.word)
            return true;
    return false;
}

static int explain_refusal(const char *path, uint64_t offset, int code, struct error *err)
{
    if (!file_exists("/sys/bus/event_source/devices/uprobe"))
        return error_set(err, ENOTSUP, "the kernel has no uprobes (CONFIG_UPROBE_EVENTS)");
    if (code == KERNEL_ENOTSUPP || code == EOPNOTSUPP || code == ENOEXEC || code == EINVAL)
        return error_set(err, ENOTSUP, "the kernel cannot probe the instruction at %s+%#" PRIx64,
                         path, offset);
    error_format(err, code, true, "cannot set a uprobe at %s+%#" PRIx64, path, offset);
    if (code == EACCES || code == EPERM)
        return error_hint(err, "before Linux 6.6 that takes root");
    return error_result(err);
}

int probes_add(probe_list *probes, struct loader *loader, const char *path, struct probe probe,
               struct error *err)
{
    struct stat file;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) < 0)
        return error_system(err, errno, "cannot read %s", path);
    probe.device = file.st_dev;
    probe.inode = file.st_ino;
    probe.link_fd = -1;
    if (has_probe(probes, &probe))
        return 0;
    /* The kernel looks at the instruction only where the file is mapped. One that it could not
     * probe would otherwise count 0 without a word. */
    void *mapping = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    const int code = attach(&probe, loader, loader_program(loader, PROGRAM), path);
    if (mapping != MAP_FAILED)
        munmap(mapping, (size_t)file.st_size);
    if (code)
        return explain_refusal(path, probe.offset, code, err);
    *VEC_PUSH(probes) = probe;
    return 0;
}

void probes_free(probe_list *probes)
{
    VEC_EACH (probe, probes)
        close_fd(&probe->link_fd);
    VEC_FREE(probes);
}
