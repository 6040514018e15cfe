#!/usr/bin/env bash
# Runs bench as the action's inputs say, and adds its report to the job summary.
set -euo pipefail

args=()
each_line() { # FLAG TEXT
	local line
	while read -r line; do
		line=${line%$'\r'}
		[[ -z $line ]] || args+=("$1$line")
	done <<<"$2"
}

case $INPUT_MODE in
replay)
	args+=(replay)
	each_line '' "$INPUT_RESULTS"
	;;
run) args+=(run --yes --html --out "$INPUT_RESULTS") ;;
merge)
	bench merge "$INPUT_RESULTS" --out "$INPUT_RESULTS/merged"
	args+=(replay "$INPUT_RESULTS/merged")
	;;
*)
	echo "mode must be replay, run or merge" >&2
	exit 2
	;;
esac
each_line --require= "$INPUT_REQUIRE"
words=$(xargs printf '%s\n' <<<"$INPUT_ARGS") # xargs follows quotes and expands nothing
each_line '' "$words"

# The report quotes agents, so the runner must not take its lines for commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT
bench "${args[@]}" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

if [[ $INPUT_MODE == run && -n ${INPUT_REQUIRE//[[:space:]]/} && ! -e $INPUT_RESULTS/experiment.json ]]; then
	echo "nothing was recorded in $INPUT_RESULTS, so no gate can hold; take --dry-run or --out from args" >&2
	exit 1
fi
