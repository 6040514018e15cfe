#!/usr/bin/env bash
# Builds bench without changing the Go that the rest of the job sees.
set -euo pipefail

case $1 in
find) # A Go from 1.21 on fetches the release that bench needs, for one command alone.
	if GOTOOLCHAIN=auto go -C "$GITHUB_ACTION_PATH" list -m >/dev/null; then
		echo usable=true
	fi >>"$GITHUB_OUTPUT"
	printf 'program=%s\ntoolchain=%s\n' "$(command -v go)" "${GOTOOLCHAIN-}" >>"$GITHUB_OUTPUT"
	;;
build)
	GOTOOLCHAIN=auto CGO_ENABLED=0 go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/bench-bin/" ./cmd/bench
	echo "$RUNNER_TEMP/bench-bin" >>"$GITHUB_PATH"
	;;
restore) # setup-go has put its Go first on PATH, and has set GOTOOLCHAIN=local.
	echo "GOTOOLCHAIN=$JOB_TOOLCHAIN" >>"$GITHUB_ENV"
	if [[ -n $JOB_GO ]]; then
		# Its own folder may be /usr/bin, which at the front of PATH would hide the job's other tools.
		links=$RUNNER_TEMP/job-go
		mkdir -p "$links"
		[[ $JOB_GO == "$links/go" ]] || ln -sf "$JOB_GO" "$links/go"
		echo "$links" >>"$GITHUB_PATH"
	fi
	;;
esac
