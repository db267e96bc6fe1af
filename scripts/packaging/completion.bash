# shellcheck shell=bash
# Flags and their choices come from --help. Anything else completes as a file.
_mpitrace() {
  local word=$2 previous=$3 choices=
  if [[ $word == -* ]]; then
    choices=$("$1" --help | sed -nE 's/^ {2,10}(-., *)?(--[a-z-]+).*/\2/p')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    choices=$("$1" --help | sed -nE "s/^ {2,10}$previous ([a-z0-9]+(\|[a-z0-9]+)+).*/\1/p" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mpitrace mpitrace
