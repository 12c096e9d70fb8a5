"""The PMI-1 client against what other launchers do and mpiexec does not."""

import os
import socket
import subprocess

from jobs import PATIENCE, PROBE

FIXED_REPLIES = {
    "init": "cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1",
    "get_maxes": "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024",
    "get_appnum": "cmd=appnum rc=0 appnum=-1",
    "get_my_kvsname": f"cmd=my_kvsname rc=0 kvsname={'k' * 255}",
    "barrier_in": "cmd=barrier_out rc=0",
    "put": "cmd=put_result rc=0",
}


def test_short_requests_no_mapping_and_a_socket_that_does_not_block():
    ours, theirs = socket.socketpair()
    ours.settimeout(PATIENCE)
    theirs.setblocking(False)
    variables = {**os.environ, "PMI_FD": str(theirs.fileno()), "PMI_RANK": "0", "PMI_SIZE": "1"}
    command = [PROBE, "exchange", "identify"]
    options = {"env": variables, "pass_fds": [theirs.fileno()], "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as rank, ours, ours.makefile() as requests:
        theirs.close()
        values = {}
        for line in requests:
            assert len(line) < 1024, "Slurm would cut this request in two"
            fields = dict(word.split("=", 1) for word in line.split())
            reply = FIXED_REPLIES.get(fields["cmd"], "cmd=get_result rc=1")
            if fields["cmd"] == "put":
                values[fields["key"]] = fields["value"]
            elif fields.get("key") in values:
                reply = f"cmd=get_result rc=0 value={values[fields['key']]}"
            ours.sendall(f"{reply}\n".encode())
        assert rank.stdout.read() == b"0/1 host 0 program 0\n"
