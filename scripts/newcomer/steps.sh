# shellcheck shell=bash
# What a new user types, in the checkout in the clean root. Commands come from the pages and the
# examples' headers themselves, so a page that is wrong fails its step. Later steps need earlier ones.
set -uo pipefail
source scripts/setup.sh

steps=(demo program pip test deb examples docs fragments)
checkout=$PWD

# sample PAGE LANGUAGE TEXT prints the page's block of code that holds the text.
sample() {
  awk -v fence='```'"$2" -v text="$3" '
    $0 == fence { inside = 1; block = ""; next }
    inside && $0 == "```" { inside = 0; if (index(block, text)) { printf "%s", block; found = 1; exit } }
    inside { block = block $0 "\n" }
    END { if (!found) { print FILENAME " has no sample with: " text > "/dev/stderr"; exit 1 } }
  ' "$checkout/$1"
}

# Runs the commands on stdin, with the install for PREFIX. A failure inside "a && b" counts too.
type_in() {
  local commands
  commands=$(sed "s| && |; |g; s|PREFIX|$HOME/opt/transom|g")
  [[ $commands ]]
  timeout 1800 bash -exc "$commands" </dev/null
}

follow() { sample "$1" sh "$2" | type_in; }

use_install() { PATH=~/opt/transom/bin:$PATH; }
use_python() { PATH=$checkout/.venv/bin:$PATH; }

in_scratch_folder() {
  cd "$(mktemp -d)" || return
  ln -s "$checkout/build" .
  cp -r "$checkout/examples" .
}

step_demo() { scripts/demo; }

step_program() {
  cp examples/c/task_counter.c program.c
  follow README.md program.c
  rm program program.c
  ~/opt/transom/bin/transom-info
}

step_pip() {
  follow README.md "pip install"
  use_python
  mpiexec --timeout 60 -n 4 python examples/python/histogram.py
}

step_test() { scripts/test; }

step_deb() {
  follow docs/building.md cpack
  in_scratch_folder
  cp examples/c/task_counter.c app.c
  follow docs/migrating.md app.c
  ldd app | grep /opt/transom/
  sudo apt-get -qq remove transom
  [[ ! -e /opt/transom ]]
}

step_examples() {
  local example
  # scripts/test has added the other languages.
  cmake --install build --prefix ~/opt/transom >/dev/null
  use_python
  use_install
  in_scratch_folder
  for example in examples/*/*; do
    (
      cd "$(dirname "$example")" || exit
      grep -oE '\bmpi(cc|fort|javac|exec) .*' "$(basename "$example")" | type_in
    )
  done
}

step_docs() {
  use_python
  use_install
  in_scratch_folder
  mpicc examples/c/halo.c -o halo -lm
  for name in program server worker; do cp halo $name; done
  follow docs/launcher.md ./halo
  follow docs/profiling.md --profile
  grep -q MPI_Put run.html
  python -m json.tool run.json | grep -c MPI_Put
  follow docs/fortran.md mpifort
  follow docs/java.md mpijavac
  sample docs/python.md python "import numpy" >sample.py
  mpiexec --timeout 60 -n 4 python sample.py
}

# The samples that are not whole programs, each inside the least that makes it one.
step_fragments() {
  use_python
  use_install
  in_scratch_folder
  cat >notified.c <<END
#include <mpi.h>
int main(void) {
  int rank, n = 2;
  double row[] = {3, 4}, *mine;
  MPI_Count count;
  MPI_Win win;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof row, sizeof *row, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
  $(sample docs/notified-rma.md c MPIX_Put_notify)
  const int wrong = rank == 1 && (count != 1 || mine[1] != 4);
  MPI_Win_free(&win);
  MPI_Finalize();
  return wrong;
}
END
  mpicc -Werror notified.c -o notified
  mpiexec --timeout 60 -n 2 ./notified

  cat >notified.py <<END
import numpy as np
from transom import MPI
data, mine, right = np.ones(2), np.zeros(2), 1 - MPI.COMM_WORLD.rank
win = MPI.Win.Create(mine, comm=MPI.COMM_WORLD)
$(sample docs/python.md python Put_notify)
assert mine.sum() == 2
win.Unlock_all()
win.Free()
END
  mpiexec --timeout 60 -n 2 python notified.py

  cat >Ticket.java <<END
import java.nio.LongBuffer;
import mpi.*;
class Ticket {
  public static void main(String[] words) throws MPIException {
    MPI.Init(words);
    int n = 1;
    LongBuffer one = MPI.newLongBuffer(1).put(0, 1), ticket = MPI.newLongBuffer(1);
    $(sample docs/java.md java Win.allocate)
    System.out.println(ticket.get(0));
    MPI.Finalize();
  }
}
END
  mpijavac Ticket.java
  mpiexec --timeout 60 -n 2 java -cp ".:$HOME/opt/transom/share/java/mpi.jar" Ticket >tickets
  sort tickets | diff - <(seq 0 1)
}

(($#)) || set -- "${steps[@]}"
failed=()
for name; do
  step "newcomer: $name"
  # Not part of a condition, in which the shell would ignore -e.
  (
    set -e
    "step_$name"
  )
  # shellcheck disable=SC2181
  (($? == 0)) || failed+=("$name")
done
if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
step "All passed: $*"
