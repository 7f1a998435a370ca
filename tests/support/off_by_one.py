"""The smallest damage to one step of a certificate."""


def neighbours(step):
    """Lists to put in its place: the step with one number off by one, in every way, and then no step at all."""
    for place, argument in enumerate(step[1:], 1):
        for change in (-1, 1):
            if isinstance(argument, int):
                yield [[*step[:place], argument + change, *step[place + 1 :]]]
                continue
            for at, number in enumerate(argument):
                changed = [*argument[:at], number + change, *argument[at + 1 :]]
                yield [[*step[:place], changed, *step[place + 1 :]]]
    yield []
