"""The one exception that stands for a problem the user can fix."""


class NersmithError(Exception):
    """Its message says where the problem is, what causes it and what to do."""
