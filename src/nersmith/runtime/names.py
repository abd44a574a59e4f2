"""The names under which spaCy finds this code.

Each model wheel registers its own copy under its own name, so wheels built by different
releases share a process without running each other's code.
"""


def factory_name(owner: str) -> str:
    return f"{owner}_ner_v1"


def ruler_name(owner: str) -> str:
    return f"{owner}_entity_ruler_v1"


def rule_tokenizer_name(owner: str) -> str:
    return f"{owner}.Tokenizer.v1"


def usual_tokenizer_name(owner: str) -> str:
    return f"{owner}.Tokenizer.v2"
