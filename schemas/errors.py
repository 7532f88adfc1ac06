"""The failures that newsrank explains to its user."""


class NewsrankError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""


class UnusableArticleError(NewsrankError):
    """One article can't be used. The others go on."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code  # One of a few fixed words, so that it can label a metric.
        self.reason = reason


class DeviceError(NewsrankError):
    """The device failed. No article is to blame."""


class DeviceFullError(DeviceError):
    """The device's free memory can't hold an article even alone."""
