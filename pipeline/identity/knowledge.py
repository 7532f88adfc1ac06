"""All that is known of names at one moment."""

from pipeline.identity.aliases import Aliases


class Knowledge:
    """It never changes: an edit of the user's files makes a new one."""

    def __init__(self, aliases: Aliases | None = None) -> None:
        self.aliases = aliases or Aliases()
