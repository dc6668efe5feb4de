"""Runs every Python example and command in the docs, in temporary directories."""

import re
import runpy
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from plotly.graph_objects import Figure

import sentiart_core as sentiart
from benchmarks.support.serving import run_process, run_server
from sentiart_core.cli.main import _parse_arguments
from sentiart_core.paths import APP_DIRECTORY
from tests.docs_examples import (
    PAGES,
    find_python_blocks,
    find_scripts,
    split_command,
    write_input_files,
)
from tests.mock_chat_server import run_mock_chat_server

pytestmark = pytest.mark.spaces

SCRIPTS = list(dict.fromkeys(script for page in PAGES for script in find_scripts(page)))
EXTRAS = tomllib.loads((APP_DIRECTORY / "pyproject.toml").read_text("utf-8"))["project"][
    "optional-dependencies"
]


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    write_input_files(directory)
    return directory


@pytest.fixture(autouse=True)
def working_directory(input_directory, tmp_path, isolated_data_directory, monkeypatch):
    shutil.copytree(input_directory, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENTIART_PIPELINES", str(tmp_path / "FOLDER"))
    with run_mock_chat_server() as chat_server:
        chat_server.set_environment(monkeypatch)
        yield


def run_sentiart(arguments, cli):
    if len(arguments) == 1 and not arguments[0].startswith("-") and arguments != ["serve"]:
        arguments = [*arguments, "--help"]  # the text names the command, without its arguments
    if {"--cluster", "--host", "--allow-host"} & set(arguments):
        assert _parse_arguments(arguments).run
    elif arguments[:1] in ([], ["serve"]):
        with run_server(*arguments[1:]) as (url, _):
            assert url
    else:
        if "wiki" in arguments and arguments[0] == "neighbours":  # imported in docs/spaces.md
            assert cli("models", "import", "wiki.de.vec", "--language=de", "--name=wiki")[0] == 0
        status, output, notes = cli(*arguments)
        assert status == 0, notes
        if "-o" in arguments:
            assert Path(arguments[arguments.index("-o") + 1]).stat().st_size
        else:
            assert output or notes or arguments[0] == "models"


def run_command(command, cli, monkeypatch):
    arguments = split_command(command)
    if "=" in arguments[0]:
        monkeypatch.setenv(*arguments.pop(0).split("=", 1))
    match arguments:
        case ["python", "run.py", "test", *_]:
            pass
        case ["python", "run.py", "--with", extra]:
            assert extra in EXTRAS
        case ["sentiart", *rest] | ["python", "run.py", *rest]:
            run_sentiart(rest, cli)
        case ["streamlit", "run", script]:
            options = ["--server.headless=true", "--server.port={port}"]
            with run_process(["streamlit", "run", APP_DIRECTORY / script, *options]) as (url, _):
                assert url
        case ["pip", "install", *_, target]:  # would contact the package index
            path, _, extra = target.removesuffix("]").partition("[")
            assert (APP_DIRECTORY / path).exists()
            assert not extra or extra in EXTRAS
        case ["python", "-m", "training.space_subset" as module]:
            output_path = Path("subset.npz")  # in place of the shipped asset
            monkeypatch.setattr("sentiart_core.spaces.subset.SUBSET_PATH", output_path)
            runpy.run_module(module, run_name="__main__")
            assert output_path.stat().st_size
        case ["python", "-m", module, *_]:  # needs the reference data, which tests do not have
            monkeypatch.setattr(sys, "argv", [module, "--help"])
            monkeypatch.delitem(sys.modules, module, raising=False)
            with pytest.raises(SystemExit, match="0"):
                runpy.run_module(module, run_name="__main__")
        case _:
            pytest.fail(f"No rule runs the command {command!r}.")


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script[0])
def test_documented_commands_succeed(script, cli, monkeypatch):
    for command in script:
        run_command(command, cli, monkeypatch)


@pytest.mark.parametrize("page", [*filter(find_python_blocks, PAGES)], ids=lambda page: page.name)
def test_documented_python_examples_run(page, monkeypatch):
    shown_figures = []
    monkeypatch.setattr(Figure, "show", lambda figure: shown_figures.append(figure))
    namespace = {"sentiart": sentiart}
    code = "\n".join(find_python_blocks(page))
    exec(compile(code, page.name, "exec"), namespace)
    assert sum(bool(figure.data) for figure in shown_figures) == code.count(".show()")


def test_documented_names_are_exported():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    names = set(re.findall(r"(?<![\w.])sentiart\.(\w+)", text))
    assert names <= set(sentiart.__all__)
    assert all(getattr(sentiart, name) for name in names)
