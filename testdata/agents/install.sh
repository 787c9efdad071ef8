#!/bin/sh
# Installs the agents that this package drives, from their makers' npm and PyPI
# packages, and links them into DIR/bin. Versions already there are kept.
#
# Usage: install.sh [DIR]
#
# DIR defaults to $KNACK_AGENTS_DIR, then to knack-agents in the temp folder.
# Needs npm, and Python 3.10 to 3.12 as $PYTHON or python3.
set -eu

dir=${1:-${KNACK_AGENTS_DIR:-${TMPDIR:-/tmp}/knack-agents}}
mkdir -p "$dir/bin"
dir=$(cd "$dir" && pwd)

# A package's install script may start its agent, which must not see the real home.
from_npm() {
	config=$(npm config get userconfig)
	mkdir -p "$dir/home"
	HOME=$dir/home npm install --userconfig "$config" --prefix "$1" \
		--no-audit --no-fund --loglevel error "$2@$3"
}

from_pypi() {
	"${PYTHON:-python3}" -m venv "$1"
	"$1/bin/pip" install --quiet --disable-pip-version-check "$2==$3"
}

# agent PROGRAM INSTALLER PACKAGE VERSION BINDIR
agent() {
	prefix=$dir/$1-$4
	if [ ! -e "$prefix/.complete" ]; then
		echo "installing $3 $4" >&2
		mkdir -p "$prefix"
		"$2" "$prefix" "$3" "$4"
		touch "$prefix/.complete"
	fi
	ln -sf "$prefix/$5/$1" "$dir/bin/$1"
}

agent aider from_pypi aider-chat 0.86.2 bin
agent claude from_npm @anthropic-ai/claude-code 2.1.358 node_modules/.bin
agent codex from_npm @openai/codex 0.177.3 node_modules/.bin
agent gemini from_npm @google/gemini-cli 0.72.0 node_modules/.bin
agent opencode from_npm opencode-ai 1.19.5 node_modules/.bin
agent opencode2 from_npm @opencode/cli 2.2.5 node_modules/.bin

# OpenCode downloads ripgrep unless it finds one, and Codex ships one.
ln -sf "$(find "$dir"/codex-*/ -type f -name rg | head -n 1)" "$dir/bin/rg"
# The tests' PATH holds little but DIR/bin, and Codex starts through Node.
ln -sf "$(node -p process.execPath)" "$dir/bin/node"
