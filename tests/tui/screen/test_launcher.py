import os
import shlex
from contextlib import asynccontextmanager

import pytest

from callboard.core.events import HostRecap, RunFinished, RunStarted
from callboard.core.journal import JournalWriter
from callboard.tui.launcher.state import Launcher
from callboard.tui.screen.launcher.app import LauncherApp
from support.launching import write_shop
from support.screen import Operator
from support.terminal import ENTER, Terminal


class Chooser(Operator):
    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def find(self, list_number, letters):
        await self.press(list_number, "slash", *letters, "enter")


@pytest.fixture
def shop(project, own_directories, monkeypatch):
    write_shop(project)
    monkeypatch.chdir(project.path)
    return project


@asynccontextmanager
async def choosing():
    launcher = Launcher()
    app = LauncherApp(launcher)
    async with app.run_test(size=(110, 30)) as pilot:
        yield Chooser(app, pilot)
    launcher.close()


def remember_run(at=1_000_000.0, **fields):
    start = RunStarted(("site.yml",), os.getcwd(), 5, inventory=(os.path.abspath("production"),), at=at, **fields)
    journal = JournalWriter(start.playbooks, start.folder, print)
    journal(start)
    journal(RunFinished(0, {"web-1": HostRecap(changed=1)}, at=at + 3))
    journal.close()


async def test_a_choice_is_counted_and_makes_a_command_line(shop):
    async with choosing() as operator:
        await operator.sees("$ callboard site.yml", "0 hosts")
        await operator.find("2", "prd")
        await operator.sees("4 hosts, 4 tasks, and more from 1 include")
        await operator.find("3", "web")
        await operator.press("slash", "w", "2")
        await operator.press("escape", "x")
        await operator.find("4", "cfg")
        await operator.sees("2 hosts, 1 task")
        await operator.press("d")
    assert shlex.join(operator.app.return_value) == "--check -i production site.yml -l 'web,!web-2' -t config"


async def test_a_real_run_is_asked_about(shop):
    async with choosing() as operator:
        await operator.find("2", "stag")
        await operator.press("r", "d", "escape")
        assert operator.app.return_value is None
        await operator.press("r")
        await operator.sees("Run this for real?")
        await operator.press("enter")
    assert operator.app.return_value == ["-i", "staging", "site.yml"]


async def test_no_program_of_the_project_runs_unasked(shop):
    before = sorted(shop.path.rglob("*"))
    async with choosing() as operator:
        await operator.find("2", "sh")
        await operator.sees("inventory.sh would run a program", "0 hosts known so far, 4 tasks")
        await operator.find("1", "restart")
        await operator.sees("0 hosts known so far, 1 task")
        assert sorted(shop.path.rglob("*")) == before
        await operator.press("i")
        await operator.sees("cloud-1")
    assert "hosts.ran" not in os.listdir()


async def test_unknown_names_and_bad_flags_are_pointed_out(shop):
    async with choosing() as operator:
        await operator.find("2", "prod")
        await operator.press("e", *"-l wbe -t confg", "enter")
        await operator.sees("matches 'wbe'. Did you mean 'web'?", "Did you mean 'config'?")
        await operator.press("e", *" --chek", "enter", "d")
        await operator.sees("Did you mean '--check'?")
        assert operator.app.return_value is None


async def test_a_recent_run_is_a_starting_point_whose_values_must_be_typed_again(shop):
    remember_run(limit="db", tags=("config",), extra_vars=("@vars.yml", "release"), options={"become": True})
    shop.write("vars.yml", "a: 1\n")
    async with choosing() as operator:
        await operator.sees("-l db -t config")
        await operator.press("5", "u", "escape", "d")
        await operator.sees("fill in each ?")
        await operator.press("e", "left", "backspace", "7", "enter", "d")
    assert (
        shlex.join(operator.app.return_value)
        == "--check -i production site.yml -l db -t config -b -e @vars.yml -e release=7"
    )


async def test_without_a_playbook_it_offers_the_demo(own_directories):
    async with choosing() as operator:
        await operator.sees("There is no playbook in this directory.", "D demo")
        await operator.press("d", "r", "D")
    assert operator.app.return_value == ["demo"]


def test_a_recent_run_opens_and_leads_back(project):
    project.play("- hosts: a\n  gather_facts: false\n  tasks: [debug: ]\n")
    with Terminal.callboard(project) as terminal:
        terminal.see("real +ok +site.yml")
        terminal.send("5" + ENTER)
        terminal.reply("Finished", "q")
        terminal.see_no("Finished")
        terminal.reply("Recent runs", "q")
        assert terminal.finish() == 0 and terminal.is_restored
    assert project.run().returncode == 2


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
def test_picture(snap_compare, shop, monkeypatch, size):
    monkeypatch.setattr("callboard.tui.screen.launcher.app.fit_path", lambda path, width: "/srv/shop")
    monkeypatch.setattr("callboard.tui.screen.launcher.pickers.started_at", lambda run: "2026-03-01 09:30")
    remember_run(check=True, limit="web")

    async def choose(pilot):
        operator = Chooser(pilot.app, pilot)
        await operator.find("2", "prod")
        await operator.sees("web-3", "4 hosts, 4 tasks")
        await operator.find("3", "web")
        await operator.sees("3 hosts, 3 tasks", "would change")

    assert snap_compare(LauncherApp(Launcher()), terminal_size=size, run_before=choose)
