import numpy as np

from nersmith.runtime.neighbours import neighbour_features

LEFT, RIGHT, ABOVE, BELOW = range(4)
EXISTS, HAS_COLON, HAS_DIGIT = 0, 5, 8
FORM = {
    "Name:": (100, 100, 160, 112),
    "Date:": (100, 130, 160, 142),
    "12/03": (200, 131, 260, 143),
    "ann": (200, 101, 240, 113),
}


def by_direction(texts, boxes):
    return neighbour_features(np.array(boxes, dtype=float), texts).reshape(len(texts), 4, -1)


def test_a_word_sees_its_neighbours_whatever_the_reading_order():
    name, _, _, ann = by_direction(list(FORM), list(FORM.values()))
    assert name[:, EXISTS].tolist() == [0, 1, 0, 1]
    assert ann[:, EXISTS].tolist() == [1, 0, 0, 1]
    assert ann[LEFT, HAS_COLON] and ann[BELOW, HAS_DIGIT] and not ann[BELOW, HAS_COLON]


def test_a_long_page_is_treated_alike_all_the_way_down():
    boxes = [(0, 10 * row, 50, 10 * row + 8) for row in range(1_300)]
    features = by_direction(["word"] * len(boxes), boxes)
    assert (features[1:-1] == features[1]).all() and features[1, [ABOVE, BELOW], EXISTS].all()
