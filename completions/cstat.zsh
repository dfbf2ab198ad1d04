#compdef cstat
# Completion for cstat in zsh. The words come from `cstat --complete`.

local -a lines
lines=(${(f)"$($words[1] --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
case $lines[1] in
:files)
    compset -P '--[^=]#='
    _files
    ;;
:programs) _command_names -e ;;
*)
    lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
    _describe cstat lines
    ;;
esac
