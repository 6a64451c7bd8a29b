"""The questions that steer a run: a held host, a proposed change, and the first Ctrl-C."""

from __future__ import annotations

import os
import shlex
import subprocess

from ...core.commands import Command, ResolveHold, ResolveProposal, Stop
from ...core.events import ChangeProposed, HostHeld, TaskInfo
from ...plugins.callback.diffs import diff_parts
from ...plugins.callback.recap import some_hosts
from .line import read_line
from .tty import ESCAPE, Tty

_HOLD_KEYS = "(r)etry, (s)kip, (f)ail, or first change the (a)rguments, a (v)ariable, or (e)dit the source: "
_LONGEST_OUTPUT = 2000


def offer_stop(tty: Tty) -> list[Command]:
    prompt = "Stop after the running tasks? (y)es, (n)o; Ctrl-C again stops them now: "
    if tty.choose(prompt, "yn" + ESCAPE) != "y":
        return []
    tty.say("Stopping after the running tasks.")
    return [Stop()]


def review_change(tty: Tty, proposed: ChangeProposed, task: TaskInfo, diff_context: int) -> Command:
    for preview in proposed.previews:
        tty.say(f"'{task.name}' on {some_hosts(preview.hosts)}: {preview.note or 'it would make a change'}")
        if diff := "".join(text for text, _ in diff_parts(list(preview.diffs), diff_context)).strip("\n"):
            tty.say(diff)
    return ResolveProposal(proposed.id, apply=tty.choose("(a)pply or (s)kip? ", "aysn" + ESCAPE) in "ay")


def resolve_hold(tty: Tty, held: HostHeld, task: TaskInfo) -> Command:
    tty.say(f"{held.host} is held at '{task.name}': {held.status}")
    for text in dict.fromkeys(
        str(part).strip() for part in (held.error or held.result.get("msg"), held.result.get("stderr")) if part
    ):
        tty.say(text[-_LONGEST_OUTPUT:])
    arguments = variables = None
    while True:
        match tty.choose(_HOLD_KEYS, "rsfave" + ESCAPE):
            case "r":
                return ResolveHold(held.host, "retry", arguments, variables)
            case "s":
                return ResolveHold(held.host, "skip")
            case "a":
                start = arguments or _on_one_line(held.arguments)
                arguments = read_line(tty, "arguments, as YAML: ", hidden=False, start=start) or arguments
            case "v":
                if typed := read_line(tty, "variable, as NAME: VALUE: ", hidden=False):
                    variables = f"{variables}\n{typed}" if variables else typed
            case "e":
                _edit(tty, task)
            case _:
                return ResolveHold(held.host, "fail")


def _on_one_line(document: str) -> str:
    """The same YAML in flow style. It goes through nodes and not values, so that tags such as !vault survive."""
    import yaml

    def flatten(node: yaml.Node) -> yaml.Node:
        if isinstance(node, yaml.CollectionNode):
            node.flow_style = True
            for entry in node.value:
                for child in entry if isinstance(entry, tuple) else (entry,):
                    flatten(child)
        elif isinstance(node, yaml.ScalarNode) and (node.style in ("|", ">") or "\n" in node.value):
            node.style = '"'
        return node

    try:
        root = yaml.compose(document, yaml.SafeLoader)
        return yaml.serialize(flatten(root), width=2**30, allow_unicode=True).split("\n")[0] if root else ""
    except (yaml.YAMLError, RecursionError):
        return ""


def _edit(tty: Tty, task: TaskInfo) -> None:
    if not task.path:
        tty.say("This task has no source file.")
        return
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    tty.restore()
    try:
        subprocess.run([*shlex.split(editor), f"+{task.line}", task.path], stdout=tty.output, check=False)
    except (OSError, ValueError) as error:
        tty.say(f"The editor '{editor}' could not be started: {error}")
