"""The cores and the memory that this process may use, within its container's limits."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

# A container's memory is ours, less what the service itself needs. A machine's is shared with others.
_SHARE_OF_LIMIT = 0.8
_SHARE_OF_AVAILABLE = 0.5


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: int  # The bytes that models may take.

    @classmethod
    def measure(cls, root: Path = Path("/")) -> Self:
        cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
        available = re.search(r"MemAvailable:\s*(\d+) kB", _read(root / "proc/meminfo"))
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        memory = [_SHARE_OF_AVAILABLE * (1024 * int(available[1]) if available else total)]
        for group in _control_groups(root):
            quota = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            cores += [math.ceil(quota[0] / quota[1])] if len(quota) == 2 else []
            limits = _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
            memory += [_SHARE_OF_LIMIT * limit for limit in limits]
        return cls(min(cores), int(min(memory)))


def private_bytes(pid: int) -> int:
    """What a process holds, without the libraries that it shares. 0 where the system doesn't say."""
    pages = [int(count) for count in _read(Path(f"/proc/{pid}/statm")).split()]
    return (pages[1] - pages[2]) * os.sysconf("SC_PAGE_SIZE") if pages else 0


def _control_groups(root: Path) -> Iterator[Path]:
    """This process's own and those above them, in version 1 or 2."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        own = PurePosixPath(name.lstrip("/"))
        yield from (root / "sys/fs/cgroup" / controllers / group for group in (own, *own.parents))


def _numbers(folder: Path, *files: str) -> list[int]:
    """No limit is spelled `max` or `-1`."""
    return [int(word) for file in files for word in _read(folder / file).split() if word.isdecimal()]


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
