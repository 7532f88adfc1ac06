"""What can be checked of the image without an engine. tests/test_package.py builds from its files."""

import json
import re

from tests.programs import ROOT

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
LAST_STAGE = DOCKERFILE.rpartition("\nFROM ")[2]


def instruction(name):
    return re.search(rf"^{name} (.+)", LAST_STAGE, re.M)[1]


def test_the_builder_is_sent_exactly_what_the_image_copies():
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.M)
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M)
    assert {source for sources in copies for source in sources.split()} == set(sent)
    assert all((ROOT / source).exists() for source in sent)


def test_the_user_is_a_number_that_kubernetes_can_tell_from_root():
    assert all(int(number) > 0 for number in instruction("USER").split(":"))


def test_newsrank_accepts_the_images_variables_and_listens_on_its_port(accepted):
    assert json.loads(instruction("ENTRYPOINT")) == ["newsrank"]
    settings = accepted(["worker"], dict(re.findall(r"(NEWSRANK_\w+)=(\S+)", instruction("ENV"))))
    assert (settings["host"], settings["port"]) == ("0.0.0.0", int(instruction("EXPOSE")))


def test_the_driver_is_found_where_gke_mounts_it():
    assert "ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64\n" in LAST_STAGE
