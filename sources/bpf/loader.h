/* loader.h - put an embedded BPF object into the kernel, through libbpf, loaded on first use.
 *
 *     loader_open  (loader_set_* | loader_leave_out)*  loader_load  loader_attach  loader_close
 *
 * All that it makes is held by descriptors, so nothing outlives cstat, however that ends.
 * Naming a map or program that the object lacks is a bug, and aborts. */
#pragma once

#include "sources/bpf/libbpf.h"
#include "util/buffer.h"
#include "util/library.h"

#define LIBBPF_FUNCTIONS(EACH)                                                                     \
    EACH(libbpf_set_print)                                                                         \
    EACH(libbpf_num_possible_cpus)                                                                 \
    EACH(bpf_object__open_mem)                                                                     \
    EACH(bpf_object__load)                                                                         \
    EACH(bpf_object__close)                                                                        \
    EACH(bpf_object__find_map_by_name)                                                             \
    EACH(bpf_object__find_program_by_name)                                                         \
    EACH(bpf_object__next_program)                                                                 \
    EACH(bpf_program__set_autoload)                                                                \
    EACH(bpf_program__autoload)                                                                    \
    EACH(bpf_program__section_name)                                                                \
    EACH(bpf_program__set_expected_attach_type)                                                    \
    EACH(bpf_program__attach)                                                                      \
    EACH(bpf_program__attach_uprobe_opts)                                                          \
    EACH(bpf_program__fd)                                                                          \
    EACH(bpf_link__fd)                                                                             \
    EACH(bpf_link__destroy)                                                                        \
    EACH(ring_buffer__new)                                                                         \
    EACH(ring_buffer__consume)                                                                     \
    EACH(ring_buffer__free)                                                                        \
    EACH(bpf_prog_test_run_opts)                                                                   \
    EACH(bpf_iter_create)                                                                          \
    EACH(bpf_obj_get_info_by_fd)                                                                   \
    EACH(bpf_map__fd)                                                                              \
    EACH(bpf_map__value_size)                                                                      \
    EACH(bpf_map__max_entries)                                                                     \
    EACH(bpf_map__set_max_entries)                                                                 \
    EACH(bpf_map__set_initial_value)                                                               \
    EACH(bpf_map_update_elem)                                                                      \
    EACH(bpf_map_delete_elem)

struct libbpf {
#define LIBBPF_MEMBER(function) LIBRARY_FUNCTION(function);
    LIBBPF_FUNCTIONS(LIBBPF_MEMBER)
#undef LIBBPF_MEMBER
};

struct loader_mapping {
    void *address;
    size_t size;
};

/* All zeros is a closed one. */
struct loader {
    struct libbpf api;
    struct bpf_object *object;
    const char *purpose; /* "counting syscalls" */
    VEC(struct bpf_link *) links;
    VEC(struct loader_mapping) mappings;
};

/* `image` must outlive the loader. With `verbose`, libbpf tells stderr what goes wrong. */
int loader_open(struct loader *loader, const void *image, size_t size, const char *purpose,
                bool verbose, struct error *err);
void loader_close(struct loader *loader);

/* Fill a section such as ".rodata.follow". The verifier drops the code that it rules out. */
void loader_set_constants(struct loader *loader, const char *section, const void *value,
                          size_t size);
void loader_set_entries(struct loader *loader, const char *map, uint32_t entries);
void loader_leave_out(struct loader *loader, const char *program);

/* Fails with EPERM and a remedy without the privilege. */
int loader_load(struct loader *loader, struct error *err);
/* Attach the loaded programs whose sections name a tracepoint ("tp_btf/..."), in their order in
 * the object. */
int loader_attach(struct loader *loader, struct error *err);
/* Run a task iterator ("iter/task") over all tasks, for its effects. */
int loader_iterate(struct loader *loader, const char *program, struct error *err);
/* The same, for what it writes. */
int loader_iterate_into(struct loader *loader, const char *program, struct buffer *written,
                        struct error *err);

struct bpf_program *loader_program(const struct loader *loader, const char *name);
struct bpf_map *loader_map(const struct loader *loader, const char *name);
int loader_map_fd(const struct loader *loader, const char *name);
/* The memory of a BPF_F_MMAPABLE array or a ".data.NAME" section, until the close. */
int loader_share(struct loader *loader, const char *name, void **address, struct error *err);

/* How often the kernel did not run a program because it was already running on that CPU. */
uint64_t loader_skipped_runs(const struct loader *loader);
