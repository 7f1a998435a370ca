"""Seeded damage to certificates."""

import copy
import json

from hdsolve.certificates import checker

ODD_VALUES = [None, True, -1, 0, 1, 2**70, 0.5, "", "1/0", "1_0", "0", "-1", [], [[]], {}]


def read_steps(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_steps(path, steps):
    path.unlink(missing_ok=True)  # Some file systems flush a file that is overwritten.
    path.write_text("".join(json.dumps(step) + "\n" for step in steps))
    return path


def _places(node):
    """Every list or object under a node, with each of its keys."""
    keys = range(len(node)) if isinstance(node, list) else node
    for key in keys:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from _places(node[key])


def mutate(steps, rng):
    """A copy with one to three changes after the table, which stays as it is."""
    start = next(i for i, step in enumerate(steps) if step[0] == "claim")
    body = copy.deepcopy(steps[start:])
    for _ in range(rng.choice([1, 1, 2, 3])):
        places = list(_places(body))
        holder, key = rng.choice(places)
        value = holder[key]
        change = rng.choice(["delete", "repeat", "odd value", "other", "other", "other"])
        if change == "delete":
            del holder[key]
        elif change == "repeat" and isinstance(holder, list):
            holder.insert(rng.randrange(len(holder)), copy.deepcopy(value))
        elif change == "odd value":
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
        elif type(value) is int:
            holder[key] = value + rng.choice([-2, -1, 1, 2])
        elif isinstance(value, str) and value[:1].isdigit():
            holder[key] = f"{rng.randint(0, 12)}/{rng.randint(1, 4)}"
        else:
            other, other_key = rng.choice(places)
            holder[key] = copy.deepcopy(other[other_key])
    return steps[:start] + body


def accepted_claims(path, steps):
    """The claims that the checker accepts from these steps: none if it rejects them."""
    try:
        return checker.check(write_steps(path, steps))[1]
    except checker.CertificateError:
        return []
