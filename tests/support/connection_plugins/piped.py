"""A connection plugin written for Ansible. It runs commands on this machine, and misbehaves where it is told to."""

import fcntl
import os
import shutil
import subprocess
import time

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: piped
short_description: this machine
description: this machine
options:
  fault:
    description: A step and what goes wrong in it, such as `connect hang`.
    default: ""
    vars: [name: ansible_piped_fault]
  label:
    description: What commands find in $LABEL.
    default: none
    vars: [name: ansible_piped_label]
    env: [name: PIPED_LABEL]
    ini: [{section: piped, key: label}]
  lock_file:
    description: Logins take the connection lock, and fail if another has this file meanwhile.
    vars: [name: ansible_piped_lock_file]
extends_documentation_fragment: [connection_pipelining]
"""


class Connection(ConnectionBase):
    transport = "piped"
    has_pipelining = True

    def _connect(self):
        self._misbehave("connect")
        if path := self.get_option("lock_file"):
            self.connection_lock()
            with open(path, "a") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                time.sleep(0.2)
                print("alone", file=file)
            self.connection_unlock()
        self._connected = True
        return self

    def exec_command(self, cmd, in_data=None, sudoable=True):
        super().exec_command(cmd, in_data, sudoable)
        self._misbehave("command")
        environment = os.environ | {"LABEL": self.get_option("label")}
        done = subprocess.run(cmd, shell=True, input=in_data or b"", capture_output=True, env=environment)
        return done.returncode, done.stdout, done.stderr

    def put_file(self, in_path, out_path):
        shutil.copyfile(in_path, out_path)

    def fetch_file(self, in_path, out_path):
        shutil.copyfile(in_path, out_path)

    def close(self):
        self._connected = False

    def _misbehave(self, step):
        match self.get_option("fault").removeprefix(f"{step} "):
            case "hang":
                with open(os.path.expanduser(f"~/hanging-{step}"), "w") as file:
                    file.write(str(os.getpid()))
                time.sleep(1000)
            case "crash":
                os._exit(1)
            case "raise":
                raise ValueError("a slip in the plugin")
            case "refuse":
                raise AnsibleConnectionFailure("the cable is out")
