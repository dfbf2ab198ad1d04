#!/usr/bin/env bats
# The completion scripts, in their shells.
load ../helpers

# Type a line, press Tab and Enter, and print the arguments that `cstat` then got.
typed_in() {
    python3 - "$@" <<'PYTHON'
import os, pty, select, sys
setup, line, *shell = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    os.execvpe(shell[0], shell, dict(os.environ, TERM="xterm", HOME=os.getcwd()))
def send_until(text, name):
    os.write(terminal, text.encode())
    while not (os.path.exists(name) and os.path.getsize(name)):
        if select.select([terminal], [], [], 0.02)[0]:
            os.read(terminal, 4096)
send_until(setup + "; echo >ready\n", "ready")
send_until(line + "\t\x01echo \x05 >line\n", "line")
os.close(terminal)
print(open("line").read().strip())
PYTHON
    rm ready line
}

@test "bash completes events after a comma and an equals sign, options and files" {
    touch some-file
    setup=". $ROOT/completions/cstat.bash"
    assert_equal "$(typed_in "$setup" 'cstat --event=cs,task-c' bash --norc)" "cstat --event=cs,task-clock"
    assert_equal "$(typed_in "$setup" 'cstat --repe' bash --norc)" "cstat --repeat"
    assert_equal "$(typed_in "$setup" 'cstat -o some-' bash --norc)" "cstat -o some-file"
}

@test "zsh completes events and options" {
    mkdir functions
    cp "$ROOT/completions/cstat.zsh" functions/_cstat
    setup="fpath=($PWD/functions \$fpath); bindkey -e; autoload compinit; compinit -u"
    assert_equal "$(typed_in "$setup" 'cstat -e cs,task-c' zsh -f)" "cstat -e cs,task-clock"
    assert_equal "$(typed_in "$setup" 'cstat --repe' zsh -f)" "cstat --repeat"
}

@test "fish completes metrics and options, with their descriptions" {
    run -0 env HOME="$PWD" fish --no-config -c "source $ROOT/completions/cstat.fish
        complete -C 'cstat -M Summ'; complete -C 'cstat --repe'"
    assert_matches "$output" $'^Summary\n--repeat\trun N times'
}
