import shutil
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from deploy.check_platform import why_not
from tests.programs import ROOT, fetched, output_of


def test_the_constraints_pin_every_dependency_within_its_bounds_and_name_no_address():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    text = (ROOT / "constraints.txt").read_text()
    pins = dict(line.split("==") for line in text.splitlines())
    assert "/" not in text
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run `make constraints`."
        assert {"<", "=="} & {bound.operator for bound in wanted.specifier}, f"{wanted} has no upper bound."


def test_actionlint_accepts_the_workflow():
    assert output_of(fetched("actionlint"), ".github/workflows/ci.yml") == ""


def test_pre_commit_accepts_its_configuration(tmp_path):
    command = [sys.executable, "-m", "pre_commit", "validate-config", ".pre-commit-config.yaml"]
    assert output_of(*command, env={"PRE_COMMIT_HOME": str(tmp_path)}) == ""


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_compiler", "word"),
    [
        ("Windows", "AMD64", (3, 12), True, "WSL"),
        ("Darwin", "x86_64", (3, 12), True, "Apple silicon"),
        ("Linux", "x86_64", (3, 10), True, "3.11 to 3.14"),
        ("Linux", "x86_64", (3, 15), True, "3.11 to 3.14"),
        ("Linux", "aarch64", (3, 12), False, "compiler"),
        ("Linux", "x86_64", (3, 14), False, "compiler"),
    ],
)
def test_an_unsupported_platform_is_refused_with_what_is_needed(system, machine, python, has_compiler, word):
    assert word in why_not(system, machine, python, has_compiler)


def test_this_platform_is_accepted():
    assert output_of(sys.executable, "deploy/check_platform.py") == ""


def test_a_clone_on_windows_keeps_the_line_ends_of_scripts(tmp_path):
    windows = ["git", "-c", "core.autocrlf=true", "-C", tmp_path]
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    (tmp_path / "import.sh").write_bytes(b"true\n")
    for command in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=clone/"]):
        output_of(*windows, *command)
    assert (tmp_path / "clone/import.sh").read_bytes() == b"true\n"
