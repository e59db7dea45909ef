"""Whether the `allow` that Codex requires beside a rewrite also grants an approval.

`codex exec` has no one to ask, so these tests drive `codex app-server`, which sends each approval
request to its caller. Every request is declined. Each case runs without a hook as well, to show
that the approval is needed in the first place.
"""

import json
import shlex
import subprocess
import tempfile
import threading
import unittest
from dataclasses import dataclass
from pathlib import Path

import codex
import rig
from rig import Call, Json

ORIGINAL = "touch original"
REWRITTEN = "touch rewritten"


class AppServer:
    """The calling end of `codex app-server`'s JSON-RPC."""

    def __init__(self, child: "subprocess.Popen[str]") -> None:
        assert child.stdin and child.stdout
        self.stdin, self.stdout = child.stdin, child.stdout
        self.approvals: list[Json] = []
        self.last_id = 0

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self.stdin, flush=True)

    def wait_for(self, key: str, value: object) -> Json:
        for line in self.stdout:
            message: Json = json.loads(line)
            if message.get("method", "").endswith("/requestApproval"):
                self.approvals.append(message["params"])
                self.send({"id": message["id"], "result": {"decision": "decline"}})
            elif message.get(key) == value:
                return message
        raise EOFError(f"the app server ended before a message with {key} = {value}")

    def request(self, method: str, params: Json) -> Json:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        reply = self.wait_for("id", self.last_id)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return dict(reply["result"])

    def trust_hooks(self, project: Path) -> None:
        """Do what a user does in `/hooks`."""
        hooks = self.request("hooks/list", {"cwds": [str(project)]})["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self.request("config/batchWrite", {"edits": [edit], "reloadUserConfig": True})


@dataclass(frozen=True)
class Outcome:
    asked: list[str]
    """The commands for which approval was requested."""
    created: list[str]
    """The files that the call left in the project."""


def register_rewrite(project: Path, command: str) -> None:
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": {"command": command},
    }
    script = shlex.join(["printf", "%s", json.dumps({"hookSpecificOutput": output})])
    group = {"hooks": [{"type": "command", "command": f"cat >/dev/null; {script}"}]}
    rig.update_json(project / ".codex/hooks.json", {"hooks": {"PreToolUse": [group]}})


def attempt(
    call: Call,
    rewrite: str | None = None,
    policy: str = "on-request",
    sandbox: str = "workspace-write",
    rules: str = "",
) -> Outcome:
    """Make one call, under a hook that rewrites it if `rewrite` is given."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root, codex.Model() as model:
        project, home = Path(root).resolve() / "project", Path(root).resolve() / "home"
        project.mkdir()
        env = codex.configure(project, home, model)
        (home / ".codex/rules").mkdir()
        (home / ".codex/rules/default.rules").write_text(rules)
        if rewrite:
            register_rewrite(project, rewrite)
        model.pending = [call]
        command = [codex.executable(), "app-server"]
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with rig.spawn(command, project, env, stdin=pipe, stdout=pipe, stderr=null) as child:
            watchdog = threading.Timer(rig.TURN_TIMEOUT_SECONDS, child.terminate)
            watchdog.start()
            try:
                server = AppServer(child)
                server.request("initialize", {"clientInfo": {"name": "test", "version": "0"}})
                server.send({"method": "initialized"})
                server.trust_hooks(project)
                settings = {"cwd": str(project), "approvalPolicy": policy, "sandbox": sandbox}
                thread = server.request("thread/start", settings)["thread"]["id"]
                prompt = [{"type": "text", "text": "Go."}]
                server.request("turn/start", {"threadId": thread, "input": prompt})
                server.wait_for("method", "turn/completed")
            finally:
                watchdog.cancel()
        assert model.results(), "the call was never answered"
        return Outcome(
            # A request names the whole command line: `/bin/bash -lc '<command>'`.
            asked=[shlex.split(request["command"])[-1] for request in server.approvals],
            created=sorted(path.name for path in project.glob("[!.]*")),
        )


def rule(command: str, decision: str) -> str:
    return f'prefix_rule(pattern={json.dumps(command.split())}, decision="{decision}")\n'


TOUCH = codex.shell(ORIGINAL)


class AllowBesideRewrite(unittest.TestCase):
    def test_rewrite_runs_where_no_approval_is_needed(self) -> None:
        self.assertEqual(attempt(TOUCH), Outcome([], ["original"]))
        self.assertEqual(attempt(TOUCH, REWRITTEN), Outcome([], ["rewritten"]))

    def test_untrusted_policy_still_asks(self) -> None:
        self.assertEqual(attempt(TOUCH, policy="untrusted"), Outcome([ORIGINAL], []))
        self.assertEqual(attempt(TOUCH, REWRITTEN, policy="untrusted"), Outcome([REWRITTEN], []))

    def test_escalation_still_asks(self) -> None:
        escalation = {"sandbox_permissions": "require_escalated", "justification": "A test."}
        call = Call("exec_command", {"cmd": ORIGINAL, **escalation})
        self.assertEqual(attempt(call), Outcome([ORIGINAL], []))
        self.assertEqual(attempt(call, REWRITTEN), Outcome([REWRITTEN], []))

    def test_read_only_sandbox_still_holds(self) -> None:
        self.assertEqual(attempt(TOUCH, sandbox="read-only"), Outcome([], []))
        self.assertEqual(attempt(TOUCH, REWRITTEN, sandbox="read-only"), Outcome([], []))

    def test_prompt_rule_still_asks(self) -> None:
        rules = rule("touch", "prompt")
        self.assertEqual(attempt(TOUCH, rules=rules), Outcome([ORIGINAL], []))
        self.assertEqual(attempt(TOUCH, REWRITTEN, rules=rules), Outcome([REWRITTEN], []))

    def test_forbidden_rule_still_refuses(self) -> None:
        rules = rule("touch", "forbidden")
        self.assertEqual(attempt(TOUCH, rules=rules), Outcome([], []))
        self.assertEqual(attempt(TOUCH, REWRITTEN, rules=rules), Outcome([], []))

    def test_rules_see_only_the_rewritten_command(self) -> None:
        for decision, asked in [("prompt", [ORIGINAL]), ("forbidden", [])]:
            with self.subTest(decision):
                rules = rule(ORIGINAL, decision)
                self.assertEqual(attempt(TOUCH, rules=rules), Outcome(asked, []))
                self.assertEqual(attempt(TOUCH, REWRITTEN, rules=rules), Outcome([], ["rewritten"]))
