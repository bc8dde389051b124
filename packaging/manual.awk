# Turns help text into roff. `part` is names or overview for the program's help, and command or
# flags for a command's.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\(aq", text)
    sub(/^ +/, "", text)
    return text
}

function line(text) {
    print "\\&" roff(text)
}

function rest() {
    return substr($0, RSTART + RLENGTH)
}

/^$/ {
    if (examples) {
        print ".EE\n.RE"
    }
    examples = 0
    paragraph++
    next
}

part == "names" {
    if (paragraph == 2) {
        print $1
    }
    next
}

part == "overview" {
    if (match($0, /^warpleak: /)) {
        print ".SH NAME\nwarpleak \\- " roff(rest())
    } else if (match($0, /^usage: warpleak /)) {
        print ".SH SYNOPSIS\n.B warpleak\n" roff(rest()) "\n.SH COMMANDS"
    } else if (paragraph == 2 && match($0, /^ +[^ ]+/)) {
        print ".TP 12\n.B " $1
        line(rest())
    }
    next
}

match($0, /^usage: /) {
    if (part == "command") {
        print ".SH \"" toupper($3) "\"\n.B " roff(rest()) "\n.PP"
    }
    next
}

/^examples:$/ {
    print ".SS Examples\n.RS\n.EX"
    examples = 1
    next
}

!examples && match($0, /^  --[^ ]+/) {
    flag = $1
    $0 = rest()
    value = match($0, /^ ('[^']*'|[^ ]+)/) ? substr($0, 2, RLENGTH - 1) : ""
    print ".TP\n\\fB" roff(flag) "\\fR" (value == "" ? "" : " \\fI" roff(value) "\\fR")
    $0 = value == "" ? $0 : rest()
    if (NF > 0) {
        line($0)
    }
    next
}

(paragraph > 1 || part == "flags") && /^[a-z].*:$/ {
    if (part == "command") {
        print ".SS \"" toupper(substr($0, 1, 1)) substr($0, 2, length($0) - 2) "\""
    }
    next
}

{
    line($0)
}
