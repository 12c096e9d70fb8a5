"""Runs a command in an emulated machine whose RDMA adapter is Linux's Soft-RoCE.

The machine has no network. It boots Debian's kernel, which is kept in CACHE, and sees /usr, the
current folder and each shared folder, read-only. Its times mean nothing, but its packets are real.
"""

import argparse
import lzma
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MODULES = ("virtio_pci", "9pnet_virtio", "9p", "dummy", "crc32_generic", "rdma_rxe")
HOST_FILES = ("libibverbs.d", "passwd", "group", "ld.so.cache")
SHARE_OPTIONS = "ro,trans=virtio,cache=loose,msize=524288"
BEGINNING = "=== the command begins"
END = "=== the command's status is "

PREPARE_ADAPTER = """
export PATH=/usr/sbin:/usr/bin HOME=/tmp
ip link set lo up
ip link add carrier type dummy
ip address add 192.0.2.1/24 dev carrier
ip link set carrier mtu 4200 up
rdma link add rxe0 type rxe netdev carrier
chmod a+rw /dev/infiniband/*
ulimit -l unlimited
export UCX_NET_DEVICES=rxe0:1 UCX_TLS=rc_verbs,ud_verbs,self
# Soft-RoCE fills in a datagram's destination otherwise than UCX expects.
export UCX_UD_VERBS_ETH_DGID_CHECK=n
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def fetch_kernel(cache):
    """Returns the folder that the kernel's package is unpacked in, and its version."""
    folder = cache / "kernel"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        package = re.search(
            r"linux-image-\d\S+", output_of("apt-cache", "depends", "linux-image-amd64")
        )[0]
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            output_of("apt-get", "download", package, cwd=scratch)
            output_of("dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), f"{scratch}/files")
            output_of(
                "/sbin/depmod",
                "--basedir",
                f"{scratch}/files",
                package.removeprefix("linux-image-"),
            )
            Path(scratch, "files").rename(folder)
    return folder, next((folder / "lib/modules").iterdir()).name


def copy_modules(kernel, version, root):
    """Returns their paths in the guest, each after those that it needs."""
    listing = output_of(
        "/sbin/modprobe",
        "--dirname",
        kernel,
        "--set-version",
        version,
        "--show-depends",
        "--all",
        *MODULES,
    )
    paths = []
    for source in map(Path, dict.fromkeys(re.findall(r"^insmod (\S+)", listing, re.MULTILINE))):
        data = source.read_bytes()
        paths.append(f"/{source.name.removesuffix('.xz')}")
        (root / paths[-1][1:]).write_bytes(
            lzma.decompress(data) if source.suffix == ".xz" else data
        )
    return paths


def first_program(modules, folders, command):
    lines = ["#!/busybox sh"]
    for kind, place in (
        ("proc", "/proc"),
        ("sysfs", "/sys"),
        ("devtmpfs", "/dev"),
        ("tmpfs", "/dev/shm"),
        ("tmpfs", "/tmp"),
    ):
        lines += [f"/busybox mkdir -p {place}", f"/busybox mount -t {kind} none {place}"]
    lines += [f"/busybox insmod {module}" for module in modules]
    for number, folder in enumerate(folders):
        place = shlex.quote(str(folder))
        lines += [
            f"/busybox mkdir -p {place}",
            f"/busybox mount -t 9p -o {SHARE_OPTIONS} folder{number} {place}",
        ]
    lines += ["/busybox hostname guest", PREPARE_ADAPTER, f"cd {shlex.quote(str(Path.cwd()))}"]
    lines += [
        "echo",
        f'echo "{BEGINNING}"',
        shlex.join(command),
        f'echo "{END}$?"',
        "/busybox poweroff -f",
    ]
    return "\n".join(lines) + "\n"


def build_initrd(scratch, kernel, version, folders, command):
    root = scratch / "root"
    (root / "etc").mkdir(parents=True)
    shutil.copy("/bin/busybox", root)
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    output_of("cp", "-r", *(f"/etc/{name}" for name in HOST_FILES), root / "etc")
    (root / "etc/hosts").write_text("127.0.0.1 localhost guest\n")
    (root / "init").write_text(first_program(copy_modules(kernel, version, root), folders, command))
    (root / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    output_of("cpio", "--create", "--format=newc", "-O", scratch / "initrd", input=names, cwd=root)
    return scratch / "initrd"


def boot(image, initrd, folders, seconds):
    """Shows the command's output, and returns its status."""
    machine = [
        "timeout",
        "--foreground",
        str(seconds),
        "qemu-system-x86_64",
        "-accel",
        "tcg,thread=multi",
    ]
    machine += ["-cpu", "max", "-smp", "2", "-m", "2G", "-nic", "none", "-nographic", "-no-reboot"]
    machine += [
        "-kernel",
        image,
        "-initrd",
        initrd,
        "-append",
        "console=ttyS0 quiet panic=-1 mitigations=off",
    ]
    for number, folder in enumerate(folders):
        path = str(folder).replace(",", ",,")
        machine += [
            "-virtfs",
            f"local,path={path},mount_tag=folder{number},security_model=none,readonly=on",
        ]
    status = "the guest did not finish its command"
    with subprocess.Popen(
        machine, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as guest:
        has_begun = False
        for line in guest.stdout:
            if line.startswith(END):
                status, has_begun = int(line.removeprefix(END)), False
            elif has_begun:
                print(line, end="", flush=True)
            has_begun = has_begun or line.startswith(BEGINNING)
    return status


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cache", type=Path)
    parser.add_argument("--share", type=Path, action="append", default=[])
    parser.add_argument("--seconds", type=int, default=3600)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    folders = [folder.resolve() for folder in (Path("/usr"), Path.cwd(), *options.share)]
    kernel, version = fetch_kernel(options.cache.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        initrd = build_initrd(Path(scratch), kernel, version, folders, options.command)
        return boot(kernel / f"boot/vmlinuz-{version}", initrd, folders, options.seconds)


if __name__ == "__main__":
    sys.exit(main())
