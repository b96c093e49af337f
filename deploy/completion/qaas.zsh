#compdef qaas qaas-controller qaas-agent
# Completes from the program's own --help, so it fits any version.

local word help dashes=$words[(i)--]
local -a program=(${~words[1]}) known

if ((dashes < CURRENT)); then
  shift dashes words
  ((CURRENT -= dashes))
  _normal
  return
fi

for word in "${(@)words[2,CURRENT-1]}" ''; do
  help=$($program --help 2>/dev/null) || return
  known=(${(f)"$(sed -nE 's/^  ([a-z][a-z-]*)  +/\1:/p' <<<$help)"})
  ((${known[(I)${(b)word}:*]})) && program+=($word)
done

if compset -P 1 '--*='; then
  _files
elif [[ $PREFIX == -* ]]; then
  known=(${(f)"$(sed -nE 's/^ {2,10}(-[a-z], *)?(--[a-z-]+).*/\2/p' <<<$help)"})
  _describe option known
elif (($#known)) && [[ $words[CURRENT-1] != -* ]]; then
  _describe command known
else
  _files
fi
