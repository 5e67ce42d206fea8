#!/bin/sh
# Fails unless this machine has each program of the list, in the version that follows its name.
status=0
while read -r program wanted; do
  found=$(LC_ALL=C "$program" --version 2>&1 | head -n 1)
  [ "$found" = "$wanted" ] || { echo "$program: the worker has '$found', not '$wanted'" && status=1; }
done < "$1"
exit $status
