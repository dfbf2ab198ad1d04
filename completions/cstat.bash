# Completion for cstat in bash. The words come from `cstat --complete`.
# shellcheck shell=bash

_cstat() {
    local -a words=() lines
    # Not COMP_WORDS, which also breaks at the colons and equals signs inside events.
    local -r word="^[[:space:]]*(([^[:space:]'\"\\]|\\\\.|'[^']*'?|\"[^\"]*\"?)*)(.*)"
    local rest=${COMP_LINE:0:COMP_POINT}
    while [[ $rest =~ $word ]]; do
        words+=("${BASH_REMATCH[1]//[\'\"]/}")
        rest=${BASH_REMATCH[3]}
        [[ $rest == [[:space:]]* ]] || break
    done
    local -r typed=${words[-1]}
    mapfile -t lines < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
    [[ ${words[-2]-} != --export || $typed != *:* ]] || lines=(:files)
    case ${lines[0]-} in
    :files) compopt -o default 2>/dev/null ;;
    :programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
    *)
        lines=("${lines[@]%%$'\t'*}")
        COMPREPLY=("${lines[@]#"${typed%"$2"}"}")
        [[ ${lines[0]-} != *: ]] || compopt -o nospace 2>/dev/null
        ;;
    esac
}
complete -F _cstat cstat
