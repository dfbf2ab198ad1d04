# Completion for cstat in fish. The words come from `cstat --complete`.

function __cstat_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string trim --left --chars "'\"")
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -l lines ($program --complete $words[2..] "$typed" 2>/dev/null)
    # What stands before a file's name in the same word.
    set -l lead (string match -r -- '^--[^=]*=' "$typed")
    if test "$words[-1]" = --export; and set lead (string match -r -- '^[^:]*:' "$typed")
        set lines :files
    end
    switch "$lines[1]"
        case :files
            string join \n -- "$lead"(__fish_complete_path (string replace -- "$lead" '' "$typed"))
        case :programs
            __fish_complete_command
        case '*'
            string join \n -- $lines
    end
end

complete -c cstat -f -a '(__cstat_complete)'
