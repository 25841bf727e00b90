#!/usr/bin/env bash
# Tab completion for bash. Where the program offers nothing, bash offers file names.

_spillway() {
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _spillway spillway
