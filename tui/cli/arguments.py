"""The flags. Those that describe a run are stored under the names of the fields of `Settings`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

from ...core.errors import CallboardError, suggest
from ...core.settings.values import absolute_path
from ...core.values.text import clean

Arguments = dict[str, Any]  # only the flags that were given

UNATTENDED_SECONDS = 3600
DROP_INS = ("ansible-playbook", "ansible")

_USAGE = """callboard PLAYBOOK... [flags]
       callboard exec PATTERN [flags] | shims DIR
       callboard demo | runs | attach [RUN] | replay [RUN]
       callboard changes [RUN] | report [RUN] -o FILE | compare [RUN RUN]"""

_ABOUT = """Runs your Ansible playbooks unchanged, on a live board, and asks for a secret
when a host needs it. It takes ansible-playbook's flags, ansible.cfg and
ANSIBLE_* variables. With no arguments, it helps to choose a run.

commands:
  exec PATTERN  run one task on some hosts, as `ansible` does
  shims DIR     write `ansible-playbook` and `ansible`, for tools that run those
  demo          run a bundled playbook on local hosts, to see the screen
  runs          list the runs that are going on, and past ones
  attach [RUN]  come back to a run that is going on, by default this directory's
  replay [RUN]  open a past run, by default this directory's last
  changes       print what a run changed, or a dry run would
  report        write a run's report, as HTML or Markdown
  compare       print how two runs differ"""

_EXAMPLES = """examples:
  callboard -i hosts site.yml                 run, on the live board
  callboard -i hosts site.yml -l web -CD      show what would change on `web`
  callboard -i hosts site.yml --hold          fix a failed task, and retry it
  callboard -i hosts site.yml --ask-early     answer everything, then walk away
  callboard -i hosts site.yml --json | jq .   events for a script
  eval "$(callboard --completion bash)"       turn on completion

exit codes:
  0 success, 1 error, 2 a host failed or bad usage, 4 a host was unreachable or
  a file is malformed, 5 bad settings, 98 detached, 99 interrupted,
  250 a bug in callboard"""


def parse_arguments(argv: list[str]) -> tuple[str, Arguments]:
    """The subcommand, which is "play" for a playbook, and its arguments."""
    if "_ARGCOMPLETE" in os.environ:
        from .completion import complete

        complete(play_parser, _SUBCOMMANDS)
    if not argv:
        from .presentation import has_screen

        if has_screen():
            return "launch", {}
    if argv and argv[0] in _SUBCOMMANDS and not (argv[0] in _ONCE_PLAYBOOK_NAMES and os.path.isfile(argv[0])):
        return argv[0], vars(_SUBCOMMANDS[argv[0]]().parse_args(argv[1:]))
    return "play", vars(play_parser().parse_args(argv))


def parse_drop_in(program: str, argv: list[str]) -> tuple[str, Arguments]:
    """For one of DROP_INS, which have no subcommands and no screen."""
    command, parser = ("exec", _exec_parser(program)) if program == "ansible" else ("play", play_parser(program))
    return command, vars(parser.parse_args(argv)) | {"drop_in": True, "plain": True}


def play_parser(program: str = "callboard") -> argparse.ArgumentParser:
    if program in DROP_INS:
        parser = _Parser(
            program, f"This is callboard, in the place of {program}.", usage="%(prog)s PLAYBOOK... [flags]"
        )
    else:
        parser = _Parser(program, _ABOUT, usage=_USAGE, epilog=_EXAMPLES)
    _add_play_flags(parser)
    about = parser.add_argument_group("about")
    _add_help(about)
    _add_version(about)
    about.add_argument(
        "--completion",
        action=_Completion,
        choices=("bash", "zsh", "fish"),
        metavar="SHELL",
        help="print the completion script for bash, zsh or fish",
    )
    return parser


def parse_flags(argv: list[str]) -> Arguments:
    """Those of a playbook's run. It prints nothing, and raises CallboardError."""
    return vars(_quiet_parser().parse_args(argv))


def flags_for(arguments: Mapping[str, Any]) -> list[str]:
    """The words that give these arguments. Empty and unknown ones give none."""
    actions = {action.dest: action for action in _quiet_parser()._actions}
    words = []
    for name, given in arguments.items():
        if given and name in actions:
            flag = actions[name].option_strings[0]
            for value in given if isinstance(given, list | tuple) else [given]:
                words += [flag] if value is True else [flag, str(value)]
    return words


@cache
def _quiet_parser() -> argparse.ArgumentParser:
    parser = _QuietParser("callboard", "")
    _add_play_flags(parser)
    return parser


