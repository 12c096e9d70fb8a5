import textwrap

import pytest

pytest.register_assert_rewrite("launching")

PRELUDE = "import os, sys, numpy as np\nfrom transom import MPI, Window\ncomm = MPI.COMM_WORLD\n"


@pytest.fixture
def script(tmp_path):
    def write(text, prelude=PRELUDE):
        (tmp_path / "script.py").write_text(prelude + textwrap.dedent(text))
        return tmp_path / "script.py"

    return write
