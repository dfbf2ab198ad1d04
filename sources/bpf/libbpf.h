/* libbpf.h - libbpf's declarations. A build without BPF needs no libbpf, so there the same are
 * made here. None of them is then called, as loader_open() fails first. */
#pragma once

#ifndef CSTAT_NO_BPF
#define HAS_BPF true
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#else
#define HAS_BPF false
#include <linux/bpf.h>

#include "util/base.h"

struct bpf_link;
struct bpf_map;
struct bpf_object;
struct bpf_program;
struct ring_buffer;
struct bpf_object_open_opts {
    size_t sz;
    const char *object_name;
};
struct bpf_uprobe_opts {
    size_t sz, ref_ctr_offset;
    uint64_t bpf_cookie;
    bool retprobe;
};
struct bpf_test_run_opts {
    size_t sz;
    uint32_t flags, cpu;
};

int bpf_prog_test_run_opts(int, struct bpf_test_run_opts *);
void *libbpf_set_print(void *);
int libbpf_num_possible_cpus(void);
struct bpf_object *bpf_object__open_mem(const void *, size_t, const void *);
int bpf_object__load(struct bpf_object *);
void bpf_object__close(struct bpf_object *);
struct bpf_map *bpf_object__find_map_by_name(const struct bpf_object *, const char *);
struct bpf_program *bpf_object__find_program_by_name(const struct bpf_object *, const char *);
struct bpf_program *bpf_object__next_program(const struct bpf_object *, struct bpf_program *);
int bpf_program__set_autoload(struct bpf_program *, bool);
bool bpf_program__autoload(const struct bpf_program *);
const char *bpf_program__section_name(const struct bpf_program *);
int bpf_program__set_expected_attach_type(struct bpf_program *, enum bpf_attach_type);
struct bpf_link *bpf_program__attach(const struct bpf_program *);
struct bpf_link *bpf_program__attach_uprobe_opts(const struct bpf_program *, pid_t, const char *,
                                                 size_t, const void *);
int bpf_program__fd(const struct bpf_program *);
int bpf_link__fd(const struct bpf_link *);
int bpf_link__destroy(struct bpf_link *);
int bpf_iter_create(int);
int bpf_obj_get_info_by_fd(int, void *, uint32_t *);
int bpf_map__fd(const struct bpf_map *);
uint32_t bpf_map__value_size(const struct bpf_map *);
uint32_t bpf_map__max_entries(const struct bpf_map *);
int bpf_map__set_max_entries(struct bpf_map *, uint32_t);
int bpf_map__set_initial_value(struct bpf_map *, const void *, size_t);
int bpf_map_update_elem(int, const void *, const void *, uint64_t);
int bpf_map_delete_elem(int, const void *);
struct ring_buffer *ring_buffer__new(int, int (*)(void *, void *, size_t), void *, const void *);
int ring_buffer__consume(struct ring_buffer *);
void ring_buffer__free(struct ring_buffer *);
#endif
