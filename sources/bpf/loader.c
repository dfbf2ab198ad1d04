#include "sources/bpf/loader.h"

#include <malloc.h>
#include <sys/mman.h>

#include "util/file.h"
#include "util/text.h"

#define KERNEL_TYPES "/sys/kernel/btf/vmlinux"

#define EACH_PROGRAM(program, loader)                                                              \
    for (struct bpf_program * (program) = NULL;                                                    \
         ((program) = (loader)->api.bpf_object__next_program((loader)->object, program));)

static int load_libbpf(struct loader *loader, struct error *err)
{
#define LIBBPF_SYMBOL(function) LIBRARY_SYMBOL(struct libbpf, function),
    const struct library_symbol symbols[] = {LIBBPF_FUNCTIONS(LIBBPF_SYMBOL)};
    const struct library library = {LIBRARY_BPF, loader->purpose, symbols, ARRAY_SIZE(symbols)};
    return library_load(&library, &loader->api, err);
}

int loader_open(struct loader *loader, const void *image, size_t size, const char *purpose,
                bool verbose, struct error *err)
{
    *loader = (struct loader){.purpose = purpose};
    if (!HAS_BPF) {
        error_format(err, ENOTSUP, false, "%s needs BPF, and this cstat was built without it",
                     purpose);
        return error_hint(err, "the usual build, which is linked dynamically, has it");
    }
    TRY(load_libbpf(loader, err));
    if (!verbose)
        loader->api.libbpf_set_print(NULL);
    const struct bpf_object_open_opts options = {.sz = sizeof(options), .object_name = "cstat"};
    loader->object = loader->api.bpf_object__open_mem(image, size, &options);
    return loader->object ? 0 : error_system(err, errno, "libbpf cannot read cstat's programs");
}

void loader_close(struct loader *loader)
{
    VEC_EACH (link, &loader->links)
        loader->api.bpf_link__destroy(*link);
    VEC_EACH (mapping, &loader->mappings)
        munmap(mapping->address, mapping->size);
    if (loader->object)
        loader->api.bpf_object__close(loader->object);
    VEC_FREE(&loader->links);
    VEC_FREE(&loader->mappings);
    loader->object = NULL;
}

struct bpf_program *loader_program(const struct loader *loader, const char *name)
{
    struct bpf_program *program =
        loader->api.bpf_object__find_program_by_name(loader->object, name);
    if (!program)
        abort();
    return program;
}

struct bpf_map *loader_map(const struct loader *loader, const char *name)
{
    struct bpf_map *map = loader->api.bpf_object__find_map_by_name(loader->object, name);
    if (!map)
        abort();
    return map;
}

int loader_map_fd(const struct loader *loader, const char *name)
{
    return loader->api.bpf_map__fd(loader_map(loader, name));
}

void loader_set_constants(struct loader *loader, const char *section, const void *value,
                          size_t size)
{
    if (loader->api.bpf_map__set_initial_value(loader_map(loader, section), value, size) < 0)
        abort();
}

void loader_set_entries(struct loader *loader, const char *map, uint32_t entries)
{
    loader->api.bpf_map__set_max_entries(loader_map(loader, map), entries ? entries : 1);
}

void loader_leave_out(struct loader *loader, const char *program)
{
    loader->api.bpf_program__set_autoload(loader_program(loader, program), false);
}

static int explain_refusal(const struct loader *loader, int code, struct error *err)
{
    error_format(err, code, true, "%s needs BPF, which the kernel refused", loader->purpose);
    if (code == EPERM)
        return error_hint(err, "run as root, or with both CAP_BPF and CAP_PERFMON");
    if (!file_exists(KERNEL_TYPES))
        return error_hint(err, "the kernel has no " KERNEL_TYPES " (CONFIG_DEBUG_INFO_BTF)");
    return error_hint(err, "-vv shows what libbpf and the verifier said");
}

/* libbpf makes two copies of the kernel's types, of some 6 MB each. In small pages, faulting them
 * in would take a quarter of the load, so give malloc a stretch of heap that gets huge ones. */
static void prepare_heap(void)
{
    enum { STRETCH = 24 << 20 };
    const uintptr_t page = (uintptr_t)getpagesize();
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, STRETCH + (1 << 20));
    mallopt(M_TRIM_THRESHOLD, 2 * STRETCH);
#endif
    AUTO_FREE char *stretch = xreallocarray(NULL, STRETCH, 1);
    madvise(stretch + (page - (uintptr_t)stretch % page), STRETCH - page, MADV_HUGEPAGE);
}

int loader_load(struct loader *loader, struct error *err)
{
    prepare_heap();
    const int result = loader->api.bpf_object__load(loader->object);
    return result < 0 ? explain_refusal(loader, -result, err) : 0;
}

int loader_attach(struct loader *loader, struct error *err)
{
    const struct libbpf *api = &loader->api;
    EACH_PROGRAM(program, loader)
    {
        if (!api->bpf_program__autoload(program) ||
            !text_starts_with(api->bpf_program__section_name(program), "tp_btf/"))
            continue;
        struct bpf_link *link = api->bpf_program__attach(program);
        if (!link)
            return explain_refusal(loader, errno, err);
        *VEC_PUSH(&loader->links) = link;
    }
    return 0;
}

int loader_iterate(struct loader *loader, const char *program, struct error *err)
{
    AUTO_BUFFER struct buffer unused = {0};
    return loader_iterate_into(loader, program, &unused, err);
}

int loader_iterate_into(struct loader *loader, const char *program, struct buffer *written,
                        struct error *err)
{
    const struct libbpf *api = &loader->api;
    struct bpf_link *link = api->bpf_program__attach(loader_program(loader, program));
    if (!link)
        return explain_refusal(loader, errno, err);
    AUTO_CLOSE int fd = api->bpf_iter_create(api->bpf_link__fd(link));
    api->bpf_link__destroy(link);
    if (fd < 0)
        return explain_refusal(loader, -fd, err);
    char chunk[16384];
    written->length = 0;
    for (ssize_t size; (size = read(fd, chunk, sizeof(chunk))) != 0;) {
        if (size > 0)
            buffer_append(written, chunk, (size_t)size);
        else if (errno != EAGAIN && errno != EINTR)
            return explain_refusal(loader, errno, err);
    }
    return 0;
}

int loader_share(struct loader *loader, const char *name, void **address, struct error *err)
{
    const struct libbpf *api = &loader->api;
    const struct bpf_map *map = loader_map(loader, name);
    const size_t size = (size_t)api->bpf_map__value_size(map) * api->bpf_map__max_entries(map);
    void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, api->bpf_map__fd(map), 0);
    if (mapped == MAP_FAILED)
        return error_system(err, errno, "cannot map the BPF map %s", name);
    *VEC_PUSH(&loader->mappings) = (struct loader_mapping){.address = mapped, .size = size};
    *address = mapped;
    return 0;
}

uint64_t loader_skipped_runs(const struct loader *loader)
{
    uint64_t skipped = 0;
    EACH_PROGRAM(program, loader)
    {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof(info);
        const int fd = loader->api.bpf_program__fd(program);
        if (fd >= 0 && loader->api.bpf_obj_get_info_by_fd(fd, &info, &size) == 0)
            skipped += info.recursion_misses;
    }
    return skipped;
}
