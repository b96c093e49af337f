# Completes qaas, qaas-controller and qaas-agent from their own --help, so it fits any version.
# shellcheck shell=bash

_qaas_commands() { sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p' <<<"$1"; }

# Each as --NAME, or as --NAME VALUE.
_qaas_options() { sed -nE 's/^ {2,10}(-[a-z], *)?(--[a-z-]+( [^ ]+)?).*/\2/p' <<<"$1"; }

_qaas() {
  local program=("${1/#\~/$HOME}") current=$2 previous=$3 help word value
  COMPREPLY=()
  help=$("${program[@]}" --help 2>/dev/null) || return 0
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    # The rest is another program's.
    [[ $word != -- ]] || return 0
    if _qaas_commands "$help" | grep -qxF -- "$word"; then
      program+=("$word")
      help=$("${program[@]}" --help 2>/dev/null)
    fi
  done

  value=$(_qaas_options "$help" | awk -v option="$previous" '$1 == option { print $2 }')
  if [[ $value == DIR ]]; then
    compopt +o default -o dirnames 2>/dev/null
  elif [[ $value ]]; then
    [[ $value == FILE || $value == *.* ]] || compopt +o default 2>/dev/null
  elif [[ $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(_qaas_options "$help" | cut -d' ' -f1)" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$(_qaas_commands "$help")" -- "$current")
  fi
  return 0
}

complete -o default -F _qaas qaas qaas-controller qaas-agent
