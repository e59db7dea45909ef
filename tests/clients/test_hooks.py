"""Existing hook programs, run by hookrules under the real Claude Code."""

import json
import time
import unittest

import claude
from project import Project
from rig import Json, Report, Turn


def group(command: str, **keys: object) -> Json:
    return {"matcher": "Bash", "hooks": [{"type": "command", "command": command}], **keys}


class ManagedHooks(unittest.TestCase):
    def play(self, groups: list[Json], *commands: str) -> Report:
        self.project = project = Project(self)
        hooks = {"hooks": {"PreToolUse": groups}}
        (project.path / ".hookrules/hooks.json").write_text(json.dumps(hooks))
        project.run("hookrules", "init")
        turn = Turn("Go on.", [claude.shell(command) for command in commands])
        flags = ["--allowedTools", "Bash"]
        return claude.run(project.path, project.home, [turn], project.env, flags)

    def test_slow_side_effect_neither_delays_nor_blocks_an_advised_call(self) -> None:
        # It cannot end before the session has, so a call that waited for it would never return.
        slow = "cat > payload; until test -e released; do echo noise; sleep 0.1; done; touch ended"
        [result] = self.play([group(slow, sideEffectOnly=True)], "touch advised").results
        self.assertFalse(result.is_error, result.text)
        self.assertIn("Second, tell the team.", result.delivered)
        self.assertTrue(self.project.has("advised"))
        self.assertFalse(self.project.has("ended"))

        (self.project.path / "released").touch()
        deadline = time.monotonic() + 30
        while not self.project.has("ended") and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertTrue(self.project.has("ended"))
        payload = json.loads((self.project.path / "payload").read_text())
        self.assertEqual(payload["tool_input"]["command"], "touch advised")

    def test_denial_keeps_a_later_hook_from_starting(self) -> None:
        gate = "if grep -q 'touch gated'; then echo 'The gate is shut.' >&2; exit 2; fi"
        later = "cat >> later.jsonl"
        groups = [group(later, priority=20, canBlock=True), group(gate, priority=10, canBlock=True)]
        gated, _ = self.play(groups, "touch gated", "touch free").results
        self.assertIn("The gate is shut.", gated.text)
        self.assertEqual([self.project.has("gated"), self.project.has("free")], [False, True])
        seen = (self.project.path / "later.jsonl").read_text().splitlines()
        commands = [json.loads(line)["tool_input"]["command"] for line in seen]
        self.assertEqual(commands, ["touch free"])
