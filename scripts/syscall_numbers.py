#!/usr/bin/env python3
"""Print sources/syscalls/numbers.def, from the kernel's headers for each architecture.

The headers are those of Debian's linux-libc-dev-ARCH-cross packages. The result is kept in the
source, so that a build needs none of them and knows the names of all architectures.
"""
import ast
import re
import subprocess

# In the order of enum syscall_abi: the headers' directory, and what its compiler defines.
ABIS: list[tuple[str, list[str]]] = [
    ("x86_64-linux-gnu", ["__x86_64__"]),
    ("i686-linux-gnu", ["__i386__"]),
    ("aarch64-linux-gnu", ["__aarch64__"]),
    ("arm-linux-gnueabihf", ["__ARM_EABI__"]),
    ("riscv64-linux-gnu", ["__LP64__", "__SIZEOF_POINTER__=8"]),
    ("powerpc64le-linux-gnu", ["__powerpc64__"]),
    ("s390x-linux-gnu", ["__s390x__"]),
]
# Calls that came after Linux 6.1, whose headers Debian 12 has. All architectures number them alike.
FIRST_LATER_NUMBER = 451
LATER_CALLS = """cachestat fchmodat2 map_shadow_stack futex_wake futex_wait futex_requeue statmount
listmount lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat
listxattrat removexattrat open_tree_attr file_getattr file_setattr listns
rseq_slice_yield""".split()
LATER_ON_X86_64 = {"uretprobe": 335, "uprobe": 336}
# Limits and bases, and a second name of 32-bit Arm's sync_file_range2.
NO_CALLS = {"syscalls", "arch_specific_syscall", "arm_sync_file_range"}


def preprocess(directory: str, defines: list[str], text: str, *flags: str) -> str:
    command = ["cpp", "-undef", "-nostdinc", f"-I/usr/{directory}/include", *flags]
    return subprocess.run(command + [f"-D{name}" for name in defines], check=True, text=True,
                          input="#include <asm/unistd.h>\n" + text, stdout=subprocess.PIPE).stdout


def evaluate(node: ast.expr) -> int:
    """Some numbers are a base plus an offset."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return evaluate(node.left) + evaluate(node.right)
    return int(ast.literal_eval(node))


def numbers_of(directory: str, defines: list[str]) -> dict[str, int]:
    macros = preprocess(directory, defines, "", "-dM")
    names = set(re.findall(r"#define __NR_([a-z_][a-z0-9_]*) ", macros)) - NO_CALLS
    uses = "".join(f'"{name}" __NR_{name}\n' for name in names)
    values = re.findall(r'^"(\w+)" (.+)', preprocess(directory, defines, uses, "-P"), re.M)
    later = {name: FIRST_LATER_NUMBER + index for index, name in enumerate(LATER_CALLS)}
    return later | {name: evaluate(ast.parse(value, mode="eval").body) for name, value in values}


def main() -> None:
    columns = [numbers_of(*abi) for abi in ABIS]
    columns[0] |= LATER_ON_X86_64
    print("/* numbers.def - every syscall's number on x86-64, i386, arm64, 32-bit Arm,\n"
          " * riscv64, ppc64le and s390x; -1 where it has none.\n"
          " * Made by scripts/syscall_numbers.py: do not edit. */")
    for name in sorted({name for column in columns for name in column}):
        print(f"SYSCALL({name}, {', '.join(str(column.get(name, -1)) for column in columns)})")


if __name__ == "__main__":
    main()
