"""Uploading through Xet, the hub's default storage, which sends only the chunks that it does not have.

Xet's client is compiled, and out of reach of our time limit. It repeats requests without a word, and hides
the headers in which a busy server says how long to wait. So it gets one try, under watch and with its own
retries off. If that fails we do not ask it again: the commit then sends the files through the hub's other
route, Git LFS, where `retries.ask` sees every reply.
"""

import re
import sys
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, wait
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_session
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from minesweep.dataset.hub import retries

SUFFIXES = (".parquet", ".png")  # every dataset repository keeps these outside Git
PROGRESS_SECONDS = 5.0


def upload(repository: str, files: Collection[Path]) -> bool:
    """Whether the storage now has the files."""
    if not files or constants.HF_HUB_DISABLE_XET or not find_spec("hf_xet"):
        return False
    address = f"{constants.ENDPOINT}/api/datasets/{repository}/xet-write-token/main"
    if not (grant := retries.ask("upload", repository, lambda: _grant(address))):
        return False
    try:
        _Upload(address, grant, files).watch()
    except (OSError, RuntimeError, ValueError) as error:
        print(f"Could not upload through Xet ({_reason(error)}); going on through Git LFS.", file=sys.stderr)
        return False
    return True


def _reason(error: Exception) -> str:
    """Not the error's own text, which may quote a signed address."""
    if status := re.search(r"\(([45]\d\d) [A-Z]", str(error)):
        return f"HTTP {status[1]}"
    return "no answer in time" if isinstance(error, TimeoutError) else type(error).__name__


def _grant(address: str) -> Any:
    """Where the storage is, and a token for it. None from a hub that has no Xet."""
    reply = get_session().get(address, headers=build_hf_headers())
    if reply.status_code == HTTPStatus.NOT_FOUND:
        return None
    hf_raise_for_status(reply)
    return reply.json()


class _Upload:
    def __init__(self, address: str, grant: Any, files: Collection[Path]) -> None:
        import hf_xet  # type: ignore[import-untyped]  # not built for every processor

        config = hf_xet.XetConfig().with_config({"client.retry_max_attempts": 0, "telemetry.enabled": False})
        self._session = hf_xet.XetSession(config=config)
        self._batch = self._session.new_upload_commit(
            endpoint=grant["casUrl"],
            token=grant["accessToken"],
            token_expiry_unix_secs=grant["exp"],
            token_refresh_url=address,
            token_refresh_headers=build_hf_headers(),
        )
        self._files = files

    def watch(self) -> None:
        """Send the files, and say how far they are. Raises `TimeoutError` once no byte moves for too long."""
        megabytes = sum(file.stat().st_size for file in self._files) / 1e6
        moved, moved_at, told_at = None, time.monotonic(), time.monotonic()
        with ThreadPoolExecutor(1) as thread:
            sending = thread.submit(self._send)
            try:
                while wait([sending], timeout=0.1).not_done:
                    now, progress = time.monotonic(), self._batch.progress()
                    done = progress.total_bytes_completed, progress.total_transfer_bytes_completed
                    if done != moved:
                        moved, moved_at = done, now
                    if now - moved_at > retries.SILENCE_SECONDS:
                        raise TimeoutError
                    if now - told_at > PROGRESS_SECONDS:
                        print(f"Uploaded {max(done) / 1e6:,.1f} of {megabytes:,.1f} MB.", file=sys.stderr)
                        told_at = now
                sending.result()
            except BaseException:
                self._session.sigint_abort()  # ends the requests in flight, and with them the thread
                raise

    def _send(self) -> None:
        for file in self._files:
            self._batch.start_upload_file(str(file))
        self._batch.wait_to_finish()
