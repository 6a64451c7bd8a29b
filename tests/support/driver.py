"""A real run in a process of its own, steered through the same door as a front end uses."""

import os
import socket
import subprocess
import sys
import threading
from multiprocessing.connection import Connection

from callboard.core.events import HostFinished, QuestionAsked, RunFinished, TaskStarted


class Driver:
    def __init__(self, project, playbook, **flags):
        project.write("site.yml", playbook)
        ours, theirs = socket.socketpair()
        self.process = subprocess.Popen(
            [*project.enter, sys.executable, __file__, str(theirs.fileno())],
            cwd=project.path,
            env=project.env,
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
        theirs.close()
        self._link = Connection(ours.detach())
        self._link.send({"playbooks": ("site.yml",), "inventory": (str(project.path / "hosts"),)} | flags)
        self.events = []
        self._taken = set()

    def send(self, command):
        self._link.send(command)

    def evaluate(self, expression):
        """Its value in the run's parent process, where `run` is the Run."""
        self._link.send(expression)
        while not isinstance(message := self._receive(), tuple):
            pass
        return message[0]

    def expect(self, kind, /, **fields):
        """The first such event that no earlier call has returned."""
        while True:
            for number, event in enumerate(self.events):
                if number not in self._taken and _matches(event, kind, fields):
                    self._taken.add(number)
                    return event
            assert not self.seen(RunFinished), f"the run ended with no {kind.__name__} {fields}: {self._ends()}"
            self._receive()

    def question(self, title, *, rejected=False, hosts=1):
        """The next question whose title starts so, once that many hosts wait for it."""
        while True:
            asked = self.expect(QuestionAsked, rejected=rejected)
            if asked.title.startswith(title) and len(asked.hosts) >= hosts:
                return asked

    def seen(self, kind, /, **fields):
        return [event for event in self.events if _matches(event, kind, fields)]

    def task_id(self, name):
        while not (found := [event.task.id for event in self.seen(TaskStarted) if event.task.name == name]):
            self._receive()
        return found[0]

    def result(self, name, host):
        return self.expect(HostFinished, task_id=self.task_id(name), host=host)

    def finish(self):
        return self.expect(RunFinished)

    def close(self):
        self._link.close()
        self.process.wait(60)

    def _ends(self):
        return [event.error for event in self.seen(HostFinished) if event.error], self.events[-1]

    def _receive(self):
        assert self._link.poll(120), f"nothing more came after {self.events[-3:]}"
        message = self._link.recv()
        if not isinstance(message, tuple):
            self.events.append(message)
        return message


def _matches(event, kind, fields):
    return isinstance(event, kind) and all(getattr(event, name) == value for name, value in fields.items())


def _serve(link):
    from callboard.core.executor.nursery import Nursery
    from callboard.core.plugin_loader import registry
    from callboard.core.run import Run
    from callboard.core.settings import Settings
    from callboard.plugins.finders import install

    install()
    settings = Settings(interpreter_python=sys.executable, **link.recv())
    nursery = Nursery.start()
    run, lock = Run(settings, nursery, can_ask=True), threading.Lock()

    def send(message):
        with lock:
            link.send(message)

    run.subscribe(send)
    run.start()
    try:
        while True:
            message = link.recv()
            if isinstance(message, str):
                send((eval(message, {"run": run, "registry": registry, "nursery": nursery}),))
            else:
                run.send(message)
    except (EOFError, OSError):
        os._exit(0)


if __name__ == "__main__":
    del sys.path[0]  # this folder's modules must not hide the standard library's
    _serve(Connection(int(sys.argv[1])))
