cstat(1)

# NAME

cstat - count what a command, a process or a machine does

# SYNOPSIS

*cstat* [_options_] [*--*] [_command_ [_argument_...]]

*cstat* *record*|*report*|*compare*|*trace*|*list*|*doctor* ...

# DESCRIPTION

cstat runs _command_, counts events in it and all its descendants, and prints
the counts to stderr. Without a command it counts all CPUs, or the target of
*-p*, *-t* or *-C*, until it is interrupted or the target exits.

It takes the options of *perf stat* and prints the same formats. Under the name
*perf*, it passes on to the real perf whatever is not *perf stat*, *perf list*,
*perf trace* or *perf --version*.

A value is measured, or its row says _<not supported>_ or _<not counted>_. A
count that was scaled, because its counter had to take turns, shows the share of
the time that it ran; *--no-multiplex* reruns the command instead. Without
privilege, context switches and page faults of a command come from the kernel's
resource accounting, and CPU time too if no counter may be opened.

# OPTIONS

@OPTIONS@

# EVENTS

A list of events is separated by commas; *cstat list* shows the names.

_cycles_, _faults_, _LLC-load-misses_, _r1a8_
	A hardware, software, cache or raw event, or a name from sysfs, the vendor's
	tables or libpfm4.

_pmu_/_term_=_value_,.../
	An event of a PMU in sysfs. The term *name* sets the row's name.

_event_:_modifiers_, {_event_,...}:_modifiers_
	*u* and *k* count user space and the kernel only. Braces make a group that
	counts together; with *W* it may be broken up if it does not fit. The cycles
	of this machine's guests are left out unless *G* is given; *GH* counts both.

_system_:_name_, *mem*:_address_[/_length_][:*rwx*]
	A tracepoint or a breakpoint.

*syscall.*_name_[*.errors*|*.time*|._ERRNO_], *call*:[_path_:]_function_[*.time*]
	System calls and function calls. A function's name may be as in C++ or Rust.

*sdt*:[_path_:]_provider_:_name_
	A static probe.

*region.*_name_*.calls*, *region.*_name_*.time*
	A region that the command marks with *cstat_begin*() and *cstat_end*() of
	<cstat/region.h>. *--per-region* and *--region* count any events in regions.

*.p50*, *.p90*, *.p99*, *.p999*
	In place of *.time*: a percentile of the single calls, in nanoseconds.

*sim.instructions*, *sim.branches*, *sim.LLC-misses*, ...
	Counts of a command's user space, simulated by *valgrind*(1). They need no PMU
	and repeat exactly. The times and other counters of such a run are valgrind's.

*duration_time*, *user_time*, *system_time*, *max_rss*, *read_bytes*, *write_bytes*
	Counters that cstat keeps itself.

*wait.cpu*, *wait.blocked*, *wait.io*, *processes*
	The time that threads waited for a CPU, were blocked, and of that waited for
	I/O; and the number of processes. These, *--explain* and rows by process
	follow each thread: with BPF for root, and otherwise with ptrace for a command
	and through _/proc_ for *-p*.

*max_tree_rss*
	The peak memory of all processes together, sampled.

# EXIT STATUS

The command's; with *-r*, the first that is not 0. 128 + _N_ after signal _N_.
126 if the command cannot be run and 127 if it is not found. 0 if *--timeout*
ended the run. 125 if cstat itself failed, which includes any failed write.

After SIGINT, SIGTERM or SIGHUP, cstat reports what it has, marks a partial
result, and ends by that signal, unless a single command handled it and exited.

# ENVIRONMENT

*PERF_CONFIG*
	The only configuration file to read, in place of _/etc/perfconfig_ and
	_~/.perfconfig_.

*CSTAT_PMU_EVENTS*
	A directory of vendor event tables, in place of those that
	*cstat doctor --fetch-tables* installs.

*CSTAT_OUTPUT_PATH*
	Directories of output plug-ins.

*CSTAT_REGIONS*
	Set by cstat for the command, whose marks find cstat through it.

*TRACEFS_PATH*
	Where tracefs is mounted.

*TMPDIR*, *OBJDUMP*
	Where *--simulate* keeps valgrind's files, and the disassembler of *--annotate*.

*NO_COLOR*
	Turns colours off.

*SYSFS_PATH*, *PERF_CPUID*
	Where sysfs is, and which CPU to assume, as in perf.

# EXAMPLES

```
cstat -r 5 --table gzip -k -f file
cstat -x, -e task-clock,page-faults -o counts.csv make
cstat --topdown --metric-only ./program
cstat -s ls
cstat --per-function --top 10 ./program
cstat --explain make -j8
cstat -p 4711 --children --per-process -I 1000 --interval-clear
cstat -a --per-socket -I 1000
```

# SEE ALSO

*cstat-record*(1), *cstat-report*(1), *cstat-compare*(1), *cstat-trace*(1),
*cstat-list*(1), *cstat-doctor*(1), *perf_event_open*(2)

The full manual is installed in _share/doc/cstat/docs_.
