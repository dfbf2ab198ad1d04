cstat-compare(1)

# NAME

cstat-compare - compare commands or recordings, and gate on the result

# SYNOPSIS

*cstat compare* [_options_] '_command_' '_command_'...

# DESCRIPTION

Runs the commands interleaved, in balanced random order, and shows for each
counter and metric its change against the first command, with a 95% confidence
interval. Without *-r* it runs until the intervals are tight enough to decide or
the time is spent. A recording of *cstat record -r* can stand on either side.

A gate of *--fail-if* fails when the whole interval is past its threshold, passes
when it is wholly on the good side, and is otherwise undecided.

# OPTIONS

@OPTIONS@

# EXIT STATUS

1 if a gate fails; 2 if one is undecided and *--fail-undecided* is given; 125 if
a command or cstat itself fails; otherwise 0.

# EXAMPLES

```
cstat compare 'gzip -1 -c file' 'gzip -9 -c file'
cstat compare --fail-if 'task-clock>3%' ./old ./new
```

# SEE ALSO

*cstat*(1), *cstat-record*(1)
