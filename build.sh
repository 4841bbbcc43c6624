#!/usr/bin/env bash
# Builds, serves, tests or measures tasklib. Each form installs what it needs into this folder.
set -euo pipefail
cd "$(dirname "$0")"
unset PYTHONDONTWRITEBYTECODE # Packages are compiled as they are first imported, not when installed.

usage() {
  cat <<'TEXT'
./build.sh                   write dist/
./build.sh serve [PORT]      build, then serve dist/ on loopback
./build.sh package           write the wheel, the sdist and the npm tarball into build/packages
./build.sh test --quick      build, lint, type-check, and test with no browser and no real model
./build.sh test [PYTEST...]  also test real models, on CPython and in Chromium
./build.sh test --heavy      also convert checkpoints, and build packages and apps
./build.sh bench [NAME...]   build, then measure against other libraries
TEXT
}

fail() {
  echo "build.sh: $*" >&2
  exit 1
}

# once STAMP COMMAND...: run the command unless it has already run for today's list of dependencies.
once() {
  local stamp=$1 state
  shift
  state=$(cat pyproject.toml package-lock.json | cksum)
  [[ -f $stamp && $(<"$stamp") == "$state" ]] && return
  "$@"
  echo "$state" >"$stamp"
}

# install PYTHON VENV PIP_ARGUMENTS...
install() {
  local python=$1 venv=$2
  shift 2
  echo "Installing into $venv: $*"
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
  "$venv/bin/pip" install -qq 'pip>=25.1' # For dependency groups.
  "$venv/bin/pip" install -qq --no-compile "$@"
}

# together FUNCTION...: run them at the same time, and fail if one does.
together() {
  local step job jobs=() status=0
  for step; do
    "$step" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || status=$?
  done
  return $status
}

check_tools() {
  "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "Python 3.11 or newer is needed. Set PYTHON to one."
  node -e 'process.exit(+(parseInt(process.versions.node) < 20))' || fail "Node 20 or newer is needed."
}

write_dist() {
  [[ -f dist/hashes.json ]] || rm -rf dist
  TASKLIB_CACHE=build/cache .venv/bin/tasklib vendor dist --playground
}

build() {
  check_tools
  once .venv/.build install "$PYTHON" .venv --editable .
  write_dist
}

install_browser() {
  if ! command -v chromedriver >/dev/null && command -v apt-get >/dev/null && [[ $EUID == 0 ]]; then
    echo "Installing Chromium and its driver."
    mkdir -p build
    (apt-get update && apt-get install -y chromium chromium-driver) >build/apt.log 2>&1 || true
  fi
}

find_browser() {
  export SE_AVOID_STATS=true
  # With no driver on the path, Selenium fetches one, and Chrome for Testing too if there is no browser.
  if SE_CHROMEDRIVER=${SE_CHROMEDRIVER:-$(command -v chromedriver)}; then
    export SE_CHROMEDRIVER SE_OFFLINE=true
  fi
}

install_test_tools() {
  check_tools
  once node_modules/.installed npm ci --no-audit --no-fund --loglevel=error
  once .venv/.test install "$PYTHON" .venv --editable '.[tflite,onnx,media]' --group test "$BUILD_FRONTEND"
}

prepare_benchmarks() {
  install_test_tools
  write_dist
}

prepare_kserve() {
  once build/venv-kserve/.test install "$PYTHON" build/venv-kserve --group kserve
}

prepare_conversion() {
  once build/venv-convert/.test install "$PYTHON" build/venv-convert --editable '.[convert]' --group convert
}

prepare_exporters() {
  once build/venv-exporters/.test install "$PYTHON" build/venv-exporters --group exporters
  once build/venv-exporters/.alone install "$PYTHON" build/venv-exporters --no-deps --group exporters-alone
}

prepare_triton() {
  once build/venv-triton/.test install "$PYTHON" build/venv-triton --group triton
}

prepare_openvino() {
  once build/venv-openvino/.test install "$PYTHON" build/venv-openvino --editable . --group openvino
}

prepare_clusters() {
  once build/venv-clusters/.test install "$PYTHON" build/venv-clusters --editable '.[tflite]' --group clusters
}

