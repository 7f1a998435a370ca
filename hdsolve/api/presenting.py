"""From a subject's data to its public class, which adds text, figures and HTML but no field."""

from dataclasses import fields
from typing import Any, TypeVar

Public = TypeVar("Public")


def presented(public_class: type[Public], data: Any, **presented_parts: object) -> Public:
    """The data class `data` as its subclass `public_class`. `presented_parts` replace the results inside it."""
    values = {field.name: getattr(data, field.name) for field in fields(data)}
    return public_class(**(values | presented_parts))
