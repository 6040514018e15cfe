#!/bin/sh
# Given no template, the mktemp of macOS ignores TMPDIR and uses a folder that the
# sandbox forbids. This script gives it a template in TMPDIR.
for arg; do
	shift
	case $arg in
	--directory) arg=-d ;;
	--quiet) arg=-q ;;
	--dry-run) arg=-u ;;
	esac
	set -- "$@" "$arg"
done
flags='' prefix=''
while getopts :dqut: option; do
	case $option in
	d | q | u) flags=${flags:--}$option ;;
	t) prefix=$OPTARG ;;
	*) exec /usr/bin/mktemp "$@" ;;
	esac
done
shift $((OPTIND - 1))
if [ $# = 0 ] || [ -n "$prefix" ]; then
	set -- "${TMPDIR%/}/${prefix:-tmp}.XXXXXXXXXX" "$@"
fi
exec /usr/bin/mktemp ${flags:+"$flags"} "$@"
