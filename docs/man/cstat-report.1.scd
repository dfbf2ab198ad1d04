cstat-report(1)

# NAME

cstat-report - show a recording

# SYNOPSIS

*cstat report* [_options_]

# DESCRIPTION

Reads a recording of *cstat record* or *perf stat record* from _perf.data_, the
file of *-i*, or a piped stdin, and prints what the live run printed. It takes
any other format, aggregation or metric that the recorded counts allow, needs no
privilege, and uses the description of the recorded machine.

Given a directory or several *-i*, it merges the recordings of a job's ranks or
a fleet's hosts, and adds a table of each counter's sum, minimum, mean, maximum
and imbalance, with the rank that has the maximum. Streams are shown live.

# OPTIONS

@OPTIONS@

# EXIT STATUS

0, or 125 if the recording is damaged or cut short; the whole rounds before the
fault are printed first. Also 125 if a job is partial: ranks are missing, killed,
silent or of another job, or differ in their events.

# EXAMPLES

```
cstat report -i job/ --per-rank
cstat report -x, --per-socket
cstat report -i base.data --format html -o base.html
```

# SEE ALSO

*cstat*(1), *cstat-record*(1)
