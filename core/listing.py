"""--list-hosts, --list-tasks, --list-tags and --syntax-check."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from .errors import UnansweredError
from .loader import DataLoader
from .playbook import keywords
from .playbook.play import Play
from .playbook.selection import keep_tagged, tags_of
from .settings import Settings
from .variables.manager import VariableManager
from .variables.workspace import open_workspace, read_playbooks
from .vault import Vault, prompted_ids


def describe(settings: Settings, ask_vault: Callable[[str, bytes | None], bytes] | None) -> str:
    vault = Vault(settings, ask_vault)
    vault.read_password_files()
    for vault_id in prompted_ids(settings):
        vault.remember(vault_id, _ask_password(ask_vault, vault_id))
    variables = open_workspace(settings, DataLoader(settings, vault))
    if settings.ad_hoc:
        hosts = variables.match([settings.ad_hoc.pattern], None)
        return f"  hosts ({len(hosts)}):\n" + "".join(f"    {host}\n" for host in hosts)
    lines = []
    for playbook in read_playbooks(variables):
        lines += ["", f"playbook: {playbook.path}"]
        if settings.list_hosts or settings.list_tasks or settings.list_tags:
            for number, compiler in enumerate(playbook.plays, 1):
                lines += ["", *_describe_play(number, compiler.play, variables)]
    return "\n".join(lines) + "\n"


def _ask_password(ask_vault: Callable[[str, bytes | None], bytes] | None, vault_id: str) -> bytes:
    if ask_vault is None:
        raise UnansweredError(
            "A vault password is wanted, but there is nobody to ask.", hint="Use --vault-password-file."
        )
    return ask_vault(vault_id, None)


def _describe_play(number: int, play: Play, variables: VariableManager) -> Iterator[str]:
    settings = variables.settings
    variables.enter(play.basedir)
    templar_for = partial(variables.templar, play)
    templar = templar_for(play.scope)
    patterns = play.patterns(templar)
    play_tags = set(map(str, play.scope.tags))  # Ansible lists these as written, and a task's as rendered.
    yield f"  play #{number} ({','.join(patterns)}): {play.title(templar)}\tTAGS: [{','.join(sorted(play_tags))}]"
    if settings.list_hosts:
        hosts = variables.inventory.match(patterns, order=keywords.setting(play.data, "order", templar))
        yield f"    pattern: {patterns}\n    hosts ({len(hosts)}):"
        yield from (f"      {host}" for host in hosts)
    if not (settings.list_tasks or settings.list_tags):
        return
    body = play.body(force_handlers=False)
    if settings.list_tasks or settings.tags != ("all",) or settings.skip_tags:
        body = keep_tagged(body, settings, templar_for, set())
    tasks = [(task, tags_of(task.scope, templar_for) | play_tags) for task in body.main_line() if not task.implicit]
    if settings.list_tasks:
        yield "    tasks:"
        for task, tags in tasks:
            yield f"      {task.title() if task.name else task.action}\tTAGS: [{', '.join(sorted(tags))}]"
    if settings.list_tags:
        yield f"      TASK TAGS: [{', '.join(sorted({tag for _, tags in tasks for tag in tags}))}]"
