"""Load test: 30 clients on loopback each upload a novel and change a setting every 4 seconds.

Each client uses Streamlit's WebSocket protocol. Latency is measured from sending the widget state
to receiving the `script_finished` message.
"""

import asyncio
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.support import common
from benchmarks.support.serving import run_server
from sentiart_core.parsing.archive import Archive

CLIENT_COUNT, WORDS_PER_NOVEL, CHANGE_INTERVAL_SECONDS = 30, 100_000, 4
DURATION_SECONDS = int(os.environ.get("CLASS_SECONDS", 300))
SELECTBOX_LABELS = ("Label list", "Word filter", "Index", "Smoothing")


class SimulatedClient:
    def __init__(self, url: str, socket: Any) -> None:
        self.url, self.socket = url, socket
        self.session_id, self.error_count = "", 0
        self.widgets: dict[str, Any] = {}

    async def _receive_message(self) -> Any:
        return ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))

    async def rerun_script(self, **widget_state: Any) -> float:
        """Send `widget_state` and return the seconds until `script_finished` arrives."""
        request, start, chart_count = BackMsg(), time.perf_counter(), 0
        request.rerun_script.widget_states.SetInParent()
        if widget_state:
            request.rerun_script.widget_states.widgets.add(**widget_state)
        await self.socket.send(request.SerializeToString())
        while (message := await self._receive_message()).WhichOneof("type") != "script_finished":
            self.session_id = self.session_id or message.new_session.initialize.session_id
            element = message.delta.new_element
            element_type = element.WhichOneof("type")
            if element_type in ("selectbox", "file_uploader"):
                self.widgets[getattr(element, element_type).label] = getattr(element, element_type)
            chart_count += element_type == "plotly_chart"
            self.error_count += (
                element_type == "exception" or element.alert.format == element.alert.ERROR
            )
        self.error_count += not chart_count
        return time.perf_counter() - start

    def _put_file(self, path: str, data: bytes) -> None:
        with requests.Session() as http:
            token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
            response = http.put(
                self.url + path, files={"file": ("novel.txt", data)}, headers={"X-Xsrftoken": token}
            )
            response.raise_for_status()

    async def upload_book(self, data: bytes) -> float:
        request = BackMsg()
        request.file_urls_request.session_id = self.session_id
        request.file_urls_request.file_names.append("novel.txt")
        await self.socket.send(request.SerializeToString())
        while not (file_urls := (await self._receive_message()).file_urls_response.file_urls):
            pass
        await asyncio.to_thread(self._put_file, file_urls[0].upload_url, data)
        file_info = {
            "name": "novel.txt",
            "file_id": file_urls[0].file_id,
            "file_urls": file_urls[0],
        }
        uploader = self.widgets["Upload a book"]
        return await self.rerun_script(
            id=uploader.id, file_uploader_state_value={"uploaded_file_info": [file_info]}
        )


async def run_client(url: str, client_index: int, novel: bytes) -> tuple[list[float], int]:
    rng = random.Random(client_index)
    await asyncio.sleep(client_index * 0.7)
    async with connect(url.replace("http", "ws") + "/_stcore/stream", max_size=None) as socket:
        client = SimulatedClient(url, socket)
        await client.rerun_script()
        await client.upload_book(novel)
        await asyncio.sleep(
            (CLIENT_COUNT - client_index) * 0.7 + rng.uniform(0, CHANGE_INTERVAL_SECONDS)
        )
        latencies = []
        for _ in range(DURATION_SECONDS // CHANGE_INTERVAL_SECONDS):
            selectbox = client.widgets[rng.choice(SELECTBOX_LABELS)]
            latencies.append(
                await client.rerun_script(
                    id=selectbox.id, string_value=rng.choice(selectbox.options)
                )
            )
            await asyncio.sleep(max(CHANGE_INTERVAL_SECONDS - latencies[-1], 0))
    return latencies, client.error_count


def read_truncated_novels(data_directory: Path, language: str) -> Iterator[bytes]:
    archive = Archive(data_directory / "endings" / f"novels_{language}.zip")
    for name in archive.names:
        words = archive.read_member(name).data.split(b" ")
        if len(words) >= WORDS_PER_NOVEL:
            yield b" ".join(words[:WORDS_PER_NOVEL])


async def run_load_test(url: str, server: psutil.Process, books: list[bytes]) -> list[object]:
    client_results = asyncio.gather(
        *(run_client(url, client_index, book) for client_index, book in enumerate(books))
    )
    peak_rss, start_cpu_seconds = 0, sum(server.cpu_times()[:2])
    while not client_results.done():
        peak_rss = max(peak_rss, server.memory_info().rss)
        await asyncio.sleep(0.5)
    latencies_ms = np.concatenate([latencies for latencies, _ in client_results.result()]) * 1000
    error_count = sum(count for _, count in client_results.result())
    percentiles = (f"{np.percentile(latencies_ms, p):.0f} ms" for p in (50, 95, 99))
    cpu_seconds = sum(server.cpu_times()[:2]) - start_cpu_seconds
    usage = f"{peak_rss / 1e6:.0f} MB", f"{cpu_seconds:.0f} s"
    return [len(latencies_ms), *percentiles, error_count, *usage]


def main() -> None:
    data_directory = common.parse_data_directory(__doc__)
    pairs = zip(
        range(CLIENT_COUNT // 2),
        read_truncated_novels(data_directory, "en"),
        read_truncated_novels(data_directory, "de"),
        strict=False,
    )
    books = [book for _, *pair in pairs for book in pair]
    with run_server("--allow-host", "localhost") as (url, pid):
        row = asyncio.run(run_load_test(url, psutil.Process(pid), books))
    header = ["Changes", "Median", "p95", "p99", "Errors", "Peak memory", "Server CPU"]
    common.print_table(f"{len(books)} students for {DURATION_SECONDS} s", header, [row])


if __name__ == "__main__":
    main()
