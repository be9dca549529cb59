"""A fresh Debian root with Python and nothing else, and commands that run in it.

The root is a file system in memory, so it is quick to make and nothing has to be deleted afterwards.
No folder of this machine is mounted in it: files are copied in. Each command has its own mount namespace.
"""

import platform
import subprocess
from contextlib import contextmanager

PRIVATE = ["unshare", "--mount", "--propagation=private", "--pid", "--fork", "--kill-child"]
NOBODY = 65534


def output_of(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


@contextmanager
def fresh_root(root):
    """Installs this machine's release of Debian from the mirror that apt uses, and removes it afterwards."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirrors = output_of(
        *("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)"),
        *(f"Release: {release}", "Component: main"),
    ).split()
    assert mirrors, f"apt has no source for {release} main"
    root.mkdir(exist_ok=True)
    output_of("mount", "--types=tmpfs", "--options=mode=755", "tmpfs", root)
    try:
        options = ["--variant=minbase", "--include=python3-venv"]
        output_of(*PRIVATE, "debootstrap", *options, release, root, mirrors[0])
        yield root
    finally:
        output_of("umount", root)
        root.rmdir()


def in_root(root, folder):
    """The prefix that runs a command in this folder of the root, as an ordinary user with no network."""
    enter = [f"--root={root}", f"--wd={folder}", f"--setuid={NOBODY}", f"--setgid={NOBODY}"]
    variables = ["HOME=/home/user", "PATH=/home/user/venv/bin:/usr/bin"]
    return [*PRIVATE, "--net", "--mount-proc", *enter, "env", "--ignore-environment", *variables]
