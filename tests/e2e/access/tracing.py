"""Where a process and its children reach, from their system calls, whatever library makes them."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

_CALLS = "connect,sendto,sendmsg,sendmmsg,openat"
_ADDRESS = re.compile(r"\{sa_family=AF_(?!NETLINK)(\w+), (.*?)\}")
_INTERNET = re.compile(r'htons\((\d+)\).*?"(.*?)"')
# A name is looked up in this file, or by asking a server, which takes an address.
HOSTS_FILE = "/etc/hosts"
# The C library tries this socket also to name the current user. It then turns to the files.
_ABSENT_CACHE = re.compile(r'/nscd/socket".* = -1 ENOENT')


@dataclass
class Traced:
    status: int
    output: str
    log: Path

    def reached(self):
        """Each address as HOST:PORT, each local socket, and the hosts file if it was opened."""
        if not self.log.exists():
            pytest.skip("strace is not installed, or may not trace here")
        reached = set()
        for line in self.log.read_text().splitlines():
            if f'"{HOSTS_FILE}"' in line:
                reached.add(HOSTS_FILE)
            elif "sendmmsg(" in line:
                # With its data hidden, strace hides this call's addresses too.
                reached.add("sendmmsg")
            elif not _ABSENT_CACHE.search(line):
                for family, address in _ADDRESS.findall(line):
                    found = _INTERNET.search(address) if family.startswith("INET") else None
                    reached.add(f"{found[2]}:{found[1]}" if found else address)
        return reached


def traced(command, log, **options):
    tracer = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", f"--trace={_CALLS}", "-o", log]
    probe = ["strace", "-o", os.devnull, "true"]
    can_trace = shutil.which("strace") and not subprocess.run(probe, capture_output=True).returncode
    ended = subprocess.run(
        [*tracer, *command] if can_trace else command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    return Traced(ended.returncode, ended.stdout, log)
