/* groups.c - the groups of syscalls that -e takes: perf's, and strace's with a %. */
#include "sources/syscalls/names.h"
#include "trace/events/selection.h"
#include "trace/print/signature.h"
#include "util/text.h"

/* Those that take a path. */
#define FILE_CALLS                                                                                 \
    "access acct chdir chmod chown* chroot creat execve execveat faccessat* fanotify_mark "        \
    "fchmodat* "                                                                                   \
    "fchownat file_?etattr fsconfig fspick fstatat64 futimesat getcwd getxattr* "                  \
    "inotify_add_watch "                                                                           \
    "lchown* lgetxattr link linkat listxattr* llistxattr lremovexattr lsetxattr lstat* mkdir* "    \
    "mknod* "                                                                                      \
    "mount mount_setattr move_mount name_to_handle_at newfstatat oldlstat oldstat open "           \
    "open_tree* "                                                                                  \
    "openat* pivot_root quotactl readlink* removexattr* rename* rmdir setxattr* stat stat64 "      \
    "statfs* "                                                                                     \
    "statx swapo* symlink* truncate* umount* unlink* uselib utime*"

static const struct {
    const char *name, *calls;
} groups[] = {
    {"file", FILE_CALLS},
    {"%file", FILE_CALLS},
    {"%network", "accept* bind connect getpeername getsockname getsockopt listen recv* send "
                 "sendfile* sendm* sendto setsockopt shutdown socket*"},
    {"%process", "clone* execve* exit* fork kill pidfd_send_signal rt_sigqueueinfo "
                 "rt_tgsigqueueinfo tgkill tkill vfork wait*"},
    {"%memory", "brk get_mempolicy madvise map_shadow_stack mbind migrate_pages mincore mlock* "
                "mmap* move_pages mprotect mremap mseal msync munlock* munmap pkey_mprotect "
                "remap_file_pages set_mempolicy* shmat shmdt"},
};

static bool takes_string(const char *call)
{
    struct signature signature;
    signature_find(&signature, call, ABI_NATIVE);
    for (uint32_t i = 0; i < signature.count; i++)
        if (signature.parameters[i].kind.id == KIND_TEXT)
            return true;
    return false;
}

bool group_add_calls(const char *name, string_list *patterns)
{
    const size_t before = patterns->length;
    for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
        if (text_equal(name, groups[i].name) ||
            (text_equal(name, "%net") && text_equal(groups[i].name, "%network")))
            text_split(groups[i].calls, ' ', patterns);
    for (size_t i = 0; text_equal(name, "string") && syscall_name_at(i); i++)
        if (takes_string(syscall_name_at(i)))
            string_list_add(patterns, syscall_name_at(i));
    return patterns->length > before;
}
