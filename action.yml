name: proflint
description: Say what wastes time in a machine-learning profile, and fail on a slowdown.
branding: {icon: activity, color: orange}

inputs:
  profile:
    description: The profile's files, folders or patterns, one a line.
    default: ""
  command:
    description: In place of a profile, a shell command that starts a Python job for proflint to record.
    default: ""
  against:
    description: A branch, tag or commit of `origin`. The command runs there too, in turns, and may not be slower.
    default: ""
  baseline:
    description: Snapshots, folders, profiles or patterns to compare with, one a line.
    default: ""
  keep:
    description: If true, a run that passes is added to the baseline, which is one folder.
    default: "false"
  comment:
    description: If true, one comment on the pull request holds the latest report.
    default: "true"
  fail-on:
    description: "The least severity that fails the job: error, warning, note or never."
    default: error
  args:
    description: Further arguments of proflint, quoted as in a shell. Nothing in them is expanded.
    default: ""
  reports:
    description: The folder for report.html, report.json, report.md and report.sarif.
    default: proflint-reports
  wheel:
    description: A wheel of proflint to install, or a pattern that matches one for each architecture.
    default: ""

runs:
  using: composite
  steps:
    - id: find
      name: Find or install proflint
      shell: bash
      env:
        INPUT_WHEEL: ${{ inputs.wheel }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: |
        bash "$GITHUB_ACTION_PATH/tools/action/install.sh"

    - name: Keep compiled objects between runs
      if: steps.find.outputs.sources
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/proflint-ccache
        key: proflint-${{ runner.os }}-${{ runner.arch }}-${{ steps.find.outputs.sources }}
        restore-keys: proflint-${{ runner.os }}-${{ runner.arch }}-

    - id: build
      name: Build proflint
      if: steps.find.outputs.sources
      shell: bash
      run: |
        CCACHE_DIR=$RUNNER_TEMP/proflint-ccache bash "$GITHUB_ACTION_PATH/tools/dev" build
        echo "$GITHUB_ACTION_PATH/build/bin" >>"$GITHUB_PATH"

    - id: check
      name: Check the profile
      shell: bash
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
      run: |
        bash "$GITHUB_ACTION_PATH/tools/action/check.sh"

    - id: comment
      name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        INPUT_REPORTS: ${{ inputs.reports }}
        COMMENT: ${{ steps.check.outputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        GITHUB_TOKEN: ${{ github.token }}
      run: |
        bash "$GITHUB_ACTION_PATH/tools/action/comment.sh"
