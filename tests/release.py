"""Release 0.1.0, taken from its commit, to make what an upgrade must open."""

import io
import os
import subprocess
import sys
import tarfile

from tests.programs import ROOT, output_of

COMMIT = "984a272"


class Release:
    def __init__(self, folder):
        self.folder = folder
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        assert archive.returncode == 0, f"The tests need commit {COMMIT}: run `git fetch --unshallow`."
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")

    def command(self, *arguments, scripted=False):
        """`-P` keeps the working directory, and so today's code, off the path."""
        module = "tests.rig.scripted" if scripted else "streamer"
        return [sys.executable, "-P", "-m", module, *map(str, arguments)]

    def environment(self, variables=os.environ):
        return {**variables, "PYTHONPATH": str(self.folder), "ORT_DISABLE_TELEMETRY": "1"}

    def run(self, *arguments, variables=os.environ):
        """What one of its commands prints."""
        return output_of(*self.command(*arguments), env=self.environment(variables))

    def run_code(self, code, *, variables=os.environ):
        return output_of(sys.executable, "-P", "-c", code, env=self.environment(variables))
