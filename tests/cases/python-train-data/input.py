# hand-made examples
TRAIN_DATA = [
    (
        "Mirela Tovask joined Quillon Freight in Harnby.",
        {"entities": [(0, 13, "PERSON"), (21, 36, "ORG"), (40, 46, "LOC")]},
    ),
    # the second one has an apostrophe
    ("Teodric O'Varra wrote to Pellam Mills.", {"entities": [(0, 15, "PERSON"), (25, 37, "ORG")]}),
]
