#!/bin/bash
# Usage: zsh_completion_test.sh BIN COMPLETIONS
# shellcheck source=tests/deploy/support.sh
source "$(dirname "$0")/support.sh"
command -v zsh >/dev/null || skip "zsh is not installed"
PATH=$1:$PATH
make_work_folder
cp "$2/qaas.zsh" "$work/_qaas"
touch "$work/campaign.yaml"

# Types a line, a Tab and Ctrl-G into a zsh on a terminal, where Ctrl-G saves the line.
completed() {
  LINE=$1 timeout 60 env -C "$work" zsh -f <<'ZSH'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D
show() { print -r -- $BUFFER >line; exit }; zle -N show; bindkey "^G" show; echo RE""ADY'
zpty -r shell seen '*READY*'
zpty -w -n shell "$LINE"$'\t\a'
zpty -r shell >/dev/null
print -r -- $(<line)
ZSH
}

expect_completed() { expect_equal "$1" "$(completed "$1")" "$2"; }

expect_completed "qaas sub" "qaas submit"
expect_completed "qaas user rem" "qaas user remove"
expect_completed "qaas user add --acco" "qaas user add --account"
expect_completed "qaas run camp" "qaas run campaign.yaml"
expect_completed "qaas --access=camp" "qaas --access=campaign.yaml"
expect_completed "qaas-controller --l" "qaas-controller --listen"
