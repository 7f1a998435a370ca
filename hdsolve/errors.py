"""The errors that hdsolve raises on purpose."""


class InputError(ValueError):
    """Bad usage or input. The message names the value, its place and the way out."""


def require_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if value not in choices:
        raise InputError(f"{option} is {value!r:.60}; choose one of {', '.join(choices)}")


def require_count(option: str, value: object, least: int = 1) -> None:
    """Refuse a value that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{option} is {value!r:.60}; give a whole number of at least {least}")
