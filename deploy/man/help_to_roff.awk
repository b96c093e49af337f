# One --help as a part of a man page: of `program` itself, or of its `command`. CLI11 prints a
# summary, a usage line, lists under headings, and a footer. Newer versions wrap the lines.

BEGIN { kDescriptionColumn = 31 }

function Escaped(text) {
  gsub(/^ +| +$/, "", text)
  gsub(/ +/, " ", text)
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  while (match(text, /`[^`]+`/)) {
    text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
           substr(text, RSTART + RLENGTH)
  }
  return text ~ /^[.']/ ? "\\&" text : text
}

function PrintHead(usage) {
  if (command == "") {
    print ".SH NAME\n" Escaped(program " - " summary) "\n.SH SYNOPSIS\n\\fB" Escaped(usage) "\\fR"
    print ".SH DESCRIPTION"
  } else {
    print ".SH " Escaped(toupper(program " " command)) "\n\\fB" Escaped(usage) "\\fR\n.PP"
  }
  print Escaped(summary)
}

function PrintEntry(line,    column) {
  # A name that reaches the description's column has its description on the next line.
  column = substr(line, kDescriptionColumn - 1, 1) == " " ? kDescriptionColumn : length(line) + 1
  print ".TP\n\\fB" Escaped(substr(line, 1, column - 1)) "\\fR"
  if (substr(line, column) ~ /[^ ]/) print Escaped(substr(line, column))
}

/^ *$/ { in_list = 0; after_gap = 1; next }

!past_head && $0 ~ "^(Usage: )?" program ".*\\[OPTIONS\\]" {
  sub(/^Usage: /, "")
  PrintHead($0)
  past_head = 1
  next
}
!past_head { summary = summary " " $0; next }

after_gap && /^[A-Z][A-Za-z ]*:$/ {
  print ".SS " substr($0, 1, 1) tolower(substr($0, 2, length($0) - 2))
  in_list = 1
  after_gap = 0
  next
}
in_list && match($0, /[^ ]/) < kDescriptionColumn { PrintEntry($0); next }

{
  if (after_gap) print in_footer++ ? ".PP" : ".SS Notes"
  else if (!in_list && /^( |Example)/) print ".br"
  after_gap = 0
  print Escaped($0)
}

END {
  if (!past_head) {
    print "no usage line in the help of " program " " command > "/dev/stderr"
    exit 1
  }
}
