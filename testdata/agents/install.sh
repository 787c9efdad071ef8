#!/bin/sh
# Installs the agents that this package drives, from their makers' npm and PyPI
# packages, and links them into DIR/bin. Versions already there are kept.
#
# Usage: install.sh [DIR]
#
# DIR defaults to $KNACK_AGENTS_DIR, then to knack-agents in the temp folder.
# Needs npm, and Python 3.10 to 3.12 as $PYTHON or python3. If Node is older than
# 22.19, micromamba must be there to install a newer one in DIR.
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
agent copilot from_npm @github/copilot 1.0.102 node_modules/.bin
agent gemini from_npm @google/gemini-cli 0.72.0 node_modules/.bin
agent opencode from_npm opencode-ai 1.19.5 node_modules/.bin
agent opencode2 from_npm @opencode/cli 2.2.5 node_modules/.bin
agent pi from_npm @earendil-works/pi-coding-agent 1.11.0 node_modules/.bin
agent qwen from_npm @qwen-code/qwen-code 0.24.4 node_modules/.bin

# OpenCode downloads ripgrep unless it finds one, and Codex ships one.
ln -sf "$(find "$dir"/codex-*/ -type f -name rg | head -n 1)" "$dir/bin/rg"
# The tests' PATH holds little but DIR/bin, and Codex starts through Node.
node=$(node -p process.execPath)
# pi and Qwen Code need Node 22.19 or later.
if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 22019 ? 1 : 0)'; then
	node=$dir/nodejs/bin/node
	if [ ! -x "$node" ] && ! micromamba create --quiet --yes --prefix "$dir/nodejs" --channel conda-forge nodejs=22; then
		echo 'pi and Qwen Code need Node 22.19 or later: put it on the PATH, or install micromamba' >&2
		exit 1
	fi
fi
ln -sf "$node" "$dir/bin/node"
