"""Writes one conversation as each agent would, in the place where that agent keeps it."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

RULE = "We always run migrations through make migrate."
LONG_AGO = time.time() - 86_400


class Tool(NamedTuple):
    """`kind` is shell, edit or recall."""

    kind: str
    subject: str
    output: str = "ok"
    failed: bool = False


class Said(NamedTuple):
    prompt: str
    tools: tuple = ()
    answer: str = "Done."
    aborted: bool = False


def save(path, rows, at=LONG_AGO):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    os.utime(path, (at, at))
    return path


def claude_rows(folder, turns, name):
    def row(kind, content, **more):
        about = {"sessionId": name, "cwd": str(folder), "timestamp": name}
        return {"type": kind, "message": {"role": kind, "content": content}} | about | more

    yield {"type": "queue-operation", "content": "INJECTED"}
    for number, turn in enumerate(turns):
        yield row("user", "INJECTED", isMeta=True)
        yield row("user", f"<system-reminder>INJECTED</system-reminder>{turn.prompt}", timestamp=f"{name}-{number}")
        yield {"type": "api-request-blob", "message": {"role": "user", "content": "INJECTED"}}
        names = {
            "shell": ("Bash", "command"),
            "edit": ("Edit", "file_path"),
            "recall": ("mcp__devcontext__search", "q"),
        }
        for at, tool in enumerate(turn.tools):
            called, key = names[tool.kind]
            yield row("assistant", [{"type": "tool_use", "id": f"t{at}", "name": called, "input": {key: tool.subject}}])
        for at, tool in enumerate(turn.tools):
            yield row(
                "user",
                [{"type": "tool_result", "tool_use_id": f"t{at}", "content": tool.output, "is_error": tool.failed}],
            )
        yield row("assistant", [{"type": "thinking", "thinking": "INJECTED"}, {"type": "text", "text": turn.answer}])
        if turn.aborted:
            yield row("user", [{"type": "text", "text": "[Request interrupted by user]"}])


def claude_code(folder, turns, name="one", at=LONG_AGO):
    slug = re.sub("[^A-Za-z0-9]", "-", str(folder))
    return save(Path.home() / f".claude/projects/{slug}/{name}.jsonl", claude_rows(folder, turns, name), at)


def codex(folder, turns, name="one"):
    def item(kind, **fields):
        return {
            "timestamp": name,
            "type": "event_msg",
            "payload": {"type": "item_completed", "item": {"type": kind, **fields}},
        }

    rows = [{"type": "session_meta", "payload": {"id": name, "cwd": str(folder), "source": "cli"}}]
    for turn in turns:
        rows += [{"type": "response_item", "payload": {"type": "message", "role": "user", "content": "INJECTED"}}]
        rows += [item("UserMessage", content=[{"type": "text", "text": turn.prompt}])]
        for kind, subject, output, failed in turn.tools:
            rows += [
                {
                    "shell": item(
                        "CommandExecution",
                        command=["/bin/bash", "-lc", subject],
                        aggregated_output=output,
                        exit_code=int(failed),
                    ),
                    "edit": item("FileChange", changes={subject: {"type": "update"}}, stdout=output),
                    "recall": item(
                        "McpToolCall", server="devcontext", tool="search", result={"content": [{"text": output}]}
                    ),
                }[kind]
            ]
        rows += [item("AgentMessage", content=[{"type": "Text", "text": turn.answer}])]
        rows += [{"type": "event_msg", "payload": {"type": "turn_aborted" if turn.aborted else "task_complete"}}]
    return save(Path.home() / f".codex/sessions/2026/01/02/rollout-{name}.jsonl", rows)


def gemini(folder, turns, name="one"):
    listing = Path.home() / ".gemini/projects.json"
    known = json.loads(listing.read_text())["projects"] if listing.exists() else {}
    save(listing, [{"projects": known | {str(folder): folder.name}}])
    names = {
        "shell": ("run_shell_command", "command"),
        "edit": ("replace", "file_path"),
        "recall": ("mcp_devcontext_search", "q"),
    }
    rows = [{"sessionId": name, "projectHash": "0", "kind": "main"}]
    rows += [{"id": "start", "type": "user", "content": [{"text": "<session_context>INJECTED</session_context>"}]}]
    for number, turn in enumerate(turns):
        text = f"<hook_context>INJECTED</hook_context>\n\n{turn.prompt}"
        rows += [{"id": f"u{number}", "timestamp": name, "type": "user", "content": [{"text": text}]}]
        for at, (kind, subject, output, failed) in enumerate(turn.tools):
            call = {"name": names[kind][0], "args": {names[kind][1]: subject}, "status": "scheduled"}
            reply = [{"functionResponse": {"response": {"output": f"{output}\n<hook_context>INJECTED</hook_context>"}}}]
            message = {"id": f"t{number}-{at}", "type": "gemini", "content": ""}
            rows += [message | {"toolCalls": [call]}, {"$set": {"lastUpdated": "now"}}]
            rows += [message | {"toolCalls": [call | {"status": "error" if failed else "success", "result": reply}]}]
            rows += [{"id": f"r{number}-{at}", "type": "user", "content": reply}]
        rows += [{"id": f"a{number}", "type": "gemini", "content": turn.answer}]
        rows += [{"id": f"i{number}", "type": "info", "content": "Request cancelled."}] * turn.aborted
    return save(Path.home() / f".gemini/tmp/{folder.name}/chats/session-{name}.jsonl", rows)


def antigravity(folder, turns, name="one"):
    rows = []
    for turn in turns:
        text = f"<USER_REQUEST>\n{turn.prompt}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>INJECTED</ADDITIONAL_METADATA>"
        rows += [
            {"type": "USER_INPUT", "created_at": name, "content": text},
            {"type": "CHECKPOINT", "content": "INJECTED"},
        ]
        calls = [
            {
                "shell": {"name": "run_command", "args": {"CommandLine": json.dumps(subject), "Cwd": str(folder)}},
                "edit": {"name": "replace_file_content", "args": {"TargetFile": subject}},
                "recall": {"name": "call_mcp_tool", "args": {"ServerName": "devcontext", "ToolName": "search"}},
            }[kind]
            for kind, subject, *_ in turn.tools
        ]
        rows += [{"type": "PLANNER_RESPONSE", "tool_calls": calls}]
        rows += [
            {"type": "GENERIC", "content": each.output, "status": "ERROR" if each.failed else "DONE"}
            for each in turn.tools
        ]
        rows += [{"type": "PLANNER_RESPONSE", "content": turn.answer, "status": "CANCELED" if turn.aborted else "DONE"}]
    return save(Path.home() / f".gemini/antigravity/brain/{name}/.system_generated/logs/transcript.jsonl", rows)


def _opencode_messages(turns, name):
    names = {"shell": ("bash", "command"), "edit": ("edit", "filePath"), "recall": ("devcontext_search", "q")}
    for turn in turns:
        said = [{"type": "text", "text": turn.prompt}, {"type": "text", "text": "INJECTED", "synthetic": True}]
        yield {"info": {"role": "user", "time": {"created": name}}, "parts": said}
        parts = []
        for kind, subject, output, failed in turn.tools:
            state = {
                "status": "completed",
                "input": {names[kind][1]: subject},
                "output": output,
                "metadata": {"exit": int(failed)},
            }
            parts.append({"type": "tool", "tool": names[kind][0], "state": state})
        error = {"error": {"name": "MessageAbortedError"}} if turn.aborted else {}
        yield {"info": {"role": "assistant"} | error, "parts": [*parts, {"type": "text", "text": turn.answer}]}


def opencode(folder, turns, name="one"):
    path = Path.home() / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table if not exists session (id, directory, parent_id, time_updated)")
        database.execute("create table if not exists message (id, session_id, time_created, time_updated, data)")
        database.execute("create table if not exists part (id, message_id, data)")
        database.execute("insert into session values (?, ?, null, ?)", (name, str(folder), LONG_AGO * 1000))
        for number, message in enumerate(_opencode_messages(turns, name)):
            row = (f"{name}{number}", name, number, number, json.dumps(message["info"]))
            database.execute("insert into message values (?, ?, ?, ?, ?)", row)
            for at, part in enumerate(message["parts"]):
                database.execute("insert into part values (?, ?, ?)", (at, row[0], json.dumps(part)))
    return path


def opencode_export(folder, turns, name="one"):
    document = {"info": {"id": name, "directory": str(folder)}, "messages": list(_opencode_messages(turns, name))}
    path = Path.home() / f"{name}.json"
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding="utf-8")
    return path


AGENTS = [claude_code, codex, gemini, antigravity, opencode]
