cstat-doctor(1)

# NAME

cstat-doctor - say what can be counted here, and what adds noise

# SYNOPSIS

*cstat doctor* [_options_]

# DESCRIPTION

Tries what cstat needs from the machine (hardware counters, permission to count,
tracefs, BPF, ptrace, libraries and event tables) and prints the least change
that would give each missing thing. It then lists what will make measurements
vary. It changes nothing.

With *--fetch-tables* it instead downloads the vendor's events and metrics for this
CPU with *curl*(1), checks their SHA-256 sums, and installs all or none of them
under _$XDG_DATA_HOME/cstat/pmu-events_. Nothing else in cstat uses the network.

A state is _ok_, _limited_, _missing_, _noisy_ or _unknown_. With *-j*, each line
is an object with the keys _table_, _topic_, _check_, _state_, _finding_ and _fix_.

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*CSTAT_TABLES_URL*
	A mirror to fetch from, in place of the vendors' repositories.

# EXIT STATUS

0 whatever it finds, or 125 after an error.

# EXAMPLES

```
cstat doctor
cstat doctor -j
cstat doctor --fetch-tables
```

# SEE ALSO

*cstat*(1), *cstat-list*(1)
