#!/bin/sh
# usage: example.sh PREFIX JAVA FOLDER
# Builds the examples as a user would, and runs them: with no jar named, and then with the jar away
# from its install, as in Maven.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/with space"
cd "$scratch/with space"

"$1/bin/mpijavac" -cp . -d . "$3"/*.java
"$1/bin/mpiexec" -n 3 "$2" Checkpoint counts | grep '^100 of the first 1000 '
"$1/bin/mpiexec" -n 2 "$2" Checkpoint counts | grep '^200 of the first 2000 '
# The squares of 1, 49, 51 and 99 end in 01.
[ "$(od -An -j8 -N8 -td8 counts)" -eq 80 ]
"$1/bin/mpiexec" -n 2 "$2" Histogram | grep '^12: [1-9]'
mkdir classes
mv Histogram.class classes
"$1/bin/mpiexec" -n 1 "$2" --add-modules java.logging -cp classes Histogram : \
  -n 1 "$2" --class-path=classes Histogram | grep '^12: [1-9]'
cp "$1/share/java/mpi.jar" .
"$1/bin/mpiexec" -n 2 "$2" -cp classes:mpi.jar Histogram >output
grep '^12: [1-9]' output
