#!/bin/sh
# usage: example.sh PREFIX JAVA SOURCE
# Builds the example as a user would, and runs it: with no jar named, and then with the jar away
# from its install, as in Maven.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/with space"
cd "$scratch/with space"

"$1/bin/mpijavac" -cp . -d . "$3"
"$1/bin/mpiexec" -n 2 "$2" Histogram | grep '^12: [1-9]'
mkdir classes
mv Histogram.class classes
"$1/bin/mpiexec" -n 1 "$2" --add-modules java.logging -cp classes Histogram : \
  -n 1 "$2" --class-path=classes Histogram | grep '^12: [1-9]'
cp "$1/share/java/mpi.jar" .
"$1/bin/mpiexec" -n 2 "$2" -cp classes:mpi.jar Histogram >output
grep '^12: [1-9]' output
