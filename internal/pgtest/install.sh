#!/bin/sh
# Prints the folder of the programs of a PostgreSQL that has pgvector. That is $POSTGRES_BIN,
# or else the installation of the pg_config on the PATH, or else conda-forge's, which it installs in DIR.
#
# Usage: install.sh DIR
set -eu

[ $# -eq 1 ] || { echo 'usage: install.sh DIR' >&2; exit 2; }

fail() {
	printf '%s\nhint: %s\n' "$1" "$2" >&2
	exit 1
}

# usable succeeds if a folder has the server, and its installation has pgvector.
usable() {
	[ -x "$1/initdb" ] && [ -x "$1/postgres" ] && [ -f "$("$1/pg_config" --sharedir 2>/dev/null)/extension/vector.control" ]
}

if [ -n "${POSTGRES_BIN-}" ]; then
	bin=$POSTGRES_BIN
	usable "$bin" || fail "POSTGRES_BIN is $bin, which is not a PostgreSQL with pgvector" \
		'name the folder that holds initdb, postgres and pg_config, and install pgvector for it'
elif ! { bin=$(pg_config --bindir 2>/dev/null) && usable "$bin"; }; then
	umask 022 # root runs the server as another user
	mkdir -p "$1"
	[ -O "$1" ] || fail "$1 belongs to another user" 'name a folder of your own with POSTGRES=DIR'
	dir=$(cd "$1" && pwd)
	bin=$dir/server/bin
	if [ ! -f "$dir/installed" ] || ! usable "$bin"; then
		command -v micromamba >/dev/null || fail 'no PostgreSQL with pgvector was found, and no micromamba to install one with' \
			'install micromamba; or install PostgreSQL and pgvector, and name the folder of its programs with POSTGRES_BIN=DIR'
		echo "installing PostgreSQL and pgvector in $dir" >&2
		rm -rf "$dir/server"
		HOME=$dir micromamba create -q -y -r "$dir/root" -p "$dir/server" --override-channels -c conda-forge postgresql=18 pgvector >&2
		touch "$dir/installed"
	fi
fi
cd "$bin" && pwd
