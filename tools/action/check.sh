#!/usr/bin/env bash
# The GitHub action's check. Each input of action.yml is in INPUT_NAME, and is never read as code,
# except for the job's command.
set -euo pipefail
shopt -s extglob globstar

refuse() {
  echo "::error title=proflint::$1"
  exit 2
}

# Sets `paths` to the paths and the patterns' matches, one a line, and `missing` to what is not there.
expand() {
  local line matches
  paths=() missing=()
  while read -r line; do
    [[ -n $line ]] || continue
    matches=("$line")
    [[ -e $line || -L $line ]] || mapfile -t matches < <(compgen -G "$line" | LC_ALL=C sort)
    paths+=("${matches[@]/#-/./-}")
    ((${#matches[@]})) || missing+=("$line")
  done <<<"$1"
}

add_profile() {
  expand "$INPUT_PROFILE"
  command+=("${paths[@]}" "${missing[@]}")
}

# Whether `paths` are more than folders that are empty but for hidden files, such as .gitkeep. A
# broken link, or a folder that cannot be read, is a baseline that something is wrong with.
holds_anything() {
  local path
  for path in "${paths[@]}"; do
    [[ -d $path ]] || return 0
    [[ -z $(find -L "$path" ! -type d ! -name '.*' -print -quit 2>&1) ]] || return 0
  done
  return 1
}

# With no file at all it is the first run. Where only some are missing, proflint says which.
add_baseline() {
  local path
  expand "$INPUT_BASELINE"
  if holds_anything; then
    [[ $INPUT_KEEP == false ]] || return 0 # `keep` already has its folder.
    for path in "${paths[@]}" "${missing[@]}"; do command+=("--baseline=$path"); done
  elif ((${#paths[@]} + ${#missing[@]})); then
    first_run="There is no baseline yet, so this run was compared with nothing. If there should be one, check the path in 'baseline'."
    echo "::warning title=proflint::$first_run"
    printf '> **First run.** %s\n\n' "$first_run" | tee -a "$GITHUB_STEP_SUMMARY" >"$comment/preface.md"
  fi
}

# Words as a shell splits them, with nothing expanded. A line that names a file needs no quotes.
add_arguments() {
  local line words
  while read -r line; do
    if [[ -e ${line#--+([a-z-])=} ]]; then
      command+=("$line")
    else
      xargs -r printf '%s\0' <<<"${line%\\}" >"$comment/words" || refuse "A quote in 'args' is not closed."
      mapfile -d '' words <"$comment/words"
      command+=("${words[@]}")
    fi
  done <<<"$INPUT_ARGS"
}

add_old_program() {
  local depth=()
  [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth=1)
  git fetch --no-tags "${depth[@]}" -- origin "$INPUT_AGAINST"
  OLD_TREE=$(mktemp -d "$RUNNER_TEMP/proflint-old-XXXXXX")
  git worktree add --detach "$OLD_TREE" FETCH_HEAD
  trap 'git worktree remove --force "$OLD_TREE"' EXIT
  export OLD_TREE
  # shellcheck disable=SC2016
  command+=(--against 'cd "$OLD_TREE" && exec bash -ec "$INPUT_COMMAND"')
}

# A new folder, so that a check that cannot finish leaves no older report to be posted.
comment=$(mktemp -d "$RUNNER_TEMP/proflint-comment-XXXXXX")
echo "comment=$comment" >>"$GITHUB_OUTPUT"

if [[ ${INPUT_PROFILE:+given} == "${INPUT_COMMAND:+given}" || -n $INPUT_PROFILE && -n $INPUT_AGAINST ]]; then
  refuse "Give either 'profile', or 'command' with or without 'against'."
fi
[[ $INPUT_KEEP == true || $INPUT_KEEP == false ]] || refuse "'keep' is true or false."
job=()
if [[ $INPUT_KEEP == true ]]; then
  read -r -d '' folder <<<"$INPUT_BASELINE" || true
  [[ -n $INPUT_PROFILE && -n $folder && $folder != *[$'\n*?']* ]] ||
    refuse "'keep' needs a 'profile', and one folder as its 'baseline'."
  command=(proflint keep "--baseline=$folder" "--commit=$GITHUB_SHA")
elif [[ -n $INPUT_COMMAND ]]; then
  command=(proflint run --stop) job=(-- bash -ec "$INPUT_COMMAND")
else
  command=(proflint check)
fi
add_profile
add_baseline
[[ -z $INPUT_AGAINST ]] || add_old_program
add_arguments
[[ " ${command[*]}" == *" --fail-on"* ]] || command+=(--fail-on "$INPUT_FAIL_ON")

status=0
"${command[@]}" --output github=/dev/stdout --output "markdown=$GITHUB_STEP_SUMMARY" \
  --output "markdown=$comment/report.md" --output "markdown=$INPUT_REPORTS/report.md" \
  --output "html=$INPUT_REPORTS/report.html" --output "json=$INPUT_REPORTS/report.json" \
  --output "sarif=$INPUT_REPORTS/report.sarif" "${job[@]}" || status=$?
[[ $status != 0 || -s $comment/report.md ]] ||
  refuse "proflint wrote no report, so nothing was checked. Does 'args' hold --help?"
if [[ $INPUT_KEEP == true && $status == 0 ]]; then
  proflint history --output "html=$INPUT_REPORTS/history.html" -- "$folder"
fi
exit "$status"
