"""A scripted run for the screen's tests: events go in by hand, commands are collected, and the clock is ours."""

import asyncio
import itertools
import socket
import threading
import time
from contextlib import asynccontextmanager

from msgspec.structs import replace
from textual._context import visible_screen_stack

from callboard.core import events as e
from callboard.core.commands import Definition, VariableReport
from callboard.core.questions import Question
from callboard.core.settings import Settings
from callboard.core.source import Origin
from callboard.tui.attach.client import LiveMonitor
from callboard.tui.attach.protocol import Leave
from callboard.tui.attach.server import RunServer
from callboard.tui.model.requests import FetchSource
from callboard.tui.screen.app import CallboardApp

NGINX = "roles/nginx/tasks/main.yml"
NGINX_TASKS = """\
- name: Render vhosts
  template: {src: vhost.j2, dest: "/etc/nginx/{{ item }}"}
  loop: "{{ vhosts }}"

- name: Check config
  # A bad file must not reach the reload.
  command: nginx -t -c {{ nginx_conf }}
  changed_when: false

- name: Start nginx
  service: name=nginx state=started
"""
TASKS = (
    e.TaskInfo(1, "Gathering Facts", "gather_facts"),
    e.TaskInfo(2, "base : Install packages", "apt", "base", "roles/base/tasks/main.yml", 1),
    e.TaskInfo(3, "base : Set the time zone", "timezone", "base", "roles/base/tasks/main.yml", 6),
    e.TaskInfo(4, "nginx : Render vhosts", "template", "nginx", NGINX, 1),
    e.TaskInfo(5, "nginx : Check config", "command", "nginx", NGINX, 5),
    e.TaskInfo(6, "nginx : Start nginx", "service", "nginx", NGINX, 10),
    e.TaskInfo(7, "Wait for health", "uri", "", "site.yml", 9),
    e.TaskInfo(8, "Report", "debug", "", "site.yml", 14),
)
HOSTS = (*(f"web-{n:02}" for n in range(1, 10)), "db-01", "db-02", "東京-01")
EMERG = 'nginx: [emerg] unknown directive "gzipp" in /etc/nginx/nginx.conf:22'
DIFF = {
    "before_header": "/etc/nginx/shop.conf",
    "before": "server {\n  listen 80;\n  gzip off;\n}\n",
    "after": "server {\n  listen 443 ssl;\n  gzip on;\n}\n",
}


