"""Tests of run.py, with the download steps replaced."""

import shutil
import sys
from unittest.mock import Mock

import pytest

import run


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """Runs set-up in a temporary checkout, and records its steps."""
    for name in (".python-version", "pyproject.toml", "requirements.txt"):
        shutil.copy(run.ROOT / name, tmp_path)
    environment = tmp_path / ".environment"
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", environment)
    monkeypatch.setattr(run, "PYTHON", environment / "python")
    monkeypatch.setattr(run, "STATE_FILE", environment / "installed.json")
    monkeypatch.setattr(run, "LOG_FILE", tmp_path / "setup.log")
    recorded_steps = []

    def create_environment():
        environment.mkdir(exist_ok=True)
        run.PYTHON.touch()
        recorded_steps.append("create")

    monkeypatch.setattr(run, "create_environment", create_environment)
    monkeypatch.setattr(run, "install_component", recorded_steps.append)
    return recorded_steps


def test_a_component_is_installed_again_only_if_the_requirements_change(steps):
    run.set_up_environment(["base"])
    run.set_up_environment(["base", "cluster"])
    assert steps == ["create", "base", "cluster"]
    (run.ROOT / "requirements.txt").write_text("numpy==99")
    run.set_up_environment(["base"])
    assert steps[3:] == ["base"]


@pytest.mark.parametrize(
    ("error", "expected_steps"), [(KeyboardInterrupt, ["create", "base"]), (run.SetupError, [])]
)
def test_an_interruption_forces_a_rebuild_and_a_failed_extra_does_not(
    error, expected_steps, steps, monkeypatch
):
    def raise_error(component):
        raise error

    run.set_up_environment(["base"])
    with monkeypatch.context() as patch, pytest.raises(error):
        patch.setattr(run, "install_component", raise_error)
        run.set_up_environment(["base", "encoder"])
    steps.clear()
    run.set_up_environment(["base"])
    assert steps == expected_steps


def test_a_moved_environment_is_rebuilt(steps, monkeypatch):
    run.set_up_environment(["base"])
    monkeypatch.setattr(run, "ENVIRONMENT", run.ROOT / "moved")
    run.set_up_environment(["base"])
    assert steps == ["create", "base"] * 2


@pytest.mark.parametrize("is_from_release", [True, False])
def test_only_a_venv_of_release_0_1_1_is_replaced_with_its_extras(is_from_release, steps):
    venv = run.ROOT / ".venv"
    (venv / "lib/python3.11/site-packages/distributed").mkdir(parents=True)
    if is_from_release:
        (venv / "installed-0123456789abcdef").touch()
    run.set_up_environment(["base"])
    assert ("cluster" in steps, venv.exists()) == (is_from_release, not is_from_release)


def test_a_failed_step_is_named_and_its_output_goes_to_the_log(steps, capfd):
    with pytest.raises(run.SetupError, match="failed while installing pip;"):
        run.run_step("installing pip", [sys.executable, "-c", "raise SystemExit('details')"])
    output, notes = capfd.readouterr()
    assert (output, "details" in notes) == ("", False)
    assert run.LOG_FILE.read_text().strip() == "details"


def test_no_arguments_start_the_dashboard_with_the_users_display(steps, monkeypatch):
    execve = Mock()
    monkeypatch.setattr(run.os, "execve", execve)
    monkeypatch.setattr(run, "IS_WINDOWS", False)
    monkeypatch.setattr(run, "call_command", Mock())
    monkeypatch.setenv("DISPLAY", "mock")
    run.main([])
    _, command, environment = execve.call_args.args
    assert (command[1:], environment["DISPLAY"]) == (["-P", "-m", "sentiart_core"], "mock")
