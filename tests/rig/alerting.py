"""News that is due each kind of alert, and a webhook that kills its sender in mid-delivery."""

import json
from contextlib import contextmanager

from tests.scripted_server import scripted_server

PEOPLE = {"Ada Okafor": "ferries", "Bo Lind": "orchards", "Cy Marsh": "violins"}
REASONS = ("new_story", "development", "correction")
EXPECTED = sorted((name, reason) for name in PEOPLE for reason in REASONS)


def articles_due(reason):
    """For the scripted model, which takes two capitalised words for a person."""
    for name, trade in PEOPLE.items():
        verb = "sold" if reason == "correction" else "bought"
        title = f"{name} has {verb} the {trade}"
        text = f"{title} of the island. {name} knows {trade} well, and wants more {trade} for {name}."
        if reason == "development":
            fact = f"The police later arrested {name} for forging deeds."
            yield {"id": f"{trade}-update", "title": f"UPDATE 1-{title}", "text": f"{text} {fact}"}
        else:
            yield {"id": trade, "title": title, "text": text}


class KillingWebhook:
    """It kills `victim`, if there is one, before it answers."""

    def __init__(self):
        self.victim, self.taken = None, {}

    @contextmanager
    def serving(self):
        with scripted_server(self._answer) as url:
            yield url

    def _answer(self, body):
        if self.victim:
            self.victim.kill()
            self.victim = None
            return 503, {}, b""
        alert = json.loads(body)["alert"]
        self.taken[alert["id"]] = (alert["name"], alert["reason"])
        return 200, {}, b""
