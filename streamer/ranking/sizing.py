"""How many models run, on which devices, and with how many threads."""

from streamer.ranking.calls import ModelLocation
from streamer.ranking.machine import Machine
from streamer.settings.ranking import RankingSettings

_GB = 10**9
# Until a model has been loaded and measured, and where the system doesn't tell.
_USUAL_MODEL = int(0.6 * _GB)
# What a process comes to hold, over what it holds when it has just loaded.
_GROWTH = 1.5
# What the longest article adds for a while.
_LONG_ARTICLE = int(1.5 * _GB)
# CUDA's context, the weights and a batch.
_ON_A_CARD = 2 * _GB


def threads_each(settings: RankingSettings, machine: Machine) -> int:
    """More than one only where there will be fewer processes than cores."""
    return max(1, _cores(settings, machine) // (settings.processes or _fitting(settings, machine, 0)))


def plan_devices(settings: RankingSettings, machine: Machine, first: ModelLocation, memory: int) -> list[str]:
    """A device for each process, given where the first was loaded and how much memory it holds."""
    devices = first.cards or ["cpu"]
    count = _fitting(settings, machine, memory)
    if first.cards:
        count = min(count, len(devices) * (1 + first.free_on_card // _ON_A_CARD))
    return [devices[number % len(devices)] for number in range(settings.processes or count)]


def long_articles_at_once(machine: Machine) -> int:
    return max(1, machine.memory // (4 * _LONG_ARTICLE))


def _cores(settings: RankingSettings, machine: Machine) -> int:
    return settings.threads or machine.cores


def _fitting(settings: RankingSettings, machine: Machine, memory: int) -> int:
    room = machine.memory - _LONG_ARTICLE * long_articles_at_once(machine)
    return max(1, min(_cores(settings, machine), int(room / (_GROWTH * (memory or _USUAL_MODEL)))))
