"""The bases of each solver's switches and tuning values, and of its counters."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self


def switch(*, needs: tuple[str, ...] = ()) -> Any:
    """A technique that is on by default. `needs` names the properties of the `Rules` that make it sound."""
    return field(default=True, metadata={"needs": needs})


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """A solver's switches, made by `switch`, and its tuning values, which are numbers that are not negative.

    None of them changes a proved answer. They exist so that each technique can be measured and tested against
    the search without it. A name that is misspelt, or a value of the wrong kind, raises.
    """

    def __post_init__(self) -> None:
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            if "needs" in parameter.metadata:
                wanted = "True or False"
                is_valid = isinstance(value, bool)
            else:
                kind = int if parameter.type is int else int | float
                wanted = f"a {'whole ' if kind is int else ''}number, 0 or more"
                is_valid = isinstance(value, kind) and not isinstance(value, bool) and value >= 0
            if not is_valid:
                raise ValueError(f"{type(self).__name__}.{parameter.name} is {value!r}; give {wanted}")

    @classmethod
    def switches(cls) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in fields(cls) if "needs" in parameter.metadata)

    def without(self, *names: str) -> Self:
        """These parameters with some switches off."""
        for name in names:
            if name not in self.switches():
                raise ValueError(
                    f"{type(self).__name__} has no switch {name!r}, only {', '.join(self.switches())}"
                )
        return replace(self, **dict.fromkeys(names, False))

    def suited_to(self, rules: object) -> Self:
        """These parameters without the techniques whose needs a problem's `Rules` do not meet."""
        unsound = [
            parameter.name
            for parameter in fields(self)
            if not all(getattr(rules, need) for need in parameter.metadata.get("needs", ()))
        ]
        return self.without(*unsound) if unsound else self


@dataclass(kw_only=True, slots=True)
class Statistics:
    """A solver's counters, which say how much it searched and how often each technique was of use."""

    def add(self, other: Self) -> None:
        for counter in fields(self):
            setattr(self, counter.name, getattr(self, counter.name) + getattr(other, counter.name))
