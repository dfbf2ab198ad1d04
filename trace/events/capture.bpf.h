/* capture.bpf.h - append what a call's arguments point at to its record. */
#pragma once

#include "sources/bpf/kernel.bpf.h"
#include "trace/events/record.h"

#define LONGEST_NAME 256
#define LARGEST_COPY 1024
/* No call needs more: two descriptors and two paths. */
#define LAST_CAPTURE_OFFSET (4 * CAPTURE_MOST_BYTES)

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct super_block {
    unsigned long s_magic;
};

struct inode {
    unsigned long i_ino;
};

struct qstr {
    const unsigned char *name;
};

struct hlist_bl_node {
    struct hlist_bl_node **pprev;
};

struct dentry {
    struct hlist_bl_node d_hash;
    struct dentry *d_parent;
    struct qstr d_name;
    struct inode *d_inode;
    struct super_block *d_sb;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct file {
    struct path f_path;
};

struct fdtable {
    unsigned int max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

struct fs_struct {
    struct path root;
};

struct linux_binprm {
    const char *filename;
};

struct task_struct___files {
    struct fs_struct *fs;
    struct files_struct *files;
};

#pragma clang attribute pop

/* Where a walk from a file up to the root has got to. It lives in a map, so that the verifier
 * knows nothing of it and sees each step as the same. */
struct walk {
    const void *dentry, *mount, *mount_root, *mount_point, *parent_mount;
    const void *root, *root_mount; /* the task's */
    char copy[LARGEST_COPY];
    uint32_t limit;
    struct file_capture file;
};

/* Likewise for a list of strings. */
struct list {
    uint64_t next; /* the address of a pointer */
    uint32_t limit;
    bool is_whole;
};

/* A record while it is being made. */
struct draft {
    struct walk walk;
    struct list list;
    struct call_plan plan;
    uint32_t length;
    union {
        struct call_record call;
        char bytes[LAST_CAPTURE_OFFSET + CAPTURE_MOST_BYTES + LONGEST_NAME];
    };
};

/* The place for the next bytes. The barriers keep the check before the sum, for the verifier. */
static __always_inline char *draft_at(struct draft *draft, uint64_t offset)
{
    asm volatile("" : "+r"(offset));
    if (offset > LAST_CAPTURE_OFFSET)
        return NULL;
    asm volatile("" : "+r"(offset));
    return draft->bytes + offset;
}

static __always_inline void draft_close_capture(struct draft *draft, uint32_t start,
                                                uint8_t argument, enum capture_kind kind)
{
    struct capture *capture = (struct capture *)draft_at(draft, start);
    if (capture)
        *capture = (struct capture){argument, kind, draft->length - start - sizeof(*capture)};
}

/* A size of 0 reads a string. */
__noinline int capture_memory(struct draft *draft, uint32_t argument, uint64_t address,
                              uint64_t size)
{
    if (!draft || !address || size > CAPTURE_MOST_ADDRESS)
        return 0;
    const uint32_t start = draft->length;
    char *to = draft_at(draft, start + sizeof(struct capture));
    if (!to)
        return 0;
    const long result =
        size ? bpf_probe_read_user(to, size, (const void *)address)
             : bpf_probe_read_user_str(to, CAPTURE_MOST_BYTES, (const void *)address);
    if (result < 0) {
        draft->call.head.flags |= RECORD_INCOMPLETE;
        return 0;
    }
    draft->length += sizeof(struct capture) + size + result;
    draft_close_capture(draft, start, argument, size ? CAPTURE_STRUCT : CAPTURE_STRING);
    return 0;
}

static __always_inline void capture_kernel_string(struct draft *draft, uint8_t argument,
                                                  const char *string)
{
    const uint32_t start = draft->length;
    char *to = draft_at(draft, start + sizeof(struct capture));
    const long length = to ? bpf_probe_read_kernel_str(to, CAPTURE_MOST_BYTES, string) : -1;
    if (length < 0)
        return;
    draft->length += sizeof(struct capture) + length;
    draft_close_capture(draft, start, argument, CAPTURE_STRING);
}

enum { WALK_ON, WALK_DONE };

/* Each read of the kernel's memory is a call, so a struct's start is copied whole, as far as the
 * last of three pointers in it, and these are taken from the copy. */
static __always_inline void copy_start(struct walk *walk, const void *from, uint32_t first,
                                       uint32_t second, uint32_t third)
{
    const uint32_t later = first > second ? first : second;
    bpf_probe_read_kernel(walk->copy, (later > third ? later : third) + sizeof(void *), from);
}

#define OFFSET(type, member) bpf_core_field_offset(((struct type *)NULL)->member)
#define COPIED(walk, type, member) (*(void **)((walk)->copy + OFFSET(type, member)))

static __always_inline void enter_mount(struct walk *walk, const struct mount *mount)
{
    copy_start(walk, mount, OFFSET(mount, mnt_parent), OFFSET(mount, mnt_mountpoint),
               OFFSET(mount, mnt.mnt_root));
    walk->mount = mount;
    walk->parent_mount = COPIED(walk, mount, mnt_parent);
    walk->mount_point = COPIED(walk, mount, mnt_mountpoint);
    walk->mount_root = COPIED(walk, mount, mnt.mnt_root);
}

static __always_inline long leave_mount(struct walk *walk)
{
    if (walk->parent_mount == walk->mount || !walk->parent_mount)
        return WALK_DONE;
    walk->dentry = walk->mount_point;
    enter_mount(walk, walk->parent_mount);
    return WALK_ON;
}

static long walk_step(uint32_t step, struct draft **context)
{
    struct draft *draft = *context;
    struct walk *walk = &draft->walk;
    const struct dentry *dentry = walk->dentry;
    if (dentry == walk->root && (const char *)walk->mount + OFFSET(mount, mnt) == walk->root_mount)
        return WALK_DONE;
    if (dentry == walk->mount_root)
        return leave_mount(walk);
    copy_start(walk, dentry, OFFSET(dentry, d_hash.pprev), OFFSET(dentry, d_parent),
               OFFSET(dentry, d_name.name));
    char *to = draft_at(draft, draft->length);
    const long length =
        to && draft->length < walk->limit
            ? bpf_probe_read_kernel_str(to, LONGEST_NAME, COPIED(walk, dentry, d_name.name))
            : -1;
    if (length <= 0) {
        walk->file.is_cut = true;
        return WALK_DONE;
    }
    draft->length += length;
    walk->dentry = COPIED(walk, dentry, d_parent);
    if (step == 0 && walk->dentry != dentry)
        walk->file.is_deleted = !COPIED(walk, dentry, d_hash.pprev);
    if (walk->dentry != dentry)
        return WALK_ON;
    walk->file.is_rootless = true;
    walk->file.inode = BPF_CORE_READ(dentry, d_inode, i_ino);
    walk->file.magic = BPF_CORE_READ(dentry, d_sb, s_magic);
    return WALK_DONE;
}

/* The path is taken here, since by the time that cstat could look the descriptor may be another. */
__noinline int capture_file(struct draft *draft, uint32_t argument, uint32_t fd)
{
    const struct task_struct___files *task = (const void *)bpf_get_current_task_btf();
    const struct fdtable *table = task->files->fdt;
    const struct file *file = NULL;
    if (!draft || fd >= table->max_fds)
        return 0;
    bpf_probe_read_kernel(&file, sizeof(file), table->fd + fd);
    if (!file)
        return 0;
    const uint32_t start = draft->length;
    struct walk *walk = &draft->walk;
    struct {
        const char *mount;
        const struct dentry *dentry;
    } path;
    bpf_probe_read_kernel(&path, sizeof(path), (const char *)file + OFFSET(file, f_path));
    enter_mount(walk, (const struct mount *)(path.mount - OFFSET(mount, mnt)));
    walk->dentry = path.dentry;
    walk->root = task->fs->root.dentry;
    walk->root_mount = task->fs->root.mnt;
    walk->limit = start + CAPTURE_MOST_BYTES;
    walk->file = (struct file_capture){0};
    draft->length += sizeof(struct capture) + sizeof(walk->file);
    struct draft *context = draft;
    bpf_loop(CAPTURE_MOST_BYTES, walk_step, &context, 0);
    char *to = draft_at(draft, start + sizeof(struct capture));
    if (to)
        __builtin_memcpy(to, &walk->file, sizeof(walk->file));
    draft_close_capture(draft, start, argument, CAPTURE_FILE);
    return 0;
}

static long list_step(uint32_t step, struct draft **context)
{
    struct draft *draft = *context;
    struct list *list = &draft->list;
    const uint32_t width = draft->call.head.flags & RECORD_COMPAT_CALL ? 4 : 8;
    uint64_t string = 0;
    if (bpf_probe_read_user(&string, width, (const void *)list->next) < 0)
        return WALK_DONE;
    list->next += width;
    list->is_whole = !string;
    char *to = draft_at(draft, draft->length);
    if (!string || !to || step == CAPTURE_MOST_ITEMS)
        return WALK_DONE;
    const long length = bpf_probe_read_user_str(to, CAPTURE_MOST_BYTES, (const void *)string);
    if (length <= 0 || draft->length + length >= list->limit)
        return WALK_DONE;
    draft->length += length;
    return WALK_ON;
}

/* There is no second try, since only an exec has a list. If its name could not be read, the record
 * that brings it replaces this one, and must be the larger. */
__noinline int capture_list(struct draft *draft, uint32_t argument, uint64_t address)
{
    if (!draft || draft->call.head.flags & RECORD_INCOMPLETE)
        return 0;
    const uint32_t start = draft->length;
    draft->length += sizeof(struct capture);
    draft->list = (struct list){.next = address, .limit = draft->length + CAPTURE_MOST_BYTES};
    struct draft *context = draft;
    bpf_loop(CAPTURE_MOST_ITEMS + 1, list_step, &context, 0);
    char *end = draft_at(draft, draft->length);
    if (end)
        *end = CAPTURE_CUT_MARK;
    draft->length += !draft->list.is_whole;
    draft_close_capture(draft, start, argument, CAPTURE_LIST);
    return 0;
}

__noinline int capture_arguments(struct draft *draft)
{
    if (!draft)
        return 0;
    const struct call_plan *plan = &draft->plan;
    for (uint32_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
        const uint64_t value = draft->call.values[i];
        const uint8_t kind = plan->captures[i];
        if (kind == CAPTURE_FILE)
            capture_file(draft, i, value);
        else if (kind == CAPTURE_LIST)
            capture_list(draft, i, value);
        else if (kind != CAPTURE_NONE) {
            const uint32_t size = capture_size(plan, i, draft->call.values);
            if (size || kind == CAPTURE_STRING)
                capture_memory(draft, i, value, size);
        }
    }
    return 0;
}
