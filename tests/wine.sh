#!/usr/bin/env bash
# Runs tests/on_windows.py under Wine, on the pinned Windows wheels. It needs wine, uv and GNU ld.
# Usage: tests/wine.sh FOLDER_OF_A_WINDOWS_PYTHON SCRATCH_FOLDER
set -euo pipefail
python=$(realpath "${1:?Name a folder with python.exe in it.}")/python.exe
scratch=$(realpath --canonicalize-missing "${2:?Name a scratch folder.}")
cd "$(dirname "$0")/.."

mkdir -p "$scratch"
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all
# NumPy needs the C runtime that comes with conda-forge's Python: Wine's own lacks functions.
# So does its WMI, which the module `platform` can do without. The rest would open dialogs.
export WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox=d;winedbg.exe=d;mscoree=d;mshtml=d"
trap 'wineserver --kill || true' EXIT # ends the processes of this prefix only
wine winecfg -v win10

# Wheels written in Rust take random bytes from a DLL that Wine 8 lacks. This one only forwards.
dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$dll" ]; then
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/forward.def"
  ld -m i386pep --shared --entry 0 -o "$dll" "$scratch/forward.def"
fi

# Under Wine, Python does not start where its output is a file.
windows_python() { wine "$python" "$@" </dev/null 2> >(cat >&2) | cat; }

# Wine 8 lacks CopyFile2, which venv and pip need from Python 3.12 on, so uv installs from outside.
version=$(windows_python -c 'import sys; print(*sys.version_info[:2], sep=".", end="")')
rm -rf "$scratch/packages"
uv pip install --quiet --target "$scratch/packages" --python-platform windows \
  --python-version "$version" --constraint constraints.txt --only-binary :all: \
  --no-binary pykinect2 --no-binary gaitway . pytest pytest-timeout

PYTHONPATH=$(winepath --windows "$scratch/packages") windows_python -m tests.on_windows
