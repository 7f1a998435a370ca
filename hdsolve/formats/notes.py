"""What a reader has to say about a file."""

import logging
from dataclasses import dataclass, field


@dataclass
class ReaderNotes:
    """`facts` say how the file was read. `warnings` are the doubts that hold under any goal."""

    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        """Log a warning at once, since it may explain a refusal that follows, and keep it."""
        logging.getLogger("hdsolve").warning("%s", warning)
        self.warnings.append(warning)
