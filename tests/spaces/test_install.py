import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import spacy

from sentiart_core import SentiArtError
from sentiart_core.spaces import download, install, store
from sentiart_core.spaces.catalog import open_space
from sentiart_core.spaces.download import download_pipeline
from sentiart_core.spaces.install import install_pipeline
from tests.spaces.mock_server import serve_file

NAME = "de_core_news_md"
VECTORS = {
    "joy": [3, 4, 0],
    "grief": [0, 0, 2],
    "1816": [1, 1, 1],
    "void": [0, 0, 0],
    "Tür": [1, 0, 0],
}


@pytest.fixture
def pipeline(tmp_path, isolated_data_directory):
    nlp = spacy.blank("de")
    nlp.meta.update(name="core_news_md", version="3.8.0", license="MIT")
    for word, vector in VECTORS.items():
        nlp.vocab.set_vector(word, np.array(vector, "float32"))
    nlp.to_disk(tmp_path / "pipeline")
    return tmp_path


def list_created_entries(home):
    return {path.name for path in (home / "spaces").iterdir() if not path.is_symlink()} - {".lock"}


def test_pipeline_in_configured_directory_is_converted_without_a_download(pipeline, monkeypatch):
    monkeypatch.setenv("SENTIART_PIPELINES", str(pipeline))
    space = open_space(NAME)
    assert space.vocabulary.get_words(range(space.info.words)) == ["joy", "grief", "Tür"]
    vectors = space.get_vectors(space.find_rows(["JOY", "tür", "void", "joy" * 40]))
    np.testing.assert_allclose(vectors[:2], [[0.6, 0.8, 0], [1, 0, 0]], atol=1e-3)
    assert np.isnan(vectors[2:]).all()


def test_interrupted_install_is_cleaned_up(pipeline, isolated_data_directory):
    def raise_interrupt(message, fraction):
        if (isolated_data_directory / "spaces/.workshop/space/space.json").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        install_pipeline(NAME, pipeline, raise_interrupt)
    assert list_created_entries(isolated_data_directory) == set()


def test_concurrent_installs_make_one_space_even_after_a_crash(pipeline, isolated_data_directory):
    (isolated_data_directory / "spaces/.workshop/space").mkdir(parents=True)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: install_pipeline(NAME, pipeline), range(3)))
    assert list_created_entries(isolated_data_directory) == {NAME}
    assert open_space(NAME).info.words == 3


def test_package_is_downloaded_once_and_deleted_after_the_conversion(pipeline, monkeypatch):
    def interrupt_conversion(message, fraction):
        if message.startswith("Preparing"):
            raise KeyboardInterrupt

    content = Path(shutil.make_archive(pipeline / "x", "bztar", pipeline, "pipeline")).read_bytes()
    checksum = hashlib.sha256(content).hexdigest()
    entry = {"name": "x.tar.bz2", "size": len(content), "sha256": checksum}
    monkeypatch.setattr(download, "load_download_table", lambda: {"pipelines": {NAME: entry}})
    monkeypatch.setattr(install, "download_pipeline", download_pipeline)
    with serve_file(content) as server:
        monkeypatch.setenv(download.CHANNEL_ENV_VAR, server.url)
        with pytest.raises(KeyboardInterrupt):
            open_space(NAME, interrupt_conversion)
        assert open_space(NAME).info.words == 3
    assert server.offsets == [0]
    assert list(download.get_download_directory().iterdir()) == []


def test_install_list_and_remove_on_the_command_line(cli, pipeline):
    assert cli("models", "install", NAME, "--from", pipeline)[0] == 0
    assert f"{NAME},de,yes" in cli("models", "list")[1]
    assert cli("models", "remove", NAME)[0] == 0
    assert f"{NAME},de,no" in cli("models", "list")[1]
    assert cli("models", "remove", "../spaces")[0] == 1


@pytest.mark.spaces
def test_install_and_remove_are_rejected_in_read_only_mode(pipeline, monkeypatch):
    monkeypatch.setenv(store.READ_ONLY_ENV_VAR, "1")
    for change in (
        lambda: install_pipeline(NAME, pipeline),
        lambda: store.remove_space("en_core_web_lg"),
    ):
        with pytest.raises(SentiArtError, match="shared server"):
            change()


def test_an_open_space_is_removed_and_leaves_no_files(pipeline, isolated_data_directory):
    install_pipeline(NAME, pipeline)
    space = open_space(NAME)
    store.remove_space(NAME)
    assert store.list_installed_names() == []
    del space
    store._load_cached_space.cache_clear()
    with store.open_staging_directory():
        pass
    assert list_created_entries(isolated_data_directory) == set()


def test_a_space_that_cannot_be_moved_is_unlisted_and_later_replaced(pipeline, monkeypatch):
    """Windows refuses to rename a directory that holds a memory-mapped file."""
    rename_path = Path.rename

    def rename_unless_space(source, target):
        if source.name == NAME:
            raise PermissionError
        return rename_path(source, target)

    install_pipeline(NAME, pipeline)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", rename_unless_space)
        store.remove_space(NAME)
        assert store.list_installed_names() == []
        with pytest.raises(SentiArtError, match="restart SentiArt"):
            install_pipeline(NAME, pipeline)
    install_pipeline(NAME, pipeline)
    assert open_space(NAME).info.words == 3
