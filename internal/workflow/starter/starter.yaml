# yaml-language-server: $schema=https://raw.githubusercontent.com/bench/bench/main/docs/suite.schema.json
#
# Each task runs with the skill and without it. Paths are relative to this file,
# which no agent sees.
name: NAME
skill: SKILL

# If the tasks need a repository to work in, or its built program:
# target: {repo: https://example.com/tool.git, ref: v1.0.0, bin: tool}

tasks:
  # This one only shows the form. Replace it with four or more real jobs that the
  # skill should help with. Ask as a user would, and do not name the skill.
  - name: example
    prompt: Sort the lines of fruit.txt alphabetically, and write them to sorted.txt.

    # What the workspace starts with. A path copies a file, or a folder's contents.
    files:
      - {to: fruit.txt, text: "pear\napple\nfig\n"}

    # The score is the weighted share of the checks that a run meets.
    checks:
      - name: written
        exists: sorted.txt
      - name: in order
        run: printf 'apple\nfig\npear\n' | diff - sorted.txt
        weight: 3
      # - ran: {program: sort}           # a command in the transcript
      # - answer: (?i)sorted             # a regular expression on the final answer
      # - judge: Says what was changed.  # prose, for a model to decide

    # One way to do the task, with which `bench verify` tests the checks.
    solution: sort fruit.txt >sorted.txt
