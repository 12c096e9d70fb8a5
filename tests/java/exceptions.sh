#!/bin/sh
# usage: exceptions.sh MPIEXEC JAVA CLASS_PATH
# An exception on one rank is printed and ends the job, unless the program catches it.
set -eu
mpiexec=$1 java=$2 class_path=$3

expect() {
  status=0
  output=$("$mpiexec" --timeout 90 -n 2 "$java" -XX:TieredStopAtLevel=1 -cp "$class_path" \
    Throws "$1" 2>&1) || status=$?
  printf '%s: status %s\n%s\n' "$1" "$status" "$output"
  [ "$status" -eq "$2" ]
  printf '%s\n' "$output" | grep -q "$3"
}

expect epoch 1 "the program's bug"
expect finally 1 "the program's bug"
expect caught 0 survived
expect close 0 "MPIException.*MPI_File_close"
