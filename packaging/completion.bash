# Completion for splatloom. The commands and options come from its own --help.
# shellcheck shell=bash

_splatloom() {
    local command=${COMP_WORDS[0]/#\~\//$HOME/} typed=${COMP_WORDS[COMP_CWORD]} words=""
    if ((COMP_CWORD == 1)); then
        words="$("$command" --help | awk '/^  splatloom / { print $2 }') --help --version"
    elif [[ $typed == -* ]]; then
        words=$("$command" "${COMP_WORDS[1]}" --help | sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p')
    elif [[ ${COMP_WORDS[1]} == plugin ]] && ((COMP_CWORD == 2)); then
        words=$("$command" plugin --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ ${COMP_WORDS[*]:1:2} == "plugin new" ]] && ((COMP_CWORD == 3)); then
        words=$("$command" plugin list | grep -Ex '[a-z]+')
    fi 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

# Anything else is a file.
complete -o default -F _splatloom splatloom
