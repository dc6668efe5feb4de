"""The command behaves alike in the shells and consoles of Windows and Unix."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from sentiart_core.analysis.corpus.sources import list_books
from sentiart_core.cli.main import _parse_arguments
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.terminal import show_progress

TEXT_COMMAND = [sys.executable, "-m", "sentiart_core", "text"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("a?.txt", ["a1.txt", "a2.txt"]),
        ("a[1]*", ["a[1].txt"]),
        ("a[1].txt", ["a[1].txt"]),
        ("*.epub", ["*.epub"]),
    ],
)
def test_wildcards_are_expanded_in_paths_only(pattern, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a2.txt", "a1.txt", "a[1].txt"):
        Path(name).touch()
    assert _parse_arguments(["fit", "book.txt", pattern]).ratings == expected
    args = _parse_arguments(["search", pattern, "a*"])
    assert args.book == expected
    assert "a*" in vars(args).values()


def test_books_are_listed_in_case_sensitive_order(tmp_path):
    for name in ("a.txt", "B.txt"):
        (tmp_path / name).touch()
    assert [book.name for book in list_books([tmp_path])] == ["B.txt", "a.txt"]


def test_a_closed_pipe_ends_the_command_without_an_error():
    command = [*TEXT_COMMAND, ASSETS_DIRECTORY / "demo" / "en.txt"]
    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "wb") as pipe:
        result = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, b"Error" in result.stderr) == (0, False)


def test_output_is_utf_8_whatever_the_code_page(tmp_path):
    sentence = "Zażółć gęślą jaźń, powiedział ojciec."
    (path := tmp_path / "Łódź.txt").write_text(sentence, "utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert sentence in subprocess.check_output([*TEXT_COMMAND, path], env=environment).decode()


def test_progress_bar_overwrites_its_line_without_escape_sequences(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "41")
    show_progress("Downloading a space", 0.5)
    show_progress("Done", 1)
    expected = f"[{'#' * 15}{' ' * 15}] Downloa\r[{'#' * 30}] Done   \r"
    assert capsys.readouterr().err == expected
