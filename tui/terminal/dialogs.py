"""Renders each form as lines on the terminal. Each method returns the operator's commands."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

import yaml

from ...core.commands import Command, Stop
from ...core.events import QuestionAsked, TaskInfo
from ...core.questions import Question, QuestionKind
from ...plugins.callback.diffs import diff_parts
from ..asking import held_host
from ..asking.confirmations import StopForm
from ..asking.editor import edit_file
from ..asking.form import ENTER, ESCAPE, TAB, Form, Note
from ..asking.held_host import HeldHostForm
from ..asking.host_keys import HostKeysForm, fingerprint
from ..asking.proposal import CHOOSE, NO_DIFF, ProposalForm, describe_arguments, describe_hosts
from ..asking.questions import CountdownForm, EntryForm, StepForm, form_for
from .keyboard import Keyboard
from .tty import Superseded, Tty

_READING_SECONDS = 0.25  # a host key that was listed more lately than this cannot have been meant by `a`


class TerminalDialog:
    """For one question, inside `Tty.question`. It raises Superseded as soon as `is_wanted` is false."""

    def __init__(self, tty: Tty, is_wanted: Callable[[], bool] = lambda: True) -> None:
        self._tty = tty
        self._keyboard = Keyboard(tty, is_wanted)

    def ask(self, asked: QuestionAsked) -> Sequence[Command]:
        form = form_for(asked)
        if form.subject:
            self._tty.say(f"[{form.subject}]")
        if not self._tty.is_bare:
            self._show_notes(form.notes())
        if isinstance(form, StepForm):
            return self._ask_step(form)
        if isinstance(form, CountdownForm):
            return self._count_down(form)
        return self._ask_entry(form)

    def ask_host_keys(self, waiting: Callable[[], Sequence[QuestionAsked]]) -> Sequence[Command]:
        listing = _HostKeyListing(self._tty, waiting)
        listing.update()
        key = self._keyboard.read_key(listing.form().keys(), on_tick=listing.update)
        form = listing.form(older_than=_READING_SECONDS if key == "a" else 0.0)
        return form.press(key) or ()

    def offer_stop(self) -> Sequence[Command]:
        form = StopForm()
        self._introduce(form)
        commands = form.press(self._choose(form)) or ()
        if Stop() in commands:
            self._tty.say("Stopping after the running tasks.")
        return commands

    def review_change(self, form: ProposalForm, diff_context: int) -> Sequence[Command]:
        self._introduce(form)
        for preview in form.proposal.previews:
            self._tty.say(": ".join(describe_hosts(preview)))
            diff = "".join(text for text, _ in diff_parts(list(preview.diffs), diff_context))
            self._tty.say(
                "\n".join([preview.note, *describe_arguments(preview.arguments), diff]).strip("\n") or NO_DIFF
            )
        while True:
            key = self._choose(form)
            if commands := form.press(key):
                return commands
            if key in CHOOSE.keys:
                self._choose_hosts(form)
            self._show_notes(form.notes())

    def resolve_hold(self, form: HeldHostForm, task: TaskInfo) -> Sequence[Command]:
        self._introduce(form)
        while True:
            key = self._choose(form)
            if commands := form.press(key):
                return commands
            if key in held_host.ARGUMENTS.keys:
                self._edit_arguments(form)
            elif key in held_host.VARIABLES.keys:
                self._add_variable(form)
            else:
                self._edit_source(task)

    def _ask_entry(self, form: EntryForm) -> Sequence[Command]:
        if not self._tty.is_bare:
            self._show_recipient(form)
            self._tty.say(_key_list(form))
        typed = ""
        while True:
            shown = form.notes()
            prompt = (self._tty.is_bare and _ansibles_prompt(form.asked.question)) or _entry_prompt(form)
            key, typed = self._keyboard.read_line(prompt, form.keys(), hidden=form.hidden, text=typed)
            if commands := form.press(key, typed):
                return commands
            if key == TAB:
                self._show_recipient(form)
            else:
                typed = ""
                self._show_notes(note for note in form.notes() if note not in shown)

    def _ask_step(self, form: StepForm) -> Sequence[Command]:
        """The answer ends with Enter, as in Ansible. Otherwise an Enter typed from habit would skip the next task."""
        answers = form.asked.question.choices
        others = [f"({answer[0]}){answer[1:]}" for answer in answers if answer != form.default]
        offered = "/".join([f"({form.default[0].upper()}){form.default[1:]}", *others])
        while True:
            key, typed = self._keyboard.read_line(f"{form.prompt} {offered}: ", (ENTER, ESCAPE))
            typed = typed.strip().lower()
            if key == ESCAPE or not typed:
                return form.press(key) or ()
            if any(answer.startswith(typed) for answer in answers):
                return form.press(typed[0]) or ()

    def _count_down(self, form: CountdownForm) -> Sequence[Command]:
        shown = ""

        def show_time() -> None:
            nonlocal shown
            left = form.time_left(time.time())
            if left != shown and not self._tty.is_bare:
                self._tty.write(f"\r{left}  {_key_list(form)} ")
                shown = left

        if form.prompt:
            self._tty.say(form.prompt)
        return form.press(self._keyboard.read_key(form.keys(), on_tick=show_time)) or ()

    def _choose_hosts(self, form: ProposalForm) -> None:
        if patterns := self._read_text("Hosts, as names or globs: ").replace(",", " ").split():
            chosen = [host for host in form.hosts if any(host == each or fnmatchcase(host, each) for each in patterns)]
            form.chosen = set(chosen)
            self._tty.say(f"Chosen: {', '.join(chosen) or 'none'}")

    def _edit_arguments(self, form: HeldHostForm) -> None:
        arguments = form.edits.get("arguments") or _on_one_line(form.held.arguments)
        if typed := self._read_text(f"{form.edit_title('arguments')}, as YAML: ", arguments):
            form.edits["arguments"] = typed

    def _add_variable(self, form: HeldHostForm) -> None:
        if typed := self._read_text(f"{form.edit_title('variables')}, as NAME: VALUE: "):
            earlier = form.edits.get("variables")
            form.edits["variables"] = f"{earlier}\n{typed}" if earlier else typed

    def _edit_source(self, task: TaskInfo) -> None:
        if not task.path:
            self._tty.say("This task has no source file.")
            return
        self._tty.restore()
        if problem := edit_file(task.path, task.line, self._tty.output):
            self._tty.say(problem)
        self._tty.silence()

    def _read_text(self, prompt: str, text: str = "") -> str:
        """Empty after Esc."""
        key, typed = self._keyboard.read_line(prompt, (ENTER, ESCAPE), text=text)
        return typed if key == ENTER else ""

    def _choose(self, form: Form) -> str:
        self._tty.start_line(f"{_key_list(form)}: ")
        key = self._keyboard.read_key(form.keys())
        self._tty.write(f"{key}\n")
        return key

    def _introduce(self, form: Form) -> None:
        self._tty.say(f"{form.title}  {form.subject}".rstrip())
        self._show_notes(form.notes())

    def _show_notes(self, notes: Iterable[Note]) -> None:
        for note in notes:
            prefix = f"{note.speaker} says: " if note.speaker else ""
            for line in note.text.splitlines():
                self._tty.say(prefix + line)

    def _show_recipient(self, form: EntryForm) -> None:
        for label, is_chosen in form.recipients():
            if is_chosen:
                self._tty.say(f"For {label}.")


class _HostKeyListing:
    """Lists each key as it arrives. The first that still waits is the selected one."""

    def __init__(self, tty: Tty, waiting: Callable[[], Sequence[QuestionAsked]]) -> None:
        self._tty = tty
        self._waiting = waiting
        self._listed: Sequence[QuestionAsked] = ()
        self._listed_at: dict[int, float] = {}

    def form(self, older_than: float = 0.0) -> HostKeysForm:
        latest = time.monotonic() - older_than
        listed = [asked for asked in self._listed if self._listed_at[asked.id] <= latest]
        return HostKeysForm(listed, selected=self._listed[0])

    def update(self) -> None:
        waiting = self._waiting()
        if not waiting:
            raise Superseded
        if [asked.id for asked in waiting] == [asked.id for asked in self._listed]:
            return
        is_first = not self._listed
        self._listed = waiting
        for asked in waiting:
            if asked.id not in self._listed_at:
                self._tty.say(f"New {asked.question.method or 'host'} key, {asked.title}: {fingerprint(asked)}")
                self._listed_at[asked.id] = -math.inf if is_first else time.monotonic()
        form = self.form()
        if is_first:
            for note in form.notes():
                self._tty.say(note.text)
        self._tty.say(_key_list(form))


def _key_list(form: Form) -> str:
    return "  ".join(f"[{choice.shown}] {choice.label}" for choice in form.choices())


def _entry_prompt(form: EntryForm) -> str:
    """A playbook's prompts have Ansible's shape, which scripts wait for."""
    prompt = form.prompt or form.title
    if form.is_confirming:
        prompt = f"confirm {prompt}"
    if form.shown_default is not None:
        prompt += f" [{form.shown_default}]"
    if form.hidden and form.asked.question.kind is QuestionKind.PAUSE:
        prompt += " (output is hidden)"
    return f"{prompt}: "


def _ansibles_prompt(question: Question) -> str:
    """For the passwords of -k, -K and -J. Programs answer by these words."""
    match question.kind:
        case QuestionKind.SSH_PASSWORD:
            return "SSH password: "
        case QuestionKind.BECOME:  # it has words if it follows the one for ssh
            return "BECOME password[defaults to SSH password]: " if question.words else "BECOME password: "
        case QuestionKind.VAULT if question.subject in ("", "default"):
            return "Vault password: "
        case QuestionKind.VAULT:
            return f"Vault password ({question.subject}): "
    return ""


def _on_one_line(document: str) -> str:
    """The same YAML in flow style. It goes through nodes and not values, so that tags such as !vault survive."""
    try:
        root = yaml.compose(document, yaml.SafeLoader)
        if root is None:
            return ""
        _use_flow_style(root)
        return yaml.serialize(root, width=2**30, allow_unicode=True).split("\n")[0]
    except (yaml.YAMLError, RecursionError):
        return ""


def _use_flow_style(node: yaml.Node) -> None:
    if isinstance(node, yaml.MappingNode):
        node.flow_style = True
        for key, value in node.value:
            _use_flow_style(key)
            _use_flow_style(value)
    elif isinstance(node, yaml.SequenceNode):
        node.flow_style = True
        for item in node.value:
            _use_flow_style(item)
    elif isinstance(node, yaml.ScalarNode) and (node.style in ("|", ">") or "\n" in node.value):
        node.style = '"'
