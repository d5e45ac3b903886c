#!/usr/bin/env bash
# Functions for the scripts that follow docs/tutorial.md as its reader would.

# Usage: write_files PAGE
# Saves each block of code that is marked file=NAME.
write_files() {
  awk '/^```/ { file = sub(/.* file=/, "") ? $0 : ""; next } file { print >file }' "$1"
}

# Usage: run_commands PAGE REGEX
# Runs those of the page's commands that match. Each must print the lines under it, and must
# succeed unless they show an error.
run_commands() {
  local line command='' output='' status=0 count=0
  while IFS= read -r -u 3 line; do
    if [[ $line == '$ '* || $line == '```' ]]; then
      ((status == 0)) || break
      command=
      if [[ $line == '$ '* && ${line#'$ '} =~ $2 ]]; then
        command=${line#'$ '}
        output=$(eval "$command" 2>&1) || status=$?
        count=$((count + 1))
      fi
    elif [[ -n $command ]]; then
      [[ $line != *error:* ]] || status=$((status != 1))
      [[ $output == *"$line"* ]] || status=1
    fi
  done 3< <(awk '/^```console/, /^```$/' "$1")
  ((status == 0 && count > 0)) && return
  printf 'FAILED: %s\n%s\n' "${command:-no command matches}" "$output" >&2
  return 1
}
