# shellcheck shell=bash disable=SC2034,SC2154
# Redis, with an append-only file so that a restart keeps its lists and streams.
port_offset=10
packages=(redis-server)

launch() { spawn redis redis-server --bind 127.0.0.1 --port "$port" --save '' --appendonly yes --dir "$dir"; }

answers() { [ "$(client ping)" = PONG ]; }

client() { redis-cli -h 127.0.0.1 -p "$port" "$@"; }
