"""Seeded classes with tied best arms, for the benchmark and the tests."""

import random


def tied_class(seed: int) -> tuple[list[tuple[int, ...]], int]:
    """A small class with tied best arms, and its true row. The other rows differ from it on a few arms."""
    rng = random.Random(seed)
    while True:
        truth = tuple(rng.choices((0, 1, 2), k=rng.randint(3, 5)))
        rows = {truth}
        for _ in range(rng.randint(3, 9)):
            rows.add(tuple(rng.randrange(4) if rng.random() < 0.4 else mean for mean in truth))
        if any(row.count(max(row)) > 1 for row in rows):
            return sorted(rows), sorted(rows).index(truth)
