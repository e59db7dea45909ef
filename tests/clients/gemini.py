"""Gemini CLI against a scripted Gemini API. See `rig` for how to use it."""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import rig
from rig import Call, Json, Piece, Report, Turn

HOOK_CONTEXT = re.compile(r"<hook_context>(.*?)</hook_context>", re.DOTALL)
SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


def shell(command: str) -> Call:
    """Return a call of the shell tool."""
    return Call("run_shell_command", {"command": command})


class Model(rig.Model):
    """The Gemini API."""

    endpoint = ":streamGenerateContent"

    def pieces(self, request: Json) -> Iterator[Piece]:
        for content in request["contents"]:
            if content["role"] == "model":
                continue
            for part in content["parts"]:
                result = part.get("functionResponse", {})
                response = result.get("response", {})
                text = str(part.get("text") or response.get("error") or response.get("output", ""))
                # The client puts the tool's name in front of the id that the model chose.
                call_id = result["id"].rpartition("__")[2] if result else None
                yield Piece(HOOK_CONTEXT.sub("", text).strip(), call_id, "error" in response)
                yield from (Piece(note) for note in HOOK_CONTEXT.findall(text))

    def events(self, request: Json) -> list[Json]:
        part: Json = {"text": rig.FINAL_ANSWER}
        if self.pending:
            call_id, call = self.take(self.pending)
            part = {"functionCall": {"id": call_id, "name": call.tool, "args": call.input}}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def run(
    project: Path,
    home: Path,
    turns: Sequence[Turn],
    env: Mapping[str, str] | None = None,
    flags: Sequence[str] = (),
) -> Report:
    """Play `turns` in `project`, which is trusted.

    There is no shell or edit tool unless `flags` allow it: `["--approval-mode", "yolo"]`.
    """
    project, home = project.resolve(), home.resolve()
    rig.update_json(home / ".gemini/settings.json", SETTINGS)
    command = [rig.executable(".bin/gemini"), *flags]
    session = str(uuid.uuid4())
    with Model() as model:
        variables = {
            **rig.environment(home),
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            **(env or {}),
        }
        first = [*command, "--session-id", session, "--prompt"]
        resume = [*command, "--resume", session, "--prompt"]
        return rig.play(model, project, turns, variables, first, resume)
