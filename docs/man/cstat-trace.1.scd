cstat-trace(1)

# NAME

cstat-trace - print system calls and tracepoints as they happen

# SYNOPSIS

*cstat trace* [_options_] [*--*] [_command_ [_argument_...]]

# DESCRIPTION

Prints a line for each system call and chosen tracepoint of the target, in time
order and in the form of *perf trace*, with paths, socket addresses and flags
spelt out. It uses BPF where it may and ptrace otherwise; tracepoints need
privilege. Events that were lost are reported where they are missing.

# OPTIONS

@OPTIONS@

# EXIT STATUS

As for *cstat*(1).

# EXAMPLES

```
cstat trace --failure -e 'open*,*stat*' ls
cstat trace -S -p 4711
```

# SEE ALSO

*cstat*(1), *strace*(1)
