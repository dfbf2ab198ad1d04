"""Run the guest's cases: one boot of QEMU for each machine that some case names."""
import argparse
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from initramfs import Initramfs

HERE = Path(__file__).resolve().parent
BOOT_LIMIT_SECONDS = 900
# -icount makes the PMU count instructions, at two cycles each, and lets idle time pass at once.
# With a fixed date and seed too, the same files give the same run, instruction for instruction.
QEMU = """qemu-system-aarch64 -M virt,gic-version=3 -accel tcg,thread=single -cpu cortex-a57,pmu=on
    -icount shift=1,sleep=off -rtc base=2025-01-01,clock=vm -m 1024 -nodefaults -nic none
    -display none -no-reboot""".split()
TWO_NODES = """-object memory-backend-ram,id=m0,size=512M -numa node,nodeid=0,cpus=0-3,memdev=m0
    -object memory-backend-ram,id=m1,size=512M -numa node,nodeid=1,cpus=4-7,memdev=m1"""
# cstat loads these by name, so its own headers do not list them.
LOADED_LIBRARIES = ["libjansson.so.4", "libpfm.so.4", "libelf.so.1", "libtraceevent.so.1",
                    "libbpf.so.1", "libm.so.6", "libgcc_s.so.1"]


@dataclass(frozen=True)
class Machine:
    options: str
    newest_kernel: bool = False


# The quickest comes last, to fill the job that is free first.
MACHINES = {
    "eight": Machine(f"-smp 8,sockets=2,cores=2,threads=2 {TWO_NODES}"),
    "newer": Machine("-smp 2", newest_kernel=True),
    "one": Machine("-smp 1"),
}


class Case:
    """A file of test_* functions, whose `# key: words` lines say what it needs."""

    def __init__(self, path, pattern):
        text = path.read_text()
        self.path = path
        self.machines, self.workloads, self.files = (
            " ".join(re.findall(rf"^# {key}:(.*)", text, re.M)).split()
            for key in ("machines", "workloads", "files"))
        tests = re.findall(r"^(test_\w+) *\(\)", text, re.M)
        if not tests or not self.machines or not set(self.machines) <= set(MACHINES):
            sys.exit(f"{path} needs test_* functions and a line '# machines: {' '.join(MACHINES)}'")
        self.tests = [f"{path.stem} {test}" for test in tests if re.search(pattern, test)]


def find_kernel(tree, machine):
    kernels = sorted(tree.glob("boot/vmlinuz-*"),
                     key=lambda path: [int(number) for number in re.findall(r"\d+", path.name)])
    return kernels[-1 if machine.newest_kernel else 0]


def pack(arguments, cases, scratch):
    image = Initramfs(arguments.tree, scratch / "root")
    image.add_from_tree("/bin/busybox")
    image.add(HERE / "init", "/init")
    image.add(HERE / "helpers.sh", "/guest/helpers.sh")
    image.add(arguments.build / "cstat", "/bin/cstat")
    image.add(arguments.build / "tests/work", "/bin/work")
    for library in LOADED_LIBRARIES:
        image.add_library(library)
    for case in cases:
        image.add(case.path, f"/guest/cases/{case.path.name}")
        for workload in case.workloads:
            image.add(arguments.build / "tests" / workload, f"/bin/{workload}")
        for pattern in case.files:
            image.add_from_tree(pattern)
    # Mounting cgroup version 1 takes the controller from version 2 for the rest of the boot.
    plan = sorted((t for case in cases for t in case.tests), key=lambda t: t.endswith("version_1"))
    (image.root / "guest/plan").write_text("".join(f"{test}\n" for test in plan))
    return image.write(scratch / "initramfs")


def boot(name, cases, arguments):
    """Returns the console's text, which also stays in the build directory."""
    machine, console = MACHINES[name], arguments.build / f"guest-{name}.log"
    console.write_text("")
    with tempfile.TemporaryDirectory() as scratch:
        command = [*QEMU, *machine.options.split(), "-serial", f"file:{console}",
                   "-seed", str(arguments.seed),
                   "-kernel", find_kernel(arguments.tree, machine),
                   "-initrd", pack(arguments, cases, Path(scratch)),
                   "-append", "console=ttyAMA0 quiet loglevel=1 panic=-1 cryptomgr.notests"]
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, timeout=BOOT_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"guest {name}: stopped after {BOOT_LIMIT_SECONDS} s")
    return console.read_text(errors="replace")


def run_machine(name, cases, arguments):
    """Returns how many tests passed and how many did not. One that never reported has failed."""
    start = time.monotonic()
    lines = boot(name, cases, arguments).splitlines()
    planned = [test for case in cases for test in case.tests]
    passed = [test for test in planned if f"ok {test}" in lines]
    report = [f"guest {name}: {len(passed)} ok in {time.monotonic() - start:.0f} s"]
    report += [line for line in lines if not re.match(r"ok |.*reboot: Power down", line)]
    report += [f"not ok {test} never finished" for test in planned
               if test not in passed and f"not ok {test}" not in lines]
    print("\n".join(report), flush=True)
    return len(passed), len(planned) - len(passed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", type=Path, required=True, help="Debian's unpacked packages")
    parser.add_argument("--build", type=Path, required=True, help="the arm64 build")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1, help="another gives other schedules")
    parser.add_argument("--filter", default="", help="run only the tests that match")
    parser.add_argument("cases", type=Path, nargs="+")
    arguments = parser.parse_args()
    cases = [Case(path, arguments.filter) for path in arguments.cases]
    plans = {name: [case for case in cases if name in case.machines and case.tests]
             for name in MACHINES}
    with ThreadPoolExecutor(arguments.jobs) as pool:
        boots = [pool.submit(run_machine, name, plan, arguments)
                 for name, plan in plans.items() if plan]
        results = [finished.result() for finished in as_completed(boots)]
    passed, failed = (sum(result[i] for result in results) for i in (0, 1))
    print(f"{passed} passed, {failed} failed")
    return failed > 0 or passed == 0


if __name__ == "__main__":
    sys.exit(main())
