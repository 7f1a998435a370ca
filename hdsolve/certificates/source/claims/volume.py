"""The claim `volume`: bounds on the maximin volume. docs/certificates/volume.md defines it."""

from typing import Any

from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import MAX, StatedGame, eps_and_rest, new_game
from hdsolve.certificates.source.shapes import FINISHED
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, integers, rational, record


def check_volume(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A distribution on queries proves the lower bound, and a prior on rows the upper bound."""
    well_formed(table.version > 1, "the claim volume needs format version 2")
    eps, fields = eps_and_rest(table, fields)
    goal, lower, upper = record(fields, "goal", "lower", "upper")
    well_formed(goal == MAX.name, "the maximin volume needs the goal max")
    game = new_game(table, goal, eps)
    (distribution,) = steps.expect("distribution", 1)
    volume_distribution(game, distribution, lower)
    (prior,) = steps.expect("prior", 1)
    volume_prior(game, prior, upper)
    steps.expect("qed", 0)


def volume_distribution(game: StatedGame, listed: Any, lower: Any) -> None:
    """["distribution", weights]: a query drawn by these weights finishes each row with chance `lower` or more."""
    weights = _positive_weights(listed, game.queries)
    finishing = [0] * game.rows
    for query, weight in weights.items():
        for row, response in enumerate(game.responses(query)):
            if response == FINISHED:
                finishing[row] += weight
    least = rational(lower) * sum(weights.values())
    require(min(finishing) >= least, "a row's chance is below the lower bound")


def volume_prior(game: StatedGame, listed: Any, upper: Any) -> None:
    """["prior", weights]: no query finishes a row drawn by these weights with a chance above `upper`.

    Then neither does a random query, and its chance on the worst row is at most its chance on a random one.
    """
    weights = _positive_weights(listed, game.rows)
    rows = list(weights)
    most = rational(upper) * sum(weights.values())
    for query in range(game.queries):
        answers = zip(weights.values(), game.responses(query, rows), strict=True)
        finished = sum(weight for weight, response in answers if response == FINISHED)
        require(finished <= most, "a query's chance is above the upper bound")


def _positive_weights(listed: Any, length: int) -> dict[int, int]:
    """Those of some whole weights that are not 0, by their place."""
    weights = {place: weight for place, weight in enumerate(integers(listed, length=length)) if weight}
    well_formed(weights, "the weights are all 0")
    return weights
