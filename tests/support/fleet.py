"""Runs of the real command, on a terminal, against hosts on a `support.sshd` machine."""

import itertools
import json

from support.terminal import Terminal

_numbers = itertools.count(1)


class Fleet:
    def __init__(self, project, machine, server):
        self.project, self.machine, self.server = project, machine, server
        self.hosts = {}

    def user(self, password=None, **options):
        """A user of this test's own, so that its attempts can be counted."""
        return self.machine.add_user(f"user{next(_numbers)}", password, **options)

    def add(self, names, user, server=None, **variables):
        """Each host has an address of its own, from 127.0.0.2 up."""
        for name in names:
            address = f"127.0.0.{len(self.hosts) + 2}"
            self.hosts[name] = (server or self.server).variables(user, address=address, **variables)

    def attempts(self, user):
        return len(self.machine.attempts(user))

    def write(self, *tasks, **play):
        tasks = tasks or ({"command": "id -un", "register": "id"}, {"debug": {"msg": "I am {{ id.stdout }}"}})
        self.project.write("hosts.json", json.dumps({"all": {"hosts": self.hosts}}))
        self.project.write("site.yml", json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks} | play]))
        self.project.env |= self.machine.environment

    def screen(self, *flags):
        if not (self.project.path / "site.yml").exists():
            self.write()
        return Terminal.callboard(self.project, "-i", "hosts.json", "site.yml", *flags)

    def plain(self, *flags):
        return self.screen("--plain", *flags)

    def unattended(self, *flags):
        self.write()
        return self.project.run("-i", "hosts.json", "site.yml", *flags)


def outcomes(recap):
    """Each host's end: ok, failed or unreachable."""
    return {
        host: next((end for end in ("failed", "unreachable") if counts[end]), "ok") for host, counts in recap.items()
    }
