"""The `File` input type, text decoding and common file errors."""

import codecs
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from sentiart_core.errors import SentiArtError

MB = 1_000_000
MAX_FILE_BYTES = 200 * MB
_CONTINUATION = "[\x80-\xbf€‚ƒ„†‡ˆ‰ŠŒŽ˜™šœžŸ–]"
_FTFY_PREFILTER = {
    **dict.fromkeys("ÂÃÄÅÐÑĂâ", _CONTINUATION),
    **dict.fromkeys("√├", "[^\\0-\x7f─]"),
    "‚": "Ä[^a-z]",
    "Γ": "Ç",
    "Ђ": "[^а-ш]",
    "Г": "[¤¶ј©]",
    "Р": "[°µѕ]",
}
"""A first character and a pattern for the next. Text without such a pair skips ftfy, which takes
ten times as long as parsing a book."""
_SAMPLE_BYTES = 10_000
_OTHER_ENCODING_MARKS = b"\0\x1b"
"""Bytes that mark UTF-16, ISO-2022 or a binary file, each of which can also be valid UTF-8."""


@dataclass(frozen=True)
class File:
    """An upload or a file on disk. `name` has no directory part and appears in error messages."""

    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.data) > MAX_FILE_BYTES:
            raise build_too_large_error(self.name)

    @classmethod
    def open(cls, path: str | PurePath) -> File:
        path = Path(path)
        name, display_path = decode_path(path.name), decode_path(path)
        try:
            if path.is_dir():
                raise SentiArtError(f"“{display_path}” is a directory; name a file inside it.")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise build_too_large_error(name)
            with path.open("rb") as stream:
                return cls(name, stream.read(MAX_FILE_BYTES + 1))
        except FileNotFoundError:
            raise SentiArtError(f"There is no file “{display_path}”; check the path.") from None
        except OSError as error:
            raise SentiArtError(
                f"“{display_path}” cannot be opened ({error.strerror}); check its read permission."
            ) from None

    @property
    def suffix(self) -> str:
        """The lowercase extension, including the dot."""
        return PurePath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def title(self) -> str:
        """The stem with spaces for underscores; the fallback title of a table."""
        return " ".join(self.stem.replace("_", " ").split())


def build_too_large_error(name: str) -> SentiArtError:
    return SentiArtError(
        f"“{name}” is larger than the limit of {MAX_FILE_BYTES // MB} MB; "
        "split it, or save it without its pictures."
    )


def build_corrupt_file_error(name: str, format_name: str) -> SentiArtError:
    return SentiArtError(
        f"“{name}” is a damaged or incomplete {format_name}; download or save it again."
    )


def build_unreadable_content_error(name: str, content: str, remedy: str) -> SentiArtError:
    return SentiArtError(f"“{name}” contains {content}, which cannot be read; {remedy}.")


def build_password_error(name: str) -> SentiArtError:
    return SentiArtError(f"“{name}” is locked with a password; save a copy without one.")


def _search_prefilter(text: str) -> re.Match[str] | None:
    pairs = (first + second for first, second in _FTFY_PREFILTER.items() if first in text)
    return next(filter(None, (re.search(pair, text) for pair in pairs)), None)


def fix_mojibake(text: str) -> str:
    """Repairs UTF-8 that was decoded with a single-byte encoding, such as "TrÃ¤nen"."""
    if not _search_prefilter(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def _decode_invalid_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("sentiart.cp1252", _decode_invalid_bytes)


def _decode_bytes(data: bytes, encoding: str) -> str:
    """Decodes `data`. In UTF-8, an invalid byte is decoded as Windows-1252."""
    is_utf8 = encoding.lower().startswith("utf-8")
    return data.decode(encoding, "sentiart.cp1252" if is_utf8 else "replace")


def decode_path(path: str | PurePath) -> str:
    """Returns `path` as valid Unicode. Bytes that are not UTF-8 are decoded as Windows-1252."""
    return _decode_bytes(os.fsencode(path), "utf-8")


def _choose_encoding(data: bytes, detected: str, language: str | None) -> str:
    """Returns UTF-8 if ftfy rates it above `detected`: chardet rejects it for one invalid byte."""
    if detected.lower().startswith(("utf", "ascii")) or not (
        match := _search_prefilter(data.decode("latin-1"))
    ):
        return detected
    from ftfy.badness import badness

    sample = data[max(0, match.start() - 20) : match.start() + _SAMPLE_BYTES]
    if language in ("zh", "ja", "ko"):  # ftfy cannot rate mojibake in their multibyte encodings.
        return detected if badness(_decode_bytes(sample, "utf-8")) else "utf-8"
    return min(detected, "utf-8", key=lambda encoding: badness(_decode_bytes(sample, encoding)))


def _detect_and_decode(file: File) -> str:
    if not any(byte in file.data for byte in _OTHER_ENCODING_MARKS):
        with suppress(UnicodeDecodeError):
            return file.data.decode()  # chardet takes as long as parsing a novel
    import chardet

    era = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
    detection = chardet.detect(
        file.data,
        encoding_era=era,
        max_bytes=len(file.data) or 1,
        prefer_superset=True,
        exclude_encodings=["hp-roman8"],  # Obsolete, and often reported for damaged UTF-8.
    )
    if detection["encoding"] is None:
        raise SentiArtError(f"“{file.name}” is not a text file; check that it is the right file.")
    encoding = _choose_encoding(file.data, detection["encoding"], detection["language"])
    return _decode_bytes(file.data, encoding)


def decode_text(file: File) -> str:
    """Decodes `file` with the detected encoding and normalizes line endings to LF."""
    text = fix_mojibake(_detect_and_decode(file)).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
