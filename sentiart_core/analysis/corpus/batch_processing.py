"""Build a record for every book in parallel, with only a few books in memory at a time."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

from sentiart_core.analysis.corpus.book_arcs import ArcRescorer
from sentiart_core.analysis.corpus.records import (
    BookRecord,
    CorpusJob,
    DirectoryStore,
    build_record,
)
from sentiart_core.analysis.corpus.sources import BookSource
from sentiart_core.analysis.corpus.workers import map_in_processes, map_on_cluster
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import File
from sentiart_core.progress import ProgressCallback, ignore_progress

MAX_WORKERS = 8
MAX_SERIAL_BOOKS = 8
"""Up to this many books, serial processing finishes before worker processes would start."""

RecordStore = dict[str, BookRecord] | DirectoryStore
BookTask = tuple[int, str, str, File]
"""(index in the corpus, cache key, name, file)."""


def _run_task(
    task: BookTask, job: CorpusJob, progress: ProgressCallback = ignore_progress
) -> tuple[int, str, BookRecord]:
    index, key, name, file = task
    return index, key, build_record(name, file, job, progress)


def survey(
    entries: Sequence[BookSource],
    job: CorpusJob = CorpusJob(),  # noqa: B008 (frozen)
    store: RecordStore | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[BookRecord]:
    """A record for each entry, in order. Those in `store` are reused and new ones are added."""
    records: dict[int, BookRecord] = {}
    rescorer = ArcRescorer(job.settings)

    def add_record(index: int, record: BookRecord) -> None:
        name = entries[index].name
        records[index] = replace(record, file=name, scored_words=None, settings=job.settings)

    def load_record(key: str) -> BookRecord | None:
        record = None if store is None else store.get(key)
        if record is None or not job.include_arc:
            return record
        arc = rescorer.rescore_arc(record.arc, record.scored_words, record.language)
        return None if arc is None else replace(record, arc=arc)

    def iterate_pending_tasks() -> Iterator[BookTask]:
        for index, entry in enumerate(entries):
            try:
                file = entry.open()
            except SentiArtError as error:
                problem = str(error).encode(errors="replace").decode()  # a path's surrogates
                add_record(index, BookRecord(entry.name, problem))
                continue
            key = job.compute_cache_key(file)
            if cached_record := load_record(key):
                add_record(index, cached_record)
            else:
                yield index, key, entry.name, file

    def iterate_results() -> Generator[tuple[int, str, BookRecord]]:
        tasks = iterate_pending_tasks()
        if cluster:
            yield from map_on_cluster(partial(_run_task, job=job), tasks, cluster)
            return
        # Process the first book in this process, so that a space download reports progress.
        yield from (_run_task(task, job, progress) for task in islice(tasks, 1))
        # The encoder uses every core itself, and each process would load its own copy.
        max_workers = 1 if job.settings.scorer == "encoder" else MAX_WORKERS
        worker_count = jobs or min(os.cpu_count() or 1, max_workers)
        if worker_count > 1 and len(entries) - len(records) > MAX_SERIAL_BOOKS:
            yield from map_in_processes(partial(_run_task, job=job), tasks, worker_count)
        else:
            yield from (_run_task(task, job, progress) for task in tasks)

    with closing(iterate_results()) as result_stream:  # an interruption must stop the workers too
        for index, key, record in result_stream:
            add_record(index, record)
            if store is not None and not record.problem:
                store[key] = record
            if (total := len(entries)) > 1:
                progress(f"Reading the books, {len(records):,} of {total:,}", len(records) / total)
    return [records[index] for index in range(len(entries))]
