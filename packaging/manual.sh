#!/bin/sh
# Prints the man page, made from the program's own help: manual.sh PROGRAM DATA_FOLDER
set -eu
program=$1

# The help is fetched before it is converted, so that a program that fails stops the build.
convert() {
    part=$1
    shift
    help=$("$program" "$@")
    printf '%s\n' "$help" | awk -v part="$part" -f "$(dirname "$0")/manual.awk"
}

version=$("$program" --version)
commands=$(convert names --help)

printf '.TH WARPLEAK 1 "" "%s" "User Commands"\n.nh\n.ad l\n' "$version"
convert overview --help
hardware=
for command in $commands; do
    convert command "$command" --help
    if "$program" "$command" --help | grep -e '^  --help-hardware' >/dev/null; then
        hardware=${hardware:-$command}
    fi
done
printf '.SH "HARDWARE FLAGS"\nA command'"'"'s \\fB\\-\\-help\\-hardware\\fR lists those that it takes.\n'
convert flags "$hardware" --help-hardware
cat <<END
.SH "EXIT STATUS"
.TP
.B 0
The job ran, even if an attack found nothing.
.TP
.B 1
Bad data, or the job failed.
.TP
.B 2
Bad usage.
.SH FILES
.TP
.I $2/models/
The built-in GPUs. Copy one, change it, and name it with \\fB\\-\\-gpu\\fR.
.SH "SEE ALSO"
.BR gnuplot (1),
which draws the figures.
END
