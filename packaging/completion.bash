# Bash completion for warpleak. Commands, flags and choices are read from the program's help.

_warpleak() {
    local program=${1/#\~\//$HOME/} word=$2 flag=$3 command=${COMP_WORDS[1]} help words=
    # Bash splits --flag=value into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        word='' flag=${COMP_WORDS[COMP_CWORD - 1]}
    elif [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words=$("$program" --help 2>/dev/null | awk '/^$/ { p++ } p == 2 { print $1 }')
        [[ $word != -* ]] || words='--help --version'
    else
        help=$("$program" "$command" --help 2>/dev/null)
        if [[ $help == *'  --help-hardware'* ]]; then
            help+=$'\n'$("$program" "$command" --help-hardware 2>/dev/null)
        fi
        if [[ $word == -* ]]; then
            words=$(awk 'NR == 1 { print "--help", /-o / ? "-o" : "" } /^  --/ { print $1 }' <<<"$help")
        else
            words=$(awk -v flag="$flag" '/^  --/ && $1 == flag && gsub(/\|/, " ", $2) { print $2 }' <<<"$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}

# Where nothing matches, bash completes file names.
complete -o default -F _warpleak warpleak
