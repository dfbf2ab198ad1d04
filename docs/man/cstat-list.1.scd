cstat-list(1)

# NAME

cstat-list - list the events and metrics that can be counted

# SYNOPSIS

*cstat list* [_options_] [_kind_|_glob_...]

# DESCRIPTION

Lists the names that *-e* and *-M* take on this machine, with their
descriptions.

# OPTIONS

@OPTIONS@

# EXIT STATUS

0, or 125 after an error.

# EXAMPLES

```
cstat list software
cstat list --json 'L1*'
```

# SEE ALSO

*cstat*(1), *cstat-doctor*(1)
