"""Messages and progress on standard error, for the command line and the server."""

import shutil
import sys

_last_progress_state = ("", -1)


def print_notes(*sentences: str) -> None:
    for sentence in sentences:
        print(sentence, file=sys.stderr)


def show_progress(message: str, fraction: float) -> None:
    """Print a progress bar if stderr is a terminal, or else one line per 25% of progress."""
    global _last_progress_state
    is_terminal = sys.stderr.isatty()
    state = (
        message if is_terminal else message.split(",")[0],
        int(fraction * (30 if is_terminal else 4)),
    )
    if state == _last_progress_state:
        return
    _last_progress_state = state
    if is_terminal:
        # End with a carriage return, so that the next output overwrites the bar.
        # Pad it with spaces, since the classic Windows console prints escape sequences literally.
        line, width = f"[{'#' * state[1]:30}] {message}", shutil.get_terminal_size().columns - 1
        print(line[:width].ljust(width), end="\r", file=sys.stderr)
    else:
        print_notes(f"{message}: {fraction:.0%}")