class ScriptedRun:
    def __init__(self, hosts=HOSTS, tasks=TASKS):
        self.settings = Settings(playbooks=("site.yml",))
        self.hosts, self.tasks = tuple(hosts), tasks
        self.now = 1_000.0
        self.listeners, self.sent = [], []
        self.rerun = self.exit_code = None
        self._question_id = 0

    def subscribe(self, listener):
        self.listeners.append(listener)

    def subscribe_unmasked(self, listener):
        self.on_masked = listener

    def start(self):
        fields = {"check": self.settings.check, "diff": True, "inventory": ("/srv/site/production",)}
        self.emit(e.RunStarted, ("site.yml",), "/srv/site", 20, **fields)
        self.emit(e.HostsDescribed, {host: ("db",) if "db" in host else ("front",) for host in self.hosts})
        self.emit(e.PlayStarted, 1, "Web tier", self.hosts, self.tasks)

    def send(self, command):
        self.sent.append(command)

    def wait(self, timeout=None):
        return self.exit_code

    def again(self, hosts):
        self.rerun = ScriptedRun(hosts, tuple(replace(task, id=task.id + 100) for task in self.tasks))
        return self.rerun

    def close(self):
        pass

    def variable_names(self, host, task_id):
        return ["ansible_host", "http_port", "db_password", "vhosts"]

    def describe_variable(self, host, task_id, name, *, reveal=False):
        if name == "db_password":
            value = "swordfish" if reveal else None
            return VariableReport(value, hidden=not reveal)
        winner = Definition("group_vars front", Origin("/srv/site/group_vars/front.yml", 3, 1), "{{ base + 80 }}")
        loser = Definition("role defaults", Origin("/srv/site/roles/nginx/defaults/main.yml", 7, 1), 80)
        return VariableReport(8080, definitions=(winner, loser))

    def evaluate(self, host, task_id, expression, *, reveal=False):
        return VariableReport(f"{expression} on {host} at task {task_id}")

    def emit(self, kind, *args, **fields):
        event = kind(*args, at=self.now, **fields)
        for listener in self.listeners:
            listener(event)
        return event

    def begin(self, task_id, hosts=None):
        self.emit(e.TaskStarted, self.tasks[task_id - 1])
        for host in self.hosts if hosts is None else hosts:
            self.emit(e.HostStarted, host, task_id, task_id, len(self.tasks))

    def end(self, host, task_id, status="ok", result=None, **fields):
        self.emit(e.HostFinished, host, task_id, e.Status(status), result or {}, **{"seconds": 0.4} | fields)

    def ask(self, kind, title, question=None, **fields):
        self._question_id += 1
        return self.emit(e.QuestionAsked, self._question_id, Question(kind, **question or {}), title, **fields).id

    def hold(self, host, task_id=5):
        result = {"rc": 1, "stderr": EMERG, "msg": "non-zero return code"}
        self.emit(e.HostHeld, host, task_id, e.Status.FAILED, result, "cmd: nginx -t\n")

    def play_to_the_middle(self):
        """Twelve hosts at the fifth task: one is unreachable, one failed, one is slow."""
        self.emit(e.WorkerStarted, 0, 4101)
        self.emit(e.WorkerStarted, 1, 4102)
        self.emit(e.PluginLoaded, "action", "template", "plugins/action/host/template.py", 0)
        self.emit(e.PluginLoaded, "action", "template", "plugins/action/host/template.py", 1)
        self.emit(e.PluginLoaded, "strategy", "linear", "plugins/strategy/linear.py")
        self.emit(e.LockChanged, "acquired", 4102, "db-01")
        self.begin(1)
        self.now += 1.5
        live = [host for host in self.hosts if host != "web-09"]
        self.end("web-09", 1, "unreachable", {"msg": "ssh: connect to host web-09 port 22: Connection refused"})
        for host in live:
            self.end(host, 1, result={"ansible_facts": {"distribution": "Debian"}}, seconds=1.5)
        self.begin(2, live)
        self.now += 21
        for host in live:
            self.emit(e.Output, host, 2, "stdout", "Unpacking nginx ...\n\x1b[32mSetting up nginx (1.22.1)\x1b[0m\n")
            self.end(host, 2, "changed" if "web" in host else "ok", seconds=21.0)
        self.emit(e.Log, e.Level.WARNING, "The package cache is 9 days old.", "db-01")
        self.begin(3, live)
        self.now += 0.5
        for host in live:
            self.end(host, 3, "skipped" if "db" in host else "ok")
        self.begin(4, live)
        self.now += 3
        for host in live:
            changed = host in ("web-01", "web-02", "web-03", "web-07")
            self.end(host, 4, "changed" if changed else "ok", {"diff": DIFF if changed else {}, "dest": "/etc/nginx"})
        self.begin(5, live)
        self.now += 12
        failure = {"rc": 1, "stderr": f"{EMERG}\n", "stdout": "", "msg": "non-zero return code"}
        self.end("web-07", 5, "failed", failure, error=f"non-zero return code\nOrigin: /srv/site/{NGINX}:5:3")
        for host in live:
            if host not in ("web-07", "db-02"):
                self.end(host, 5, result={"rc": 0, "stdout": "syntax is ok\ntest is successful"})
        self.emit(e.Output, "db-02", 5, "stdout", "checking 41 of 380 certificates\n")

    def play_to_the_end(self, exit_code=2):
        self.play_to_the_middle()
        self.end("db-02", 5, seconds=12.0)
        live = [host for host in self.hosts if host not in ("web-07", "web-09")]
        for task_id in (6, 7, 8):
            self.begin(task_id, live)
            self.now += 2
            for host in live:
                self.end(host, task_id, result={"msg": f"{host} serves 2.4.1"}, always_show=task_id == 8)
        recap = {host: e.HostRecap(ok=8, changed=2 * ("web" in host)) for host in live}
        recap |= {"web-07": e.HostRecap(ok=4, changed=2, failed=1), "web-09": e.HostRecap(unreachable=1)}
        self.emit(e.PlayFinished, 1)
        self.emit(e.RunFinished, exit_code, recap, {"Reload nginx": ("web-07",)})

    def play_a_bad_day(self):
        """For a `fleet_run`: many hosts fail alike, and three hang."""
        self.begin(2)
        self.now += 14
        live = []
        for number, host in enumerate(self.hosts, 1):
            if number % 14 == 0:
                self.end(host, 2, "failed", {"msg": f"/var is {90 + number % 10}% full on {host}"})
            elif host.startswith("db-postgres-003."):
                self.end(host, 2, "unreachable", {"msg": f"ssh: connect to host {host} port 22: Connection refused"})
            else:
                self.end(host, 2, "ok" if number % 5 else "changed")
                live.append(host)
        self.begin(7, live)
        self.now += 40
        for host in live:
            if host not in self.hosts[100:103]:
                self.end(host, 7, result={"msg": "OK (2 bytes)"})


