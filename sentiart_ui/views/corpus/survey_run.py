"""Background survey of a collection, with cancel and resume."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial

import streamlit as st

from sentiart_core.analysis.corpus import BookRecord, BookSource, CorpusJob, DirectoryStore, survey
from sentiart_core.errors import SentiArtError
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.progress import is_shared
from sentiart_ui.server.background_jobs import BackgroundJob

# A single worker limits all sessions together to one core and the memory for one book.
_executor = ThreadPoolExecutor(1)


class SurveyRun:
    """A resumable survey. `record_cache` holds the records of the books processed so far."""

    def __init__(
        self,
        entries: list[BookSource],
        job: CorpusJob,
        record_cache: dict[str, BookRecord] | DirectoryStore,
    ) -> None:
        self.entries, self.job, self.record_cache = entries, job, record_cache
        self._start_job()

    def _start_job(self) -> None:
        task = partial(
            survey, self.entries, self.job, self.record_cache, 1 if is_shared() else None, None
        )
        self.background_job = BackgroundJob(_executor, task, "Waiting to read the books")

    def _render_progress(self) -> None:
        if self.background_job.future.done():
            st.rerun()
        message, fraction = self.background_job.progress_state
        st.progress(fraction, escape_markdown(message))
        st.button(
            "Stop reading",
            on_click=self.background_job.request_cancellation,
            disabled=self.background_job.is_cancelled,
        )

    def poll_records(self) -> list[BookRecord] | None:
        """Return the records if the job succeeded; otherwise render its status and return None."""
        if not self.background_job.wait_until_done(0.3):
            st.fragment(self._render_progress, run_every=0.3)()
            return None
        try:
            return self.background_job.future.result()
        except CancelledError:
            read_count = round(self.background_job.progress_state[1] * len(self.entries))
            st.info(f"Stopped with {read_count:,} of {len(self.entries):,} books read.")
        except SentiArtError as error:
            st.error(escape_markdown(error))
        st.button("Resume", on_click=self._start_job, type="primary")
        return None
