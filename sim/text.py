"""Reading users' text files, however they were saved."""

from pathlib import Path

from .errors import CutcardError

MAX_FILE_BYTES = 2_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        return data.decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise CutcardError(f"Can't read {path}: {error}") from None
