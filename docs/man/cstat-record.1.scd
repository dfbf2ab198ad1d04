cstat-record(1)

# NAME

cstat-record - count, and keep the counts in a file or stream

# SYNOPSIS

*cstat record* [_options_] [*--*] [_command_ [_argument_...]]

# DESCRIPTION

Counts as *cstat*(1) does, and writes every round to _perf.data_, to the file of
*-o*, or to stdout if that is a pipe. Both *cstat report* and *perf stat report*
read the result. An existing file is left alone until the command has started,
and is then kept as _FILE.old_. After a crash, every whole round can be read.

When the recording goes to stdout, the output of the command goes to stderr.

Under *srun*, *mpirun* or the like, *--output-dir* gives each process a file of
its own, which holds its host, job and rank. A file that another cstat is
writing is refused.

# OPTIONS

@OPTIONS@

# EXIT STATUS

As for *cstat*(1).

# EXAMPLES

```
cstat record -r 10 -o base.data ./program
srun cstat record --output-dir job/ ./app
ssh host cstat record -a -I 1000 | cstat report
```

# SEE ALSO

*cstat*(1), *cstat-report*(1), *cstat-compare*(1)
