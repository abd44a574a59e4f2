"""The exceptions that stand for a problem the user can fix."""


class NersmithError(Exception):
    """Its message says where the problem is, what causes it and what to do."""


class NoAnnotations(NersmithError):
    """The input shows no sign of being annotated, so it may be plain texts."""
