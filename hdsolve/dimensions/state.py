"""What the search for one dimension has proved so far."""

from dataclasses import dataclass, field

from hdsolve._jit.kernels import Array


@dataclass(kw_only=True)
class DimensionState:
    """The witness of `lower` is `queries`, with the `responses` that they specify if it has any."""

    upper: int
    lower: int = 0
    certified: bool = True
    queries: list[int] = field(default_factory=list)
    responses: Array | None = None

    @property
    def is_closed(self) -> bool:
        return self.lower == self.upper
