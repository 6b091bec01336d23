# shellcheck shell=bash
# For scripts made of steps: functions named step_NAME.

fail() {
  echo "error: $*" >&2
  return 1
}

# Runs every named step, even after one has failed, and ends with a summary.
run_steps() {
  local name started outcome summary='' status=0
  for name; do
    declare -F "step_$name" >/dev/null || fail "There is no step named '$name'." || return
  done
  for name; do
    printf '\n== %s\n' "$name"
    started=$SECONDS
    if "step_$name"; then
      outcome=passed
    else
      outcome=FAILED
      status=1
    fi
    summary+=$(printf '\n%-13s %s  %4d s' "$name" $outcome $((SECONDS - started)))
  done
  echo "$summary"
  return $status
}
