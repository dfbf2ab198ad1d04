# Completion for cstat in bash. The words come from `cstat --complete`.
# shellcheck shell=bash

_cstat() {
    local -a words lines
    # Not COMP_WORDS, which also breaks at the colons and equals signs inside events.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} != [[:space:]] ]] || words+=("")
    mapfile -t lines < <("$1" --complete "${words[@]:1}" 2>/dev/null)
    local -r typed=${words[-1]}
    case ${lines[0]-} in
    :files) compopt -o default 2>/dev/null ;;
    :programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
    *)
        lines=("${lines[@]%%$'\t'*}")
        COMPREPLY=("${lines[@]#"${typed%"$2"}"}")
        ;;
    esac
}
complete -F _cstat cstat
