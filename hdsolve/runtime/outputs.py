"""The files that one run writes. Each fails alone, and none can cost the run its answer."""

from typing import Self

from hdsolve.runtime.files import BadPathError, Draft, PathLike, WriteError, require_other_file


class OutputFile:
    """A file that appears when the run ends, if anything was written to it.

    A path that can hold no file is refused at once, before the solve. Any later fault is kept in `failure`.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.failure: str | None = None
        self._draft: Draft | None = None
        self._is_written = False
        try:
            self._draft = Draft(path)
        except BadPathError:
            raise
        except WriteError as error:
            self.failure = str(error)

    def write(self, data: bytes, /) -> int:
        self._is_written = True
        if self._draft is not None:
            try:
                self._draft.stream.write(data)
            except OSError as error:
                self.give_up(str(self._draft.failure(error)))
        return len(data)

    def flush(self) -> None:
        """Nothing is seen before `commit`. Libraries that wrap a stream expect this method."""

    def give_up(self, failure: str) -> None:
        """Leave the file as it was, for this reason."""
        self.failure = self.failure or failure
        self.close()

    def commit(self) -> None:
        if self._draft is not None and self._is_written:
            try:
                self._draft.commit()
            except OSError as error:
                self.give_up(str(self._draft.failure(error)))
        self.close()

    def close(self) -> None:
        if self._draft is not None:
            self._draft.close()
            self._draft = None


class Outputs:
    """All the output files of a run. Leaving the `with` block drops those that were not committed."""

    def __init__(self, table_path: str | None = None) -> None:
        self._table_path = table_path
        self._files: list[OutputFile] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files:
            file.close()

    def open(self, path: PathLike) -> OutputFile:
        require_other_file(path, self._table_path)
        self._files.append(OutputFile(path))
        return self._files[-1]

    def commit(self) -> list[str]:
        """Put every file in its place, and return what went wrong with those that could not be."""
        for file in self._files:
            file.commit()
        return [file.failure for file in self._files if file.failure is not None]
