"""The one exception of this package."""


class TaggingError(ValueError):
    """A problem that the user can fix. The message says how."""
