"""A trained folder to a wheel: stage, build, verify."""
