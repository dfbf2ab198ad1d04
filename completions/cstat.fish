# Completion for cstat in fish. The words come from `cstat --complete`.

function __cstat_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l lines ($words[1] --complete $words[2..] "$typed" 2>/dev/null)
    switch "$lines[1]"
        case :files
            __fish_complete_path "$typed"
        case :programs
            __fish_complete_command
        case '*'
            string join \n -- $lines
    end
end

complete -c cstat -f -a '(__cstat_complete)'
