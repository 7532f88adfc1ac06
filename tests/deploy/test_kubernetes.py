import kubernetes_validate
import pytest
import yaml

from streamer.indexing.watchlists.files import read_watchlist
from streamer.monitoring.health import Health
from streamer.monitoring.metrics import CONSUMER_LAG
from streamer.monitoring.server import create_app
from tests.programs import ROOT, fetched, output_of


@pytest.fixture(scope="module")
def objects():
    built = yaml.safe_load_all(output_of(fetched("kustomize"), "build", "deploy/kubernetes"))
    return {(each["kind"], each["metadata"]["name"]): each for each in built}


def pod(objects, role):
    return objects["Deployment", f"newsrank-{role}"]["spec"]["template"]["spec"]


def settings_of(objects, role, accepted):
    [container] = pod(objects, role)["containers"]
    shared = objects["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"]
    own = {variable["name"]: variable["value"] for variable in container.get("env", [])}
    return accepted(container["args"], shared | own)


@pytest.mark.parametrize("version", ["1.31", "1.37"])
def test_every_object_fits_the_strict_schema(objects, version):
    for each in objects.values():
        assert kubernetes_validate.validate(each, version, strict=True)


@pytest.mark.parametrize("role", ["rank", "index"])
def test_a_worker_is_probed_where_it_answers_and_given_time_to_stop(objects, role, accepted):
    settings, spec = settings_of(objects, role, accepted), pod(objects, role)
    [container] = spec["containers"]
    assert container["args"] == ["worker", "--role", role]
    assert spec["terminationGracePeriodSeconds"] >= settings["shutdown_timeout"] + 5
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    paths = create_app(Health(stall_timeout=1)).openapi()["paths"]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = container[probe]["httpGet"]
        assert request["path"] in paths
        assert ports[request["port"]] == settings["port"]


def test_rank_workers_ask_for_a_gpu_and_scale_on_their_lag_up_to_the_partitions(objects, accepted):
    assert pod(objects, "rank")["containers"][0]["resources"]["requests"]["nvidia.com/gpu"] == 1
    scaler = objects["HorizontalPodAutoscaler", "newsrank-rank"]["spec"]
    assert "replicas" not in objects["Deployment", scaler["scaleTargetRef"]["name"]]["spec"]
    assert scaler["maxReplicas"] == settings_of(objects, "rank", accepted)["kafka_partitions"]
    assert scaler["metrics"][0]["pods"]["metric"]["name"] == CONSUMER_LAG.describe()[0].name


def test_the_pool_takes_the_cores_that_its_pod_asks_for(objects, accepted):
    requests = pod(objects, "rank")["containers"][0]["resources"]["requests"]
    assert settings_of(objects, "rank", accepted)["threads"] == int(requests["cpu"])


def test_secrets_are_only_referred_to(objects):
    assert "Secret" not in {kind for kind, _ in objects}
    assert "secretRef" in pod(objects, "index")["containers"][0]["envFrom"][-1]


def test_the_watchlist_is_mounted_where_the_indexer_looks_and_can_be_read(objects, accepted):
    [watchlist], spec = settings_of(objects, "index", accepted)["watchlist"], pod(objects, "index")
    mounts = {mount["mountPath"]: mount["name"] for mount in spec["containers"][0]["volumeMounts"]}
    [volume] = [each for each in spec["volumes"] if each["name"] == mounts[str(watchlist.parent)]]
    assert watchlist.name in objects["ConfigMap", volume["configMap"]["name"]]["data"]
    assert read_watchlist(ROOT / "deploy/kubernetes" / watchlist.name).rows == ()
