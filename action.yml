name: bench
description: Check that a skill still makes a coding agent better, from committed recordings or with live runs.
branding: {icon: bar-chart-2, color: blue}

inputs:
  mode:
    description: replay checks committed recordings, offline and for free. run starts agents, which costs money. merge joins shards and replays them.
    default: replay
  results:
    description: For replay, the recordings, one path a line. For run, the new results folder. For merge, the folder of shards.
    default: results
  require:
    description: Gates, one rule a line, such as better or rounds<=-10%.
    default: ''
  args:
    description: More flags, quoted as in a shell. Nothing in them is expanded.
    default: ''

runs:
  using: composite
  steps:
    - name: Look for Go
      id: go
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/go.sh" find
    - uses: actions/setup-go@v6
      if: steps.go.outputs.usable != 'true'
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build bench
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/go.sh" build
    - name: Give the job its own Go back
      if: steps.go.outputs.usable != 'true'
      shell: bash
      env:
        JOB_GO: ${{ steps.go.outputs.program }}
        JOB_TOOLCHAIN: ${{ steps.go.outputs.toolchain }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/go.sh" restore
    - name: Set up the sandbox
      if: inputs.mode == 'run' && runner.os == 'Linux'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/sandbox.sh"
    - name: bench ${{ inputs.mode }}
      shell: bash
      # Inputs travel as variables, so that none is ever read as a command.
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/bench.sh"