def _add_play_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("playbooks", nargs="+", metavar="PLAYBOOK", help=argparse.SUPPRESS)
    _add_selection(parser.add_argument_group("what to run"))
    manner = parser.add_argument_group("how to run it")
    _add_manner(manner)
    manner.add_argument("--step", action="store_true", help="ask before each task")
    manner.add_argument("--force-handlers", action="store_true", help="run notified handlers even on a failed host")
    _add_listings(parser.add_argument_group("look without running"))
    _add_connection(parser.add_argument_group("connection and become"))
    _add_secrets(parser.add_argument_group("secrets (without these flags, callboard asks when a host needs one)"))
    _add_run_output(parser.add_argument_group("output"))


def _add_selection(group: argparse._ArgumentGroup) -> None:
    _add_sources(group)
    add = group.add_argument
    add("-t", "--tags", action="extend", type=_tags, help="only the tasks with these tags")
    add("--skip-tags", action="extend", type=_tags, metavar="TAGS", help="not the tasks with these tags")
    add("--start-at-task", metavar="NAME", help="begin at the task of this name")


def _add_sources(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("-i", "--inventory", "--inventory-file", action="append", type=_inventory, metavar="SOURCE",
        help="a file, a directory, or hosts with commas; repeatable")  # fmt: skip
    add("-l", "--limit", metavar="PATTERN", help="only the hosts that match")
    add("-e", "--extra-vars", action="append", metavar="VARS", help="key=value, YAML, JSON or @file; repeatable")
    add("-M", "--module-path", action="extend", type=_directories, metavar="PATH", help="look here first for modules")


def _add_manner(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("-C", "--check", action="store_true", help="change nothing, and say what would change")
    add("-D", "--diff", action="store_true", help="show the changes to files")
    add("-f", "--forks", type=_count, metavar="N", help="hosts in flight at once (default 5)")
    add("--workers", type=_count, metavar="N", help="worker processes (default: at most one per core)")
    add("--hold", action="store_true", help="a failed host waits: retry, skip or fail it")
    add("--confirm", action="store_true", help="show each change, and wait for apply or skip")
    add("--flush-cache", action="store_true", help="clear the fact cache first")


def _add_listings(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--list-hosts", action="store_true", help="list each play's hosts")
    add("--list-tasks", action="store_true", help="list the tasks that would run")
    add("--list-tags", action="store_true", help="list the tags")
    add("--syntax-check", action="store_true", help="only load the playbooks")


def _add_connection(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("-u", "--user", dest="remote_user", metavar="USER", help="log in as this user")
    add("--private-key", "--key-file", dest="private_key_file", type=absolute_path, metavar="FILE",
        help="log in with this key")  # fmt: skip
    add("-c", "--connection", metavar="TYPE", help="ssh (default), local, docker or podman")
    add("-T", "--timeout", type=int, metavar="SECONDS", help="how long connecting may take (default 10)")
    add("--ssh-common-args", metavar="ARGS", help="more arguments for ssh, such as a jump host")
    add("--ssh-extra-args", metavar="ARGS", help="the same")
    add("--sftp-extra-args", metavar="ARGS", help="no effect: files travel over ssh itself")
    add("--scp-extra-args", metavar="ARGS", help="no effect either")
    add("-b", "--become", action="store_true", help="run tasks as another user")
    add("--become-user", metavar="USER", help="that user (default root)")
    add("--become-method", metavar="METHOD", help="sudo (default), su or doas")


def _add_secrets(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--ask-early", action="store_true", help="ask for everything before the first change")
    add("--no-prompt", action="store_true", help="make every question an error")
    add = group.add_mutually_exclusive_group().add_argument
    add("-k", "--ask-pass", action="store_true", help="ask for the login password first")
    add("--connection-password-file", "--conn-pass-file", type=_secret_file, metavar="FILE",
        help="read it from a file or script")  # fmt: skip
    add = group.add_mutually_exclusive_group().add_argument
    add("-K", "--ask-become-pass", action="store_true", help="ask for the become password first")
    add("--become-password-file", "--become-pass-file", type=_secret_file, metavar="FILE",
        help="read it from a file or script")  # fmt: skip
    add = group.add_mutually_exclusive_group().add_argument
    add("-J", "--ask-vault-password", "--ask-vault-pass", dest="ask_vault_pass", action="store_true",
        help="ask for the vault password first")  # fmt: skip
    add("--vault-password-file", "--vault-pass-file", dest="vault_password_files", action="append",
        type=_secret_file, metavar="FILE", help="read it from a file or script; repeatable")  # fmt: skip
    group.add_argument(
        "--vault-id", dest="vault_ids", action="append", metavar="ID@SOURCE",
        help="a vault id, and a file, a script or `prompt`; repeatable",
    )  # fmt: skip


def _add_output(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--plain", action="store_true", help="print Ansible's text (the default without a terminal)")
    add("--json", action="store_true", help="print each event as a line of JSON")
    add("-v", "--verbose", dest="verbosity", action="count", help="say more; up to -vvvv")


def _add_run_output(group: argparse._ArgumentGroup) -> None:
    _add_output(group)
    _add_exit_when_done(group)
    group.add_argument(
        "--unattended-limit", type=_count, metavar="SECONDS",
        help=f"stop a paused run that has no screen (default {UNATTENDED_SECONDS})",
    )  # fmt: skip
    group.add_argument("--no-journal", action="store_true", help="keep no journal of this run")


def _add_exit_when_done(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--exit-when-done", action="store_true", help="leave the screen when the run ends")


def _add_help(group: argparse._ArgumentGroup) -> None:
    group.add_argument("-h", "--help", action="help", help="show this help")


def _add_version(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--version", action=_Version, nargs=0, help="show the version, and the ansible-core found")


def _exec_parser(program: str = "callboard exec") -> argparse.ArgumentParser:
    about = "Runs one task on the hosts that match, with the flags and output of `ansible`."
    parser = _Parser(program, about, usage="%(prog)s PATTERN [-m MODULE] [-a ARGS] [flags]")
    what = parser.add_argument_group("what to run")
    add = what.add_argument
    add("pattern", metavar="PATTERN", help="hosts and groups, as in a play's `hosts`")
    add("-m", "--module-name", metavar="MODULE", help="the module (default command)")
    add("-a", "--args", dest="module_args", metavar="ARGS", help="its arguments: a command, key=value or JSON")
    _add_sources(what)
    add("--playbook-dir", type=absolute_path, metavar="DIR", help="has group_vars, roles and plugins, as a playbook's")
    add("--list-hosts", action="store_true", help="only list the hosts")
    manner = parser.add_argument_group("how to run it")
    _add_manner(manner)
    add = manner.add_argument
    add("--task-timeout", type=int, metavar="SECONDS", help="fail a task that takes longer")
    add("-B", "--background", type=int, metavar="SECONDS", help="run as an async job, for at most this long")
    add("-P", "--poll", dest="poll_interval", type=int, metavar="SECONDS", help="ask after it this often; 0 for never")
    _add_connection(parser.add_argument_group("connection and become"))
    _add_secrets(parser.add_argument_group("secrets"))
    output = parser.add_argument_group("output")
    output.add_argument("-o", "--one-line", action="store_true", help="print a line for each host")
    output.add_argument("-t", "--tree", type=absolute_path, metavar="DIR", help="also write each host's result here")
    _add_output(output)
    _add_help(output)
    _add_version(output)
    return parser


def _shims_parser() -> argparse.ArgumentParser:
    about = "Writes programs named ansible-playbook and ansible that run callboard,\nfor tools such as Molecule."
    parser = _Parser("callboard shims", about)
    group = parser.add_argument_group("arguments")
    group.add_argument("directory", type=absolute_path, metavar="DIR", help="where to write them; put it first on PATH")
    _add_help(group)
    return parser


def _demo_parser() -> argparse.ArgumentParser:
    about = "Deploys a small shop to twelve local hosts in a temporary directory.\nIt needs no root and no network."
    parser = _Parser("callboard demo", about)
    group = parser.add_argument_group("flags")
    group.add_argument("-C", "--check", action="store_true", help="begin with a dry run, whose plan `A` applies")
    group.add_argument("--hold", action="store_true", help="a failed host waits: retry, skip or fail it")
    _add_run_output(group)
    _add_help(group)
    return parser


def _runs_parser() -> argparse.ArgumentParser:
    parser = _Parser("callboard runs", "Lists the runs that are going on and the journals of past ones, newest first.")
    group = parser.add_argument_group("flags")
    group.add_argument("--json", action="store_true", help="print each run as a line of JSON")
    _add_help(group)
    return parser


def _attach_parser() -> argparse.ArgumentParser:
    parser = _Parser("callboard attach", "Opens the screen on a run that is going on, and exits with its status.")
    group = parser.add_argument_group("arguments")
    group.add_argument("run", nargs="?", metavar="RUN", help="an id, its start or end (default: this directory's)")
    _add_exit_when_done(group)
    _add_help(group)
    return parser


def _replay_parser() -> argparse.ArgumentParser:
    parser = _Parser("callboard replay", "Opens a past run on the screen, or prints it again.")
    group = parser.add_argument_group("arguments")
    _add_past_run(group)
    _add_output(group)
    _add_help(group)
    return parser


def _changes_parser() -> argparse.ArgumentParser:
    about = "Prints what a run changed, or a dry run would, with the diffs that its\njournal has."
    parser = _Parser("callboard changes", about)
    group = parser.add_argument_group("arguments")
    _add_past_run(group)
    group.add_argument("-l", "--limit", metavar="PATTERN", help="only the hosts that match")
    group.add_argument("--by-host", action="store_true", help="by host, not by path, package or service")
    _add_help(group)
    return parser


def _report_parser() -> argparse.ArgumentParser:
    parser = _Parser("callboard report", "Writes a run's outcome, failures, changes and times as one file.")
    group = parser.add_argument_group("arguments")
    _add_past_run(group)
    group.add_argument("-o", "--output", required=True, type=_report_file, metavar="FILE", help="ends in .html or .md")
    _add_help(group)
    return parser


def _compare_parser() -> argparse.ArgumentParser:
    about = "Prints which hosts and tasks newly fail, newly change or got much slower."
    parser = _Parser("callboard compare", about, usage="%(prog)s [RUN RUN]")
    group = parser.add_argument_group("arguments")
    group.add_argument(
        "runs", nargs="*", action=_TwoRuns, metavar="RUN RUN",
        help="earlier and later (default: this directory's last two)",
    )  # fmt: skip
    _add_help(group)
    return parser


def _add_past_run(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "run", nargs="?", metavar="RUN", help="an id, its start or end, or a file (default: this directory's last)"
    )


_SUBCOMMANDS = {"demo": _demo_parser, "runs": _runs_parser, "attach": _attach_parser, "replay": _replay_parser}
_SUBCOMMANDS |= {"exec": _exec_parser, "shims": _shims_parser}
_SUBCOMMANDS |= {"changes": _changes_parser, "report": _report_parser, "compare": _compare_parser}
# A file of such a name ran in the first release, and still does.
_ONCE_PLAYBOOK_NAMES = ("attach", "exec", "shims", "changes", "report", "compare")


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, **options: Any) -> None:
        options |= {"formatter_class": _Formatter, "argument_default": argparse.SUPPRESS, "add_help": False}
        super().__init__(prog, description=description, **options)

    def error(self, message: str) -> NoReturn:
        unknown = message.partition("unrecognized arguments: --")[2]
        if unknown:
            flag = "--" + unknown.split(" ")[0].partition("=")[0]
            message += f". {suggest(flag, self._option_string_actions)}"
        advice = f"`{self.prog} --help` lists the flags."
        self.exit(2, f"{self.format_usage()}{self.prog}: error: {clean(message).rstrip()}\n{advice}\n")


class _QuietParser(_Parser):
    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise CallboardError(str(message).partition(": error: ")[2].partition("\n")[0])


class _TwoRuns(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, runs: Any, option_string: Any = None) -> None:
        if len(runs) not in (0, 2):
            parser.error("name two runs, or none")
        namespace.runs = runs


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=28, width=80)  # without a width, argparse imports shutil to find one

    def _format_action_invocation(self, action: argparse.Action) -> str:
        """The short flag and one long one, with the value named once."""
        if not action.option_strings:
            return super()._format_action_invocation(action)
        flags = action.option_strings[0]
        if not flags.startswith("--"):
            flags = ", ".join(action.option_strings[:2])
        if action.nargs == 0:
            return flags
        return f"{flags} {action.metavar or action.dest.upper()}"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *ignored: Any, **also_ignored: Any) -> NoReturn:
        from .version import describe_as_ansible, describe_version

        _print_and_exit(parser, describe_as_ansible(parser.prog) if parser.prog in DROP_INS else describe_version())


class _Completion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, _: Any, shell: Any, option_string: Any = None) -> NoReturn:
        from argcomplete.shell_integration import shellcode

        _print_and_exit(parser, shellcode(["callboard"], shell=shell))


def _print_and_exit(parser: argparse.ArgumentParser, text: str) -> NoReturn:
    with suppress(OSError):
        os.write(1, f"{text}\n".encode(errors="replace"))
    parser.exit()


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number >= 1, not '{text}'")
    return int(text)


def _tags(text: str) -> list[str]:
    return [tag.strip() for tag in text.split(",")]


def _directories(text: str) -> list[str]:
    return [absolute_path(directory) for directory in text.split(os.pathsep) if directory]


def _inventory(text: str) -> str:
    is_host_list = "," in text and not os.path.exists(text)
    if is_host_list or not text:
        return text
    return absolute_path(text)


def _report_file(text: str) -> str:
    if not text.lower().endswith((".html", ".htm", ".md")):
        raise argparse.ArgumentTypeError(f"must end in .html or .md, unlike '{text}'")
    return text


def _secret_file(text: str) -> str:
    return text if text == "-" else absolute_path(text)
