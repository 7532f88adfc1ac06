"""What the programs write and where they connect, by their system calls, so that native code is seen too."""

import os
import re
import shutil
import sys

import psutil
import pytest

from tests.programs import ROOT, output_of
from tests.rig.process import Worker
from tests.servers.apt import unpack_packages
from tests.servers.fetch import cached

NEWSRANK = [sys.executable, "-m", "streamer"]
ARTICLE = '{"id": "a", "text": "Ada Okafor, the head of Brantley Mills, opened a factory in Lagos."}'
CALLS = "trace=connect,sendto,sendmmsg,?open,openat,?creat,?mkdir,mkdirat,?rename,renameat,renameat2"
WRITE = re.compile(r'open.*"(.+)", O_(?:WRONLY|RDWR)|\s(?:creat|mkdir|rename)\w*\(.*"([^"\n]+)"')
# No file stays behind in these.
TRANSIENT = ("/dev/null", "/dev/shm/sem.", "/proc/self/")


class Trace:
    """Runs commands in an empty folder, with an empty home, and without the developer's own opt-outs."""

    def __init__(self, folder):
        self.work, self.home, self._calls = folder / "work", folder / "home", folder / "calls"
        for each in (self.work, self.home):
            each.mkdir()
        (self.work / "news.jsonl").write_text(ARTICLE)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PYTHONPATH": str(ROOT),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def command(self, *command):
        strace = shutil.which("strace")
        strace = strace or cached("strace", lambda to: unpack_packages(to, "strace")) / "usr/bin/strace"
        options = ["--follow-forks", "--seccomp-bpf", "-e", CALLS, "--output-append-mode", "-o", self._calls]
        return [strace, *options, *command]

    def run(self, *command):
        return output_of(*self.command(*command), cwd=self.work, env=self.environment)

    def written(self):
        paths = (opened or made for opened, made in WRITE.findall(self._calls.read_text()))
        return {self.work / path for path in paths if not path.startswith(TRANSIENT)}

    def connections(self):
        return [line for line in self._calls.read_text().splitlines() if "AF_INET" in line]


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path)


def test_the_trace_sees_a_write_and_a_connection(trace):
    program = "import socket; open('x', 'w'); s = socket.create_server(('127.0.0.1', 0));"
    trace.run(sys.executable, "-c", f"{program} socket.create_connection(s.getsockname())")
    assert (trace.written(), len(trace.connections())) == ({trace.work / "x"}, 1)


@pytest.mark.parametrize(
    "command",
    [
        [*NEWSRANK, "rank", "news.jsonl"],
        [sys.executable, "-c", f"from pipeline import Ranker; print(Ranker().rank([{ARTICLE}]))"],
    ],
    ids=["the command", "the library"],
)
def test_ranking_writes_nothing_and_connects_nowhere(trace, command):
    assert "Brantley Mills" in trace.run(*command)
    assert (trace.written(), trace.connections()) == (set(), [])


def test_running_and_serving_write_only_in_their_folder_and_connect_nowhere(trace, tmp_path):
    data = trace.work / "data"
    trace.run(*NEWSRANK, "run", "news.jsonl", "--once", "--data", data)
    command = trace.command(*NEWSRANK, "serve", "--data", data, "--port", "0")
    server = Worker(command, environment=trace.environment, log_file=tmp_path / "log")
    try:
        assert [server.get(path)[0] for path in ("/", "/search?q=Brantley", "/metrics")] == [200] * 3
    finally:
        for traced in psutil.Process(server.pid).children():
            traced.terminate()
        server.process.wait(60)
    assert trace.connections() == []
    assert {path for path in trace.written() if not path.is_relative_to(data)} == set()
