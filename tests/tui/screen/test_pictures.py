"""Pictures of each view and dialog. After a deliberate change: pytest --snapshot-update, and look at them."""

import pytest

from callboard.core import events as e
from callboard.core.questions import QuestionKind as Kind
from callboard.core.settings import Settings
from callboard.themes.preferences import Preferences, config_directory, save_preferences
from support.screen import DIFF, Operator, app_for, fleet_run


def sudo(run):
    caution = "Another wrong answer could lock the account."
    title = "sudo password for deploy on db-02"
    fields = {"hosts": ("db-02",), "shareable": True, "rejected": True, "offer_previous": True, "caution": caution}
    run.ask(Kind.BECOME, title, {"host": "db-02"}, **fields)


def host_keys(run):
    for host, key in (
        ("db-01", "nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8"),
        ("db-02", "uNiVztksCsDhcc0u9e8" + "Bu" * 12),
    ):
        question = {"host": host, "subject": f"{host}.lan", "method": "ED25519", "fingerprint": f"SHA256:{key}"}
        run.ask(Kind.HOST_KEY, f"fingerprint of {host}", question, hosts=(host,))


def asks(kind, title, **question):
    return lambda run: run.ask(kind, title, question)


def proposal(run):
    note = "This task has no check mode."
    previews = (
        e.Preview(run.hosts[:7], (DIFF,)),
        e.Preview(run.hosts[9:10], note=note, arguments=({"cmd": "nginx -t"},)),
    )
    run.emit(e.ChangeProposed, 1, 4, previews)


def stop(run):
    run.emit(e.RunFinished, 99, {}, {"Reload nginx": run.hosts[100:103]}, interrupted=True)


# What happens, the keys that follow, and words that say that the picture is ready.
SCENES = {
    "board": (None, [], "web-07"),
    "host": (None, ["enter", "up", "2"], "listen 80"),
    "result": (None, ["3"], "rc: 1"),
    "variables": (None, ["4", "down"], "set by"),
    "source": (None, ["5"], "nginx -t"),
    "tasks": (None, ["t", "up"], "4 hosts changed"),
    "changes": (None, ["C"], "+  gzip on"),
    "command": (None, ["exclamation_mark"], "run for real on web-07"),
    "log": (None, ["l"], "9 days old"),
    "workers": (None, ["w"], "held by"),
    "help": (None, ["question_mark"], "Next failure"),
    "filter": (None, ["slash", "d", "b"], "2 of 12"),
    "stop": (None, ["ctrl+c"], "Stop the run?"),
    "drop": (None, ["end", "d"], "from the run?"),
    "held": (lambda run: run.hold("db-02"), [], "r retry"),
    "arguments": (lambda run: run.hold("db-02"), ["a"], "cmd: nginx"),
    "sudo": (sudo, ["x", "y"], "••"),
    "vault": (asks(Kind.VAULT, "vault password"), [], "vault password"),
    "host_keys": (host_keys, [], "SHA256"),
    "code": (asks(Kind.HOST_PROMPT, "question from db-02", host="db-02", words="Verification code:"), [], "says"),
    "variable": (asks(Kind.VARIABLE, "value for tag", words="Which release?", hidden=False, default="2.4"), [], "2.4"),
    "pause": (asks(Kind.PAUSE, "pause", words="Let the caches warm up", seconds=90), [], "to go"),
    "step": (asks(Kind.STEP, "step", words="Start nginx", choices=("yes", "no", "continue")), [], "skip it"),
    "confirm": (proposal, [], "Apply this change?"),
}
FLEET_SCENES = {
    "alike": (None, [], "21 hosts"),
    "opened": (None, ["down", "down", "down", "enter", "down"], "web-frontend-014 ›"),
    "map": (None, ["m"], "Map 300"),
    "summary": (stop, [], "Slowest"),
    "whole_summary": (stop, ["z"], "web-frontend-028"),
    "rerun": (stop, ["r"], "Run again on 22 hosts?"),
    "detach": (None, ["q"], "d detach"),
    "choose_hosts": (proposal, ["h", "space"], "apply on 7 of 8"),
}


def ready(app, keys, words):
    async def run_before(pilot):
        operator = Operator(app, pilot)
        await operator.sees("site.yml")
        await operator.sees("┏" if app.board_screen.dialogs.inbox.requests else "q quit")
        for key in keys:
            await operator.press(key)
            await operator.sees_no("Working it out")
        await operator.sees(words)

    return run_before


sizes = pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])


@sizes
@pytest.mark.parametrize("scene", SCENES)
def test_scene(snap_compare, run, scene, size):
    happen, keys, words = SCENES[scene]
    app = app_for(run)
    run.play_to_the_middle()
    if happen:
        happen(run)
    assert snap_compare(app, terminal_size=size, run_before=ready(app, keys, words))


@pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=["80x24", "200x50"])
@pytest.mark.parametrize("scene", FLEET_SCENES)
def test_fleet(snap_compare, scene, size):
    happen, keys, words = FLEET_SCENES[scene]
    run = fleet_run()
    app = app_for(run)
    run.play_a_bad_day()
    if happen:
        happen(run)
    assert snap_compare(app, terminal_size=size, run_before=ready(app, keys, words))


@sizes
def test_finished(snap_compare, run, size):
    app = app_for(run)
    run.play_to_the_end()
    assert snap_compare(app, terminal_size=size, run_before=ready(app, [], "Finished"))


@sizes
@pytest.mark.parametrize(("keys", "words"), [([], "Would change"), (["A"], "Apply the plan")], ids=["plan", "apply"])
def test_dry_run(snap_compare, run, keys, words, size):
    run.settings = Settings(playbooks=("site.yml",), check=True)
    app = app_for(run)
    run.play_to_the_end()
    assert snap_compare(app, terminal_size=size, run_before=ready(app, keys, words))


@pytest.mark.parametrize("theme", ["light", "high-contrast", "colour-blind-safe"])
def test_theme(snap_compare, run, theme):
    save_preferences(config_directory(), Preferences(theme=theme))
    app = app_for(run)
    run.play_to_the_middle()
    assert snap_compare(app, terminal_size=(100, 28), run_before=ready(app, ["left"], "listen 80"))
