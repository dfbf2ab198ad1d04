/* count_plain.bpf.c - the same for the usual request, which needs neither thread ids nor cgroups.
 * libbpf searches all the kernel's types for each struct that an object names, even in dead code.
 */
#define FOLLOW_PLAIN
#include "sources/syscalls/count.bpf.c"
