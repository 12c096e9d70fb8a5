"""Three hosts on a bridge, each with its own namespaces. Nothing leads out of them."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from cluster_jobs import PATIENCE

HOSTS = ("node1", "node2", "node3")


def entering(process):
    return ["nsenter", f"--target={process}", "--preserve-credentials", "-U", "-n", "-m", "-u"]


def power_off(holder):
    """Ends what a launcher left on a host that it could not reach."""
    network = Path(f"/proc/{holder}/ns/net").readlink()
    assert network != Path("/proc/self/ns/net").readlink()
    for link in (process / "ns/net" for process in Path("/proc").glob("[0-9]*")):
        with suppress(OSError):
            if link.readlink() == network:
                os.kill(int(link.parts[2]), signal.SIGKILL)


class Cluster:
    """Launchers run on the head, which holds the bridge."""

    def __init__(self, folder, cleanup):
        self.cleanup = cleanup
        names = folder / "hosts"
        names.write_text(
            "127.0.0.1 localhost\n10.0.0.254 head\n"
            + "".join(f"10.0.0.{number} {host}\n" for number, host in enumerate(HOSTS, 1))
        )
        self.head = entering(self.make_host(["unshare", "--map-root-user"], "head"))
        self.run(
            self.head,
            f"mount --bind '{names}' /etc/hosts; ip link add switch type bridge;"
            "ip address add 10.0.0.254/24 dev switch; ip link set switch up",
        )
        cases = "".join(self.add_host(number, host) for number, host in enumerate(HOSTS, 1))
        # Stands in for ssh.
        self.shell = folder / "remote-shell"
        self.shell.write_text(
            '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\n'
            f"host=$1; shift\ncase $host in\n{cases}esac\nexit 255\n"
        )
        self.shell.chmod(0o755)

    def make_host(self, unshare, name):
        # UCX finds its devices in /sys, which shows the namespace that mounted it.
        script = f"mount -t sysfs sysfs /sys; hostname {name}; ip link set lo up; echo; exec cat"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        holder = self.cleanup.enter_context(
            subprocess.Popen([*unshare, "-n", "-m", "-u", "sh", "-ec", script], **pipes)
        )
        if not holder.stdout.readline():
            pytest.skip(f"namespaces cannot be made: {holder.stderr.read().decode()}")
        self.cleanup.callback(power_off, holder.pid)
        return holder.pid

    def add_host(self, number, name):
        holder = self.make_host([*self.head, "unshare"], name)
        self.run(
            self.head,
            f"ip link add {name} type veth peer name eth0 netns {holder};"
            f"ip link set {name} master switch up",
        )
        self.run(
            entering(holder), f"ip address add 10.0.0.{number}/24 dev eth0; ip link set eth0 up"
        )
        # The kernel takes a moment to mark a link as running, and UCX skips one that is not.
        for place, device in ((entering(holder), "eth0"), (self.head, name)):
            self.run(
                place, f"until ip link show {device} | grep -q 'state UP'; do sleep 0.05; done"
            )
        return f'{name}) exec nsenter --target={holder} -n -m -u sh -c "$*";;\n'

    def run(self, place, script):
        result = subprocess.run(
            [*place, "sh", "-ec", script], capture_output=True, text=True, timeout=PATIENCE
        )
        if result.returncode != 0:
            pytest.skip(f"a network cannot be made: {result.stderr}")

    def cut(self, host):
        """Pulls its cable at the switch."""
        subprocess.run([*self.head, "ip", "link", "set", host, "down"], check=True)


@pytest.fixture
def cluster(tmp_path):
    for tool in ("unshare", "nsenter", "ip", "mount", "hostname"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not on PATH")
    with ExitStack() as cleanup:
        yield Cluster(tmp_path, cleanup)
