import re

import pytest
import yaml

from tests.programs import ROOT, output_of
from tests.servers import broker
from tests.servers.fetch import CACHE, java_home
from tests.servers.search import ELASTICSEARCH


@pytest.fixture(scope="module", params=[(), ("docker-compose.gpu.yml",)], ids=["cpu", "gpu"])
def services(compose, request):
    return compose(*request.param)


def test_newsrank_accepts_every_command_and_variable(services, accepted):
    own = [service for service in services.values() if "build" in service]
    assert len(own) == 5
    for service in own:
        program, *arguments = service["entrypoint"] or ["newsrank"]
        arguments = (arguments if program == "newsrank" else []) + service["command"]
        settings = accepted(arguments, service["environment"])
        assert int(service["stop_grace_period"].removesuffix("s")) >= settings["shutdown_timeout"] + 5
        assert (
            f"STACK://{settings['kafka']}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
        )


def test_up_and_down_reach_every_lasting_service_and_the_others_are_built_when_they_run(services):
    profiled = [service for service in services.values() if service.get("profiles")]
    assert [(service["restart"], service["pull_policy"]) for service in profiled] == [("no", "build")]


def test_the_allowed_hosts_are_left_to_the_users_own_file(services):
    assert not any("NEWSRANK_ALLOWED_HOSTS" in each.get("environment", {}) for each in services.values())


def test_the_feeds_are_followed_once_there_is_a_list(compose, tmp_path):
    service = compose()["feeds"]
    command = [part.replace("$$", "$") for part in service["entrypoint"] + service["command"]]
    # The first pause brings the list.
    for name, script in {"newsrank": 'echo "$@"', "sleep": "echo waited; : > feeds.opml"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    said = output_of(*command, cwd=tmp_path, env={"PATH": f"{tmp_path}:/bin"})
    assert said == "waited\npublish feeds.opml\n"


def test_every_port_is_published_on_loopback_only(services):
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", [])} == {"127.0.0.1"}


def test_no_password_is_built_in(services):
    variables = [name for service in services.values() for name in service.get("environment", {})]
    assert not [name for name in variables if re.search("password|secret|token|api_key", name, re.I)]
    assert services["grafana"]["environment"]["GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION"] == "true"


def test_every_image_is_pinned_and_the_servers_are_the_tested_versions(services):
    tags = {name: each["image"].partition(":")[2] for name, each in services.items() if "build" not in each}
    assert all(re.fullmatch(r"v?\d+\.\d+\.\d+", tag) for tag in tags.values())
    assert tags["kafka"] == broker.VERSION
    assert tags["elasticsearch"] == tags["kibana"] == ELASTICSEARCH["elasticsearch-8"][0]


def test_every_lasting_service_has_a_health_check(services):
    unchecked = {name for name, service in services.items() if "healthcheck" not in service}
    assert unchecked == {"publish", "feeds", "kibana-objects"}


def test_every_mounted_folder_exists(services):
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    assert all((ROOT / mount["source"]).is_dir() for mount in mounts if mount["type"] == "bind")


def test_the_workers_can_be_scaled_and_prometheus_finds_them_by_name(services):
    [job] = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())["scrape_configs"]
    [discovery] = job["dns_sd_configs"]
    workers = {name: each for name, each in services.items() if (each["command"] or [""])[0] == "worker"}
    assert set(discovery["names"]) == workers.keys()
    for worker in workers.values():
        assert not {"ports", "container_name"} & worker.keys()
        assert worker["environment"]["NEWSRANK_PORT"] == str(discovery["port"])


def test_the_override_gives_the_gpu_and_the_cuda_image_to_rank_workers_alone(compose):
    plain, overridden = compose(), compose("docker-compose.gpu.yml")
    rank = overridden.pop("rank")
    assert rank["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert (rank["build"]["args"], rank["environment"]["NEWSRANK_DEVICE"]) == ({"VARIANT": "cuda"}, "cuda")
    assert overridden.items() <= plain.items()


@pytest.mark.usefixtures("kafka_server")
def test_the_kafka_images_own_start_up_program_takes_the_variables(compose, tmp_path):
    """It turns them into the broker's settings, validates those, and formats the storage."""
    variables = compose()["kafka"]["environment"] | {"KAFKA_LOG_DIRS": str(tmp_path / "data")}
    folders = [f"--{kind}-configs-dir={tmp_path}" for kind in ("default", "mounted", "final")]
    for name in ("server.properties", "log4j2.yaml", "tools-log4j2.yaml"):
        (tmp_path / name).touch()
    java = [java_home(17) / "bin/java", "-cp", f"{CACHE}/kafka-{broker.VERSION}/*"]
    output_of(*java, "kafka.docker.KafkaDockerWrapper", "setup", *folders, env=variables)
    assert variables["CLUSTER_ID"] in (tmp_path / "data/meta.properties").read_text()
