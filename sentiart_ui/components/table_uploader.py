"""An uploader for tables that asks for uncertain column roles in a dialog, and can reopen it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import ColumnMapping, File, InvalidRolesError, RolePairs, SharedRoles
from sentiart_core.workspace import UPLOAD, Upload
from sentiart_ui.components.column_roles import render_role_form, render_role_question
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.widgets import render_uploader
from sentiart_ui.session.saved_uploads import (
    render_upload_menu,
    save_upload,
)
from sentiart_ui.session.state import get_session

type TableLoader = Callable[[list[File], Mapping[str, SharedRoles]], object]
"""Reads the files and stores the result. The mapping gives the `roles=` for any file name."""


type UploadSaver = Callable[[Upload], object]


@dataclass
class _Upload:
    files: list[File]
    save: UploadSaver | None
    pairs_by_name: dict[str, RolePairs] = field(default_factory=dict)
    mapping_by_name: dict[str, ColumnMapping] = field(default_factory=dict)
    error: SentiArtError | None = None


def _load_upload(key: str, load: TableLoader, upload: _Upload, is_new: bool = True) -> None:
    """Call `load`. The dialog stays open, or opens, only if other roles could fix an error."""
    roles_by_name = defaultdict(
        SharedRoles, {name: SharedRoles(pairs) for name, pairs in upload.pairs_by_name.items()}
    )
    try:
        load(upload.files, roles_by_name)
    except SentiArtError as error:
        if not upload.pairs_by_name and not isinstance(error, InvalidRolesError):
            raise
        upload.error = error
    upload.mapping_by_name = {
        name: roles.mappings[-1] for name, roles in roles_by_name.items() if roles.mappings
    }
    st.session_state[f"{key}-pending"] = upload if upload.error else None
    if not upload.error:
        st.session_state[f"{key}-loaded"] = upload
        if is_new and upload.save:
            upload.save(Upload(tuple(upload.files), upload.pairs_by_name))


def _close_dialog(key: str) -> None:
    st.session_state[f"{key}-pending"] = None


def _render_dialog_content(key: str, load: TableLoader) -> None:
    upload: _Upload | None = st.session_state[f"{key}-pending"]
    if upload is None:  # A confirmation reruns only the dialog.
        st.rerun()

    def confirm_roles(name: str, pairs: RolePairs) -> None:
        pairs_by_name = upload.pairs_by_name | {name: pairs}
        _load_upload(key, load, _Upload(upload.files, upload.save, pairs_by_name))

    error, mappings = upload.error, upload.mapping_by_name
    if isinstance(error, InvalidRolesError):
        name = next(name for name, mapping in mappings.items() if mapping == error.mapping)
        render_role_question(error, f"{key}-roles", partial(confirm_roles, name))
        return
    if error:
        st.error(escape_markdown(error))
    for name, mapping in mappings.items():
        st.markdown(f"**{escape_markdown(name)}**")
        render_role_form(mapping, f"{key}-roles", partial(confirm_roles, name))


def _render_columns_button(key: str, name: str, open_dialog: Callable[[], None]) -> None:
    st.button(
        escape_markdown(f"Columns of {name[:40]}"),
        f"{key}-reopen",
        on_click=open_dialog,
        type="tertiary",
        icon=":material/table_edit:",
    )


def render_pending_dialog(key: str, load: TableLoader) -> None:
    if st.session_state.get(f"{key}-pending"):
        open_dialog = st.dialog("Columns", width="large", on_dismiss=partial(_close_dialog, key))
        open_dialog(_render_dialog_content)(key, load)


def _render_last_upload_button(key: str) -> None:
    if loaded := st.session_state.get(f"{key}-loaded"):
        open_dialog = partial(st.session_state.__setitem__, f"{key}-pending", loaded)
        _render_columns_button(key, loaded.files[0].name, open_dialog)


def render_file_input(
    label: str, key: str, load: TableLoader, save: UploadSaver | None, **options: Any
) -> None:
    render_uploader(
        label, key, lambda files: _load_upload(key, load, _Upload(files, save)), **options
    )


def render_table_uploader(
    label: str, key: str, load: TableLoader, multiple: bool = True, help: str | None = None
) -> None:
    """Render an uploader, and after an upload a button that reopens its columns' roles."""
    render_file_input(label, key, load, None, multiple=multiple, help=help)
    _render_last_upload_button(key)
    render_pending_dialog(key, load)


def render_saved_table_uploader(
    label: str, key: str, load: TableLoader, menu_labels: tuple[str, str], **options: Any
) -> bool:
    """Like `render_table_uploader`, with a menu of all uploads, which the workspace keeps.

    `menu_labels` name the menu and its empty choice. Returns whether an upload is selected.
    """
    save = partial(save_upload, key)

    def load_saved(saved: Upload) -> None:
        _load_upload(key, load, _Upload(list(saved.files), save, saved.roles), is_new=False)

    render_file_input(label, key, load, save, **options)
    if is_selected := render_upload_menu(key, *menu_labels, load_saved):
        _render_last_upload_button(key)
    render_pending_dialog(key, load)
    return is_selected


def render_saved_columns_button(
    key: str, entry_id: str, load: TableLoader, save: UploadSaver
) -> None:
    """If the workspace has the upload `entry_id`, render a button that reopens its roles."""
    session = get_session()

    def open_dialog() -> None:
        with session.capture_errors():
            saved = session.workspace.load_entry(entry_id)
            upload = _Upload(list(saved.files), save, saved.roles)
            _load_upload(key, load, upload, is_new=False)
            st.session_state[f"{key}-pending"] = upload

    if name := session.workspace.store.list_titles(UPLOAD).get(entry_id):
        _render_columns_button(key, name, open_dialog)
