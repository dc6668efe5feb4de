"""`sentiart serve`: start the dashboard server, by exec or, on Windows, in this process."""

import argparse
import json
import os
import runpy
import sys
from pathlib import Path

_SERVER_MODULE = "sentiart_ui.server.startup"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shelf", type=Path, metavar="DIR", help="offer this folder's books")
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this computer only)"
    )
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name under which visitors reach the server, such as a proxy's",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run_command(args: argparse.Namespace) -> None:
    option_names = ("shelf", "host", "port", "allow_host", "no_browser")
    options = json.dumps({name: getattr(args, name) for name in option_names}, default=str)
    if os.name != "nt":
        os.execv(sys.executable, [sys.executable, "-m", _SERVER_MODULE, options])
    # On Windows, exec would return to the prompt at once, and a subprocess would keep its port
    # after this process is terminated.
    sys.argv[1:] = [options]
    runpy.run_module(_SERVER_MODULE, run_name="__main__")
