cstat-compare(1)

# NAME

cstat-compare - benchmark and compare commands or recordings, and gate on the result

# SYNOPSIS

*cstat compare* [_options_] '_command_'...

# DESCRIPTION

Runs the commands interleaved, in balanced random order, and shows for each
counter and metric its change against the first command, with a 95% confidence
interval. Without *-r* it runs until the intervals are tight enough to decide or
the time is spent. A recording of *cstat record -r* can stand on either side.

One command gets its mean, deviation, median, extremes and outliers. With *-P* or
*-L*, each command runs with each combination of values in place of {_name_}, and
the best point is marked, with those that cannot be told from it.

Each hook is given once for all sides, or once for each. Since the sides take
turns, all setups run before the first run: if they overwrite each other, give
*--no-interleave*.

A gate of *--fail-if* fails when the whole interval is past its threshold, passes
when it is wholly on the good side, and is otherwise undecided.

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*CSTAT_RUN* is set for the commands, *--pre* and *--post* to the number of the run,
from 1, or to warmup-1 and so on.

# EXIT STATUS

1 if a gate fails; 2 if one is undecided and *--fail-undecided* is given; 125 if
a command, a hook or cstat itself fails, or a gate cannot be judged; otherwise 0.

# EXAMPLES

```
cstat compare 'gzip -1 -c file' 'gzip -9 -c file'
cstat compare --fail-if 'task-clock>3%' ./old ./new
cstat compare -P jobs 1 8 --pre 'make clean' 'make -j{jobs}'
```

# SEE ALSO

*cstat*(1), *cstat-record*(1)
