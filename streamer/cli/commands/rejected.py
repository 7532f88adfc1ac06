"""`newsrank rejected`: list the workers' rejections, or send them again."""

from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options
from streamer.cli.output import note, print_json_line, print_table, wants_table, warn
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from schemas.rejection import Rejection

app = typer.Typer()

_PREVIEW_BYTES = 40


@app.command()
@options.with_settings()
def rejected(
    settings: Settings,
    code: Annotated[
        list[str] | None,
        typer.Option("--code", metavar="CODE", help="Only those with this code. Repeatable."),
    ] = None,
    article: Annotated[
        list[str] | None,
        typer.Option(
            "--id", metavar="ID|ORIGIN", help="Only this article, or topic:partition:offset. Repeatable."
        ),
    ] = None,
    send_again: Annotated[
        bool, typer.Option("--resend", help="Send them back to the step that rejected them, and close them.")
    ] = False,
    format: options.Format = None,
) -> None:
    """List the messages that the workers rejected, or send them again."""
    from streamer.kafka.rejections import open_rejections, resend
    from streamer.settings.kafka import KafkaSettings

    kafka = settings.get(KafkaSettings)

    def is_chosen(rejection: "Rejection") -> bool:
        names = {rejection.id, str(rejection.origin), (rejection.key or b"").decode(errors="replace")}
        return (not code or rejection.code in code) and (not article or not names.isdisjoint(article))

    chosen = filter(is_chosen, open_rejections(kafka))
    if send_again:
        tally = resend(kafka, is_chosen)
        note(f"Sent {tally['sent']:,} again, and closed {tally['outdated']:,} with a newer version.")
        if tally["incomplete"]:
            warn(f"{tally['incomplete']:,} are too large to send again: publish them from their source.")
            raise typer.Exit(1)
    elif not wants_table(format):
        for rejection in chosen:
            print_json_line(rejection)
    elif rows := [_row(rejection) for rejection in chosen]:
        print_table(("Rejected (UTC)", "Origin", "Article", "Code", "Reason"), rows)
    else:
        note("No rejections.")


def _row(rejection: "Rejection") -> tuple[object, ...]:
    start = (rejection.key or rejection.value or b"")[:_PREVIEW_BYTES].decode(errors="replace")
    when = f"{rejection.rejected_at:%Y-%m-%d %H:%M}"
    return when, rejection.origin, rejection.id or start, rejection.code, rejection.reason