def fleet_run(size=300):
    shares = {"web-frontend": size * 8 // 10, "db-postgres": size // 20, "cache": size * 3 // 20}
    return ScriptedRun(
        f"{kind}-{number:03}.fra1.prod.example.com" for kind, count in shares.items() for number in range(1, count + 1)
    )


class ServedMonitor(LiveMonitor):
    """The real client of a real server, both in this process."""

    _probes = itertools.count()

    def __init__(self, run, record=lambda run: None, **options):
        ours, theirs = socket.socketpair()
        super().__init__(ours, clock=lambda: run.now)
        self.server = RunServer(run, record, listener=None, terminate=lambda: None, unattended_limit=0, **options)
        self.server.start(theirs)
        threading.Thread(target=self.server.serve, daemon=True).start()
        self.wait_for_board()
        self.can_detach = True
        self.run = run

    def ask(self, request):
        """It waits, so that no picture depends on when a reply comes."""
        while (reply := super().ask(request)) is None:
            time.sleep(0.002)
        return reply

    def close(self):
        self.run.exit_code = 0
        self.server.end_soon()
        self._say(Leave(80, wait_for_end=False))

    def settle(self):
        """Until all that either end has said has reached the other."""
        for _ in range(2):
            self.server.publish()
            self.ask(FetchSource(e.TaskInfo(next(self._probes), "", "")))


class ServedApp(CallboardApp):
    def on_load(self):
        self._monitor.settle()

    def on_unmount(self):
        self._monitor.close()


def app_for(run, exit_when_done=False, **options):
    return ServedApp(ServedMonitor(run, **options), threading.Event(), exit_when_done=exit_when_done)


class Operator:
    """Uses the app as a person would: by what the screen says, and with keys."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        visible_screen_stack.set(self.app._background_screens)  # as a paint does, for what lies under the palette
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def row(self, words):
        return next(line for line in self.lines if words in line)

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.text}"
            await asyncio.sleep(0.04)

    async def sees(self, *words):
        await self.until(lambda: all(map(self.text.__contains__, words)), words)

    async def sees_no(self, *words):
        await self.until(lambda: not any(map(self.text.__contains__, words)), f"none of {words}")

    async def press(self, *keys):
        await self.until(lambda: time.monotonic() > self.app.board_screen.dialogs.guard_until)
        await self.pilot.press(*keys)
        self.settle()

    def settle(self):
        if isinstance(self.app._monitor, ServedMonitor) and not self.app._exit:
            self.app._monitor.settle()

    async def click(self, words, after=0, **options):
        """`after` is how many lines to pass over."""
        y = next(y for y, line in enumerate(self.lines) if y >= after and words in line)
        await self.pilot.click(offset=(self.lines[y].index(words), y), **options)
        self.settle()


@asynccontextmanager
async def operating(app, size=(100, 30)):
    async with app.run_test(size=size) as pilot:
        operator = Operator(app, pilot)
        await operator.sees("q quit")
        yield operator
