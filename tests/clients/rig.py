"""Run a real client against a scripted model and report what reached the model.

`claude`, `codex` and `gemini` each have the same `run` function:

    turns = [Turn("Say hi.", [claude.shell("echo hi")]), Turn("Thanks.")]
    report = claude.run(project, home, turns, flags=["--allowedTools", "Bash"])
    assert report.results[0].text == "hi"
    assert "some advice" in report.results[0].after

To start the tests, from this directory (Linux, Python 3.11 or later):

    npm install
    python3 -m unittest

No `unshare` wrapper is needed. The first `run` moves the test process, for good, into a network
namespace that has only loopback; without root that takes unprivileged user namespaces and a
process that has started no threads. The client gets an empty environment but for PATH, a dummy key
and `home`, a throw-away directory in which the rig adds its own settings.

The file system is not sealed and the scripted calls really run, so script only harmless ones.

Each turn is one client process, and later turns resume the first one's session. The session id
stays the same, but SessionStart and SessionEnd fire once per turn.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

NODE_MODULES = Path(__file__).resolve().parent / "node_modules"
TURN_TIMEOUT_SECONDS = 120
FINAL_ANSWER = "Done."


@dataclass(frozen=True)
class Call:
    """A tool call by the scripted model. A string input is free-form, as for `apply_patch`."""

    tool: str
    input: Json | str
    subagent: Sequence["Call"] = ()
    """For Claude Code's `Agent` tool: the calls that the subagent makes."""


@dataclass(frozen=True)
class Turn:
    """A prompt, and the calls that the model makes one by one before it says `FINAL_ANSWER`."""

    prompt: str
    calls: Sequence[Call] = ()


@dataclass(frozen=True)
class Result:
    """What the model was told about one call."""

    call: Call
    text: str
    """The tool result, without any hook advice that the client put inside it."""
    is_error: bool
    """Whether the client flagged the result as an error. Codex has no such flag."""
    delivered: str
    """All new text in the request that carried the result, advice included."""
    after: str
    """`delivered`, and all new text in the requests that followed, later turns included."""


@dataclass(frozen=True)
class Report:
    """One session. History that a client sends again is not new text, so repeats can be counted."""

    results: list[Result]
    """In order of arrival. A call that was never made or never answered has none."""
    turns: list[str]
    """Per turn, all new text that reached the model. Empty if the prompt was blocked."""
    requests: list[Json]
    stdout: str
    stderr: str
    status: int
    """The first non-zero exit status of a turn, or 0."""
    seconds: float

    @property
    def text(self) -> str:
        """All text that reached the model in the conversation."""
        return "\n".join(self.turns)


@dataclass(frozen=True)
class Piece:
    """A piece of text in a request: a tool result if it has a `call_id`."""

    text: str
    call_id: str | None = None
    is_error: bool = False


class Model(ThreadingHTTPServer, ABC):
    """The scripted model. It serves inside a `with` block; subclasses speak one vendor's API."""

    endpoint: str
    """The end of the one URL path that is answered."""

    def __init__(self) -> None:
        seal_network()
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pending: list[Call] = []
        self.made: dict[str, Call] = {}
        self.requests: list[Json] = []
        self.news: list[list[Piece]] = []
        self._seen: Counter[Piece] = Counter()
        self._lock = threading.Lock()

    def __enter__(self) -> "Model":
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    @abstractmethod
    def pieces(self, request: Json) -> Iterable[Piece]:
        """Return the conversation in a request, leaving out what the model itself said."""

    @abstractmethod
    def events(self, request: Json) -> list[Json]:
        """Return the server-sent events that answer a request."""

    def take(self, queue: list[Call]) -> tuple[str, Call]:
        """Remove the next call from a queue and give it an id."""
        call_id = f"call_{len(self.made):04}"
        self.made[call_id] = queue.pop(0)
        return call_id, self.made[call_id]

    def answer(self, request: Json) -> list[Json]:
        """Record a request and what is new in it, and return the events that answer it."""
        with self._lock:
            count: Counter[Piece] = Counter()
            new = []
            for piece in self.pieces(request):
                count[piece] += 1
                if count[piece] > self._seen[piece]:
                    new.append(piece)
            self._seen |= count
            self.requests.append(request)
            self.news.append(new)
            return self.events(request)

    def results(self) -> list[Result]:
        """Return the first result that arrived for each call."""
        found: dict[str, Result] = {}
        for index, new in enumerate(self.news):
            for piece in new:
                if piece.call_id in self.made and piece.call_id not in found:
                    found[piece.call_id] = Result(
                        call=self.made[piece.call_id],
                        text=piece.text,
                        is_error=piece.is_error,
                        delivered=_join([new]),
                        after=_join(self.news[index:]),
                    )
        return list(found.values())


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if not self.path.partition("?")[0].endswith(self.server.endpoint):
            self.send_error(404)
            return
        events = self.server.answer(json.loads(body))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _join(news: Iterable[list[Piece]]) -> str:
    return "\n".join(piece.text for new in news for piece in new if piece.text)


_thread = threading.local()


def seal_network() -> None:
    """Move this thread, keeping its uid, to a new network namespace with only loopback up."""
    if getattr(_thread, "sealed", False):
        return
    clone_newuser, clone_newnet, siocsifflags, iff_up = 0x10000000, 0x40000000, 0x8914, 1
    uid, gid = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(clone_newnet | (clone_newuser if uid else 0)):
        errno = ctypes.get_errno()
        raise OSError(errno, f"cannot create a network namespace: {os.strerror(errno)}")
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))
    _thread.sealed = True


def executable(pattern: str) -> str:
    """Find a pinned client in `node_modules`. One on PATH is never used."""
    for path in NODE_MODULES.glob(pattern):
        return str(path)
    raise FileNotFoundError(f"{pattern} is missing: run `npm install` in {NODE_MODULES.parent}")


def environment(home: Path) -> dict[str, str]:
    """Return the variables that every client gets."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
    }


def update_json(path: Path, values: Json) -> None:
    """Set top-level keys in a JSON file, keeping the others, such as a test's own hooks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    existing = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(existing | values))


@contextlib.contextmanager
def spawn(
    command: Sequence[str], project: Path, env: Mapping[str, str], **streams: Any
) -> Iterator["subprocess.Popen[str]"]:
    """Start a client, and kill its process group if it is still running when the block ends."""
    with subprocess.Popen(
        command, cwd=project, env=env, text=True, start_new_session=True, **streams
    ) as child:
        try:
            yield child
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)


def play(
    model: Model,
    project: Path,
    turns: Sequence[Turn],
    env: Mapping[str, str],
    first: Sequence[str],
    resume: Sequence[str],
) -> Report:
    """Run `first`, then `resume` for each later turn, with the prompt as the last argument.

    Raises `subprocess.TimeoutExpired` if a turn hangs.
    """
    started = time.monotonic()
    texts, status = [], 0
    # Files, not pipes: a hook's background child could hold a pipe open after the client exits.
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        for index, turn in enumerate(turns):
            model.pending = list(turn.calls)
            mark = len(model.news)
            command = [*(resume if index else first), turn.prompt]
            with spawn(
                command, project, env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            ) as child:
                code = child.wait(TURN_TIMEOUT_SECONDS)
            status = status or code
            texts.append(_join(model.news[mark:]))
        stdout.seek(0)
        stderr.seek(0)
        return Report(
            results=model.results(),
            turns=texts,
            requests=model.requests,
            stdout=stdout.read(),
            stderr=stderr.read(),
            status=status,
            seconds=time.monotonic() - started,
        )
