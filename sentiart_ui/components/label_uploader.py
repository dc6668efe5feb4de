"""The label list uploader, shared by the sidebar and the Words page."""

from collections.abc import Mapping

from sentiart_core.parsing import File, SharedRoles
from sentiart_core.scoring import read_labels
from sentiart_core.workspace import Upload
from sentiart_ui.components.table_uploader import (
    render_file_input,
    render_pending_dialog,
    render_saved_columns_button,
)
from sentiart_ui.session.saved_uploads import SOURCE_ID_PREFIX
from sentiart_ui.session.state import get_session


def _load_labels(files: list[File], roles: Mapping[str, SharedRoles]) -> None:
    get_session().update_settings(labels=read_labels(files[0], roles[files[0].name]))


def _get_source_id() -> str:
    labels = get_session().settings.labels
    return SOURCE_ID_PREFIX + ("" if isinstance(labels, str) else labels.key)


def _save_source(upload: Upload) -> None:
    get_session().workspace.save_entry(_get_source_id(), upload, upload.files[0].name)


def render_label_uploader(label: str, key: str, help: str) -> None:
    """Render an uploader, and a button that reopens the columns of the label list in use."""
    render_file_input(label, key, _load_labels, _save_source, multiple=False, help=help)
    render_saved_columns_button(key, _get_source_id(), _load_labels, _save_source)
    render_pending_dialog(key, _load_labels)
