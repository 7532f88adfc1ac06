import pytest

from streamer.ranking.calls import ModelLocation
from streamer.ranking.machine import Machine
from streamer.ranking.sizing import plan_devices, threads_each
from streamer.settings.ranking import RankingSettings

GB = 10**9
LARGE, SMALL = Machine(cores=16, memory=64 * GB), Machine(cores=16, memory=int(3.5 * GB))


@pytest.mark.parametrize(
    ("settings", "machine", "n_processes", "n_threads"),
    [
        ({}, LARGE, 16, 1),
        ({"threads": 4}, LARGE, 4, 1),
        ({"processes": 2}, LARGE, 2, 8),
        ({}, SMALL, 2, 8),
        ({}, Machine(cores=1, memory=GB // 2), 1, 1),
    ],
)
def test_on_a_cpu_the_pool_fills_the_cores_as_far_as_memory_allows(settings, machine, n_processes, n_threads):
    settings = RankingSettings(**settings)
    assert plan_devices(settings, machine, ModelLocation(), 600 * 10**6) == ["cpu"] * n_processes
    assert threads_each(settings, machine) == n_threads


def test_it_spreads_over_the_cards_as_far_as_their_memory_allows():
    cards = ["cuda:0", "cuda:1"]
    assert plan_devices(RankingSettings(), LARGE, ModelLocation(cards, 70 * GB), 2 * GB) == cards * 8
    assert plan_devices(RankingSettings(), LARGE, ModelLocation(cards, 3 * GB), 2 * GB) == cards * 2


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/pod/worker",
            "sys/fs/cgroup/pod/worker/cpu.max": "max 100000",
            "sys/fs/cgroup/pod/worker/memory.max": "max",
            "sys/fs/cgroup/pod/cpu.max": "250000 100000",
            "sys/fs/cgroup/pod/memory.max": "10000000000",
        },
        {
            "proc/self/cgroup": "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "250000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "10000000000",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limits_count(files, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/meminfo").write_text("MemAvailable:   250000000 kB")
    assert Machine.measure(tmp_path) == Machine(cores=64, memory=128 * GB)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert Machine.measure(tmp_path) == Machine(cores=3, memory=8 * GB)
