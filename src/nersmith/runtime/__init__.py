"""All that a trained model needs in order to run.

This package is copied into every model wheel, so it uses relative imports and none of them
leaves it.
"""