prepare_sahi() {
  once build/venv-sahi/.test install "$PYTHON" build/venv-sahi --editable '.[tflite,onnx]' --group sahi
  once build/venv-sahi/.alone install "$PYTHON" build/venv-sahi --no-deps --group sahi-alone
}

prepare_jupyterlite() {
  once build/venv-jupyterlite/.test install "$PYTHON" build/venv-jupyterlite --group jupyterlite
}

# The oldest release of each dependency that pyproject.toml admits.
prepare_floors() {
  mkdir -p build
  sed -n '1,/^\[project.scripts/p' pyproject.toml | grep -Eo '[a-z-]+>=[0-9.]+' |
    sed -E 's/>=([0-9]+)$/>=\1.0/; s/>=(.*)/==\1.*/' >build/floors.txt
  once build/venv-floors/.test install "$PYTHON" build/venv-floors --constraint build/floors.txt \
    --editable '.[tflite,onnx,media]' --group floors
}

test_floors() {
  build/venv-floors/bin/pytest -q -o addopts=-ra "$@" tests/native/test_{media,pictures}.py \
    tests/native/tflite/test_goldens.py tests/native/test_sound.py::test_the_reference_texts_and_their_times
}

lint() {
  .venv/bin/ruff check .
  .venv/bin/ruff format --check .
  .venv/bin/mypy
  .venv/bin/lint-imports --no-cache --no-logo
  node_modules/.bin/biome ci --error-on-warnings
  TASKLIB_CACHE=build/cache .venv/bin/python -m tools.lint_inputs
  node_modules/.bin/tsc
  node --test --test-reporter=dot tests/js/*.test.js
}

# tflite-runtime and the original Task Library, our oracle, exist only for Python 3.11 on Linux.
prepare_tflite_runtime() {
  local venv=build/venv-tflite-runtime python
  for python in "$PYTHON" python3.11; do
    if "$python" -c 'import sys; sys.exit((sys.version_info[:2], sys.platform) != ((3, 11), "linux"))' 2>/dev/null; then
      once $venv/.test install "$python" $venv --editable '.[tflite-runtime]' --group oracle
      return
    fi
  done
  echo "Leaving out tflite-runtime and the Task Library: they need Python 3.11 on Linux."
}

# This needs only the first environment, so it runs while the others install.
build_and_lint() {
  install_test_tools
  together write_dist lint
}

run_tests() {
  local steps=(build_and_lint) everything=false
  [[ $* == *--quick* ]] || steps+=(install_browser prepare_kserve)
  [[ " $* " =~ ^(\ --heavy|\ --no-skips)*\ +$ ]] && everything=true # No tests were picked.
  [[ $* == *--heavy* ]] && steps+=(prepare_conversion prepare_exporters prepare_triton prepare_jupyterlite)
  [[ $* == *--heavy* ]] && steps+=(prepare_openvino prepare_clusters)
  $everything && steps+=(prepare_tflite_runtime)
  $everything && [[ $* == *--heavy* ]] && steps+=(prepare_floors)
  together "${steps[@]}"
  find_browser
  if [[ ${steps[*]} == *prepare_floors* ]]; then
    test_floors "$@"
  fi
  if $everything && [[ -d build/venv-tflite-runtime || $* == *--no-skips* ]]; then
    build/venv-tflite-runtime/bin/pytest -q -o addopts=-ra tests/native/tflite tests/native/task_library "$@"
  fi
  .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@"
}

PYTHON=${PYTHON:-python3}
BUILD_FRONTEND='build==1.*'
case ${1:-build} in
build)
  build
  ;;
serve)
  build
  exec .venv/bin/tasklib serve dist --port "${2:-8000}"
  ;;
package)
  check_tools
  once .venv/.package install "$PYTHON" .venv --editable . "$BUILD_FRONTEND"
  TASKLIB_CACHE=build/cache .venv/bin/python -m tools.package
  ;;
test)
  run_tests "${@:2}"
  ;;
bench)
  together prepare_benchmarks install_browser prepare_conversion prepare_tflite_runtime prepare_sahi
  find_browser
  .venv/bin/python -m benchmarks "${@:2}"
  ;;
-h | --help | help)
  usage
  ;;
*)
  usage >&2
  exit 2
  ;;
esac
