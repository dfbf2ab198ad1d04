#compdef cstat
# Completion for cstat in zsh. The words come from `cstat --complete`.

local -a lines suffix
local program=${(Q)words[1]/#\~\//$HOME/}
lines=(${(f)"$($program --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
[[ $words[CURRENT-1] == --export ]] && compset -P 1 '*:' && lines=(:files)
case $lines[1] in
:files)
    compset -P '--[^=]#='
    _files
    ;;
:programs) _command_names -e ;;
*)
    [[ $lines[1] == *: ]] && suffix=(-S '')
    lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
    _describe cstat lines "$suffix[@]"
    ;;
esac
