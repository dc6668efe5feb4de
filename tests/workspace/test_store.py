"""The database survives kills, leaves no deleted text, and refuses what it cannot read."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sentiart_core.workspace import store as store_module
from sentiart_core.workspace.store import SCHEMA_VERSION, StorageError, Store

# Each iteration forks a writer and kills it, which avoids 200 interpreter start-ups.
KILL_SCRIPT = """
import itertools, os, random, signal, sqlite3, sys, time
from contextlib import closing
from pathlib import Path
from sentiart_core.parsing import File
from sentiart_core.workspace import Analysis, TrackedEntry, Workspace
from sentiart_core.workspace.notes import Note

directory, rng = Path(sys.argv[1]), random.Random(0)

def build_analysis(version):
    text = random.Random(version // 3).randbytes(300_000)
    notes = (Note(f"note {version}", "anchor", version),)
    return Analysis((File("novel.txt", text),), notes=notes)

def write_forever(pipe, first_version):
    workspace = Workspace(directory)
    entries = [TrackedEntry(workspace, entry_id) for entry_id in "ab"]
    for version in itertools.count(first_version):
        with workspace.store.open_transaction():
            for entry in entries:
                entry.save(build_analysis(version))
        os.write(pipe, b".")

workspace, version, interrupted_count = Workspace(directory), 0, 0
for entry_id in "ab":
    workspace.save_entry(entry_id, build_analysis(0))
workspace.load_entry("a")
del workspace
for _ in range(200):
    read_end, write_end = os.pipe()
    if (pid := os.fork()) == 0:
        write_forever(write_end, version + 1)
    os.close(write_end)
    with open(read_end, "rb", buffering=0) as pipe:
        assert pipe.read(1)
        time.sleep(rng.uniform(0, 0.03))
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        committed_version = version + 1 + len(pipe.read())
    interrupted_count += (directory / "workspace.sqlite-journal").exists()
    a, b = map(Workspace(directory).load_entry, "ab")
    version = a.notes[0].offset
    assert version in (committed_version, committed_version + 1)
    assert a == b == build_analysis(version)
    with closing(sqlite3.connect(directory / "workspace.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
print(interrupted_count)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no fork.")
def test_200_kills_during_saves_lose_no_committed_state(tmp_path):
    command = [sys.executable, "-c", KILL_SCRIPT, tmp_path]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # no threads before fork
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    assert int(result.stdout) >= 10, "too few kills interrupted an open transaction"


def test_shared_text_leaves_the_disk_with_its_last_entry(tmp_path):
    def is_on_disk(data):
        return any(data in path.read_bytes() for path in tmp_path.iterdir())

    store, text = Store(tmp_path / "db"), b"a secret diary " * 50_000
    store.write_entry("other", "book", "Other", {"text": random.Random(0).randbytes(9000)})
    for entry_id in "ab":
        store.write_entry(entry_id, "book", "Private title", {"text": text, "note": b"old note"})
    assert (tmp_path / "db").stat().st_size < 1.5 * len(text)
    store.delete_entry("a")
    store.write_entry("b", "book", "Private title", {"text": text, "note": b"new note"})
    assert store.read_entry("b").members == {"text": text, "note": b"new note"}
    assert is_on_disk(b"secret diary")
    store.delete_entry("b")
    assert not any(map(is_on_disk, [b"secret diary", b"Private title", b"old note", b"new note"]))


def test_a_stale_previous_entry_does_not_keep_the_other_writers_members():
    store = Store()
    stale = store.write_entry("a", "book", "", {"text": b"one"})
    store.write_entry("a", "book", "", {"text": b"two"})
    store.write_entry("a", "book", "", {"text": b"one"}, stale)
    assert store.read_entry("a") == stale


def test_a_full_database_keeps_the_previous_state(monkeypatch):
    monkeypatch.setattr(store_module, "MAX_IN_MEMORY_BYTES", 1_000_000)
    store = Store()
    expected = store.write_entry("a", "book", "A", {"text": b"short"})
    with pytest.raises(StorageError, match="at most 1 MB"):
        store.write_entry("a", "book", "B", {"text": bytes(2_000_000)})
    assert store.read_entry("a") == expected


def test_a_newer_or_damaged_database_is_refused_and_unchanged(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer")) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    (tmp_path / "damaged").write_bytes(b"not a database" * 100)
    for name, message in ("newer", "newer SentiArt"), ("damaged", "restore the file"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StorageError, match=message):
            Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
