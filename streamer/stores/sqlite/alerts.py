"""Alerts in SQLite."""

import json
from collections.abc import Collection, Mapping, Sequence

from schemas.alert import Alert
from streamer.stores.alerts import AlertFilter, AlertLog
from streamer.stores.sqlite.database import Database, to_list, to_millis

_LISTED = "(SELECT value FROM json_each(?))"


class SqliteAlerts(AlertLog):
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, alerts: Sequence[Alert]) -> None:
        rows = [(a.id, to_millis(a.time), to_millis(a.raised), a.model_dump_json()) for a in alerts]
        self._write("INSERT OR IGNORE INTO alerts (id, time, raised, json) VALUES (?, ?, ?, ?)", rows)

    def amend(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        rows = [
            (f"$.{field}", json.dumps(value), alert_id)
            for alert_id, fields in changes.items()
            for field, value in fields.items()
        ]
        self._write("UPDATE alerts SET json = json_set(json, ?, json(?)) WHERE id = ?", rows)

    def get(self, ids: Collection[str]) -> dict[str, Alert]:
        return {alert.id: alert for alert in self._select(f"id IN {_LISTED}", [to_list(ids)])}

    def count(self, wanted: AlertFilter) -> int:
        conditions, values = _conditions(wanted)
        with self._database.reading() as connection:
            return connection.execute(f"SELECT count(*) FROM alerts WHERE {conditions}", values).fetchone()[0]

    def find(
        self, wanted: AlertFilter, *, limit: int, oldest_first: bool = False, after: Alert | None = None
    ) -> list[Alert]:
        conditions, values = _conditions(wanted)
        way, beyond = ("ASC", ">") if oldest_first else ("DESC", "<")
        if after:
            # As it is stored: the upgrade rounds where `to_millis` cuts.
            conditions += f" AND (raised, revision, id) {beyond} "
            conditions += "(coalesce((SELECT raised FROM alerts WHERE id = ?), ?), ?, ?)"
            values += [after.id, to_millis(after.raised), after.revision, after.id]
        order = f"raised {way}, revision {way}, id {way}"
        return self._select(f"{conditions} ORDER BY {order} LIMIT ?", [*values, limit])

    def matched(self, watchlist: str) -> dict[str, str]:
        query = """
            SELECT entity_id, json_extract(json, '$.watched') FROM alerts WHERE rowid IN (
                SELECT (
                    SELECT rowid FROM alerts WHERE entity_id = alerted.entity_id AND watchlist = ?
                    ORDER BY raised DESC LIMIT 1
                ) FROM (SELECT DISTINCT entity_id FROM alerts) AS alerted
            ) ORDER BY raised DESC, entity_id
        """
        with self._database.reading() as connection:
            return dict(connection.execute(query, [watchlist]))

    def _select(self, clauses: str, values: Sequence[object]) -> list[Alert]:
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT json FROM alerts WHERE {clauses}", values)
            return [Alert.model_validate_json(document) for (document,) in rows]

    def _write(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with self._database.writing() as connection:
                connection.executemany(statement, rows)


def _conditions(wanted: AlertFilter) -> tuple[str, list[object]]:
    parts: dict[str, object] = {f"{field} IN {_LISTED}": to_list(v) for field, v in wanted.choices().items()}
    if wanted.except_watchlists:
        parts[f"coalesce(watchlist, '') NOT IN {_LISTED}"] = to_list(wanted.except_watchlists)
    for column, period in (("time", wanted.published), ("raised", wanted.raised)):
        ends = {">=": period.since, "<": period.until}
        parts |= {f"{column} {sign} ?": to_millis(end) for sign, end in ends.items() if end}
    return " AND ".join(parts) or "TRUE", list(parts.values())
