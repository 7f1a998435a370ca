"""Writing certificates, and the checker that reads them."""

from importlib import import_module
from pathlib import Path

for _section in sorted(Path(__file__).parent.glob("pending_*.py")):
    import_module(f"{__name__}.{_section.stem}")
