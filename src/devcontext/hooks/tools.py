"""What a tool call does: the files that it reads or edits, the command that it runs, and how that ended."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_READ = {"read", "read_file"}
_EDIT = {"edit", "multiedit", "write", "notebookedit", "replace", "write_file", "strreplace", "delete"}
_PATCH = {"apply_patch", "patch"}
_SHELL = {"bash", "shell", "powershell", "run_shell_command", "exec_command"}
_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): *(.*\S)"
# Codex has no tool for reading, so these commands are the first sign that it will work on a file.
_READERS = {"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "type", "get-content"}
_MOST_FILES = 50
_MOST_CHARACTERS = 20_000


class Use(NamedTuple):
    files: tuple[str, ...] = ()
    edits: bool = False
    command: str = ""
    only_reads: bool = False


def first_text(values: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")


def absolute(cwd: str, paths: Iterable[str]) -> tuple[str, ...]:
    joined = (os.path.normpath(os.path.join(cwd, path)) for path in paths if path and "\0" not in path)
    return tuple(dict.fromkeys(joined))[:_MOST_FILES]


def use_of(payload: dict[str, Any], cwd: str) -> Use | None:
    tool, given = first_text(payload, "tool_name").lower(), _parsed(payload.get("tool_input"))
    given = given if isinstance(given, dict) else {"command": given}
    if tool in _READ or tool in _EDIT:
        path = first_text(given, "file_path", "filePath", "notebook_path", "absolute_path", "path")
        return Use(absolute(cwd, [path]), edits=tool in _EDIT) if path else None
    if tool not in _PATCH and tool not in _SHELL:
        return None
    words = given.get("command")
    command = " ".join(map(str, words)) if isinstance(words, list) else first_text(given, "command", "cmd", "patchText")
    cwd = os.path.join(cwd, first_text(given, "workdir", "dir_path", "working_directory"))
    if tool in _PATCH or ("apply_patch" in command and "*** Begin Patch" in command):
        patched = absolute(cwd, re.findall(_PATCHED, command))
        return Use(patched, edits=True) if patched else None
    return _shell_use(command[:_MOST_CHARACTERS], cwd)


def _shell_use(command: str, cwd: str) -> Use:
    files: list[str] = []
    only_reads = True
    for program, *words in _steps(command):
        if program == "cd" and words:
            cwd = os.path.join(cwd, words[0])
        elif os.path.basename(program).lower() in _READERS:
            files += filter(os.path.isfile, absolute(cwd, words))
        else:
            only_reads = False
    return Use(absolute(cwd, files), command=command, only_reads=only_reads and bool(files))


def _steps(command: str) -> Iterator[list[str]]:
    """The words of each simple command. A wrong guess costs nothing, since only files that exist are kept."""
    step: list[str] = []
    for word in (*re.findall(r"""'[^']*'|"[^"]*"|[|&;\n]|[^\s|&;<>'"]+""", command), ";"):
        if word not in ("|", "&", ";", "\n"):
            step.append(word.strip("'\""))
        elif step:
            yield step
            step = []


def failure_text(payload: dict[str, Any]) -> str:
    """What a command printed, unless it is known to have succeeded. Codex does not say either way."""
    response = _parsed(payload.get("tool_response") or payload.get("tool_output"))
    if isinstance(response, dict):
        facts = response | (response["metadata"] if isinstance(response.get("metadata"), dict) else {})
        if any(facts.get(key) == 0 for key in ("exit", "exit_code", "exitCode")):
            return ""
    text = "\n".join(_texts([payload.get("error"), payload.get("error_message"), response]))
    if re.match(r"(?i)exit code:? 0\b", text):
        return ""
    text = text if len(text) <= 2 * _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}\n{text[-_MOST_CHARACTERS:]}"
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text)


def _parsed(value: object) -> object:
    """Cursor sends some objects as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
