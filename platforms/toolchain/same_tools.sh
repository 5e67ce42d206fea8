#!/bin/sh
# Fails unless this machine has the tools and libraries that the given versions.json records.
cd "$(dirname "$1")" || exit
exec /usr/bin/python3 -B -E -s -m platforms.toolchain.record_tools check versions.json
