"""A throw-away machine with a real sshd, sudo, su and doas, in private mount, network and UTS namespaces.

The controller stays outside, and reaches it through an `ssh` on PATH (`machine.environment`) or through
`ansible_ssh_executable` (`server.variables`), which enters the namespaces and runs the real ssh.
/tmp is shared with the outside. Use it as a fixture: `from support.sshd import machine`.
"""

import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import wait_until
from support.privileges import require_root, unavailable

PYTHON = "/usr/bin/python3"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
# Where a newer OpenSSH is installed. Its ssh is then the client, and its sshd serves `start_current_sshd`.
CURRENT_OPENSSH = os.environ.get("CALLBOARD_TESTS_OPENSSH")
_NEEDED = (
    "unshare",
    "nsenter",
    "ip",
    "ss",
    "ssh",
    "sshd",
    "ssh-keygen",
    "sudo",
    "su",
    "useradd",
    "chpasswd",
    "python3",
)


class Server:
    """One sshd. Each of its addresses (any of 127.x.x.x) can be a host."""

    def __init__(self, machine, port, process):
        self.machine = machine
        self.port = port
        self.process = process

    def variables(self, user, *, key=True, trusted=True, address="127.0.0.1", options="", **more):
        """Inventory variables. Without `trusted`, the host key is unknown, and is saved to machine.known_hosts."""
        known = f"UserKnownHostsFile={self.machine.path / 'trusted_hosts' if trusted else self.machine.known_hosts}"
        identity = {"ansible_ssh_private_key_file": str(self.machine.key if key is True else key)} if key else {}
        return {
            "ansible_connection": "ssh",
            "ansible_host": address,
            "ansible_port": self.port,
            "ansible_user": user,
            "ansible_python_interpreter": PYTHON,
            "ansible_ssh_executable": str(self.machine.ssh),
            "ansible_ssh_common_args": f"{options} -o {known} -o IdentityAgent=none -F {self.machine.ssh_config}",
            **identity,
            **more,
        }

    def log(self):
        return (self.machine.path / f"sshd{self.port}.log").read_text()

    def logins(self):
        return self.log().count("Accepted ")


class Machine:
    def __init__(self):
        self.path = Path(tempfile.mkdtemp(prefix="machine-", dir="/tmp"))
        self.path.chmod(0o755)
        (self.path / "scratch").mkdir()
        script = Path(__file__).with_name("sshd_machine.sh")
        self._holder = subprocess.Popen(
            ["unshare", "--mount", "--net", "--uts", "sh", script, self.path / "scratch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"PATH": PATH},
            start_new_session=True,
        )
        if (said := self._holder.stdout.readline()) != b"ready\n":
            self.close()
            unavailable(f"cannot make private namespaces here: {said.decode()}")
        self.enter = [shutil.which("nsenter"), f"--target={self._holder.pid}", "--mount", "--net", "--uts"]
        self._ports = itertools.count(2200)
        self._servers = []
        self._make_keys()
        self._make_client()
        self._count_attempts()

    def close(self):
        self._holder.communicate()
        for server in getattr(self, "_servers", ()):
            server.process.wait()
        shutil.rmtree(self.path)

    def run(self, script, stdin=""):
        """Run a shell script as root on the machine, and return its output."""
        done = subprocess.run(
            [*self.enter, "sh", "-ec", script], input=stdin, capture_output=True, text=True, env={"PATH": PATH}
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def take_in(self, project):
        """Run the project's controller on the machine, for plugins that open their own sockets."""
        project.enter = [*self.enter, f"--wd={project.path}"]

    def write(self, path, text, mode="644"):
        self.run(f"cat >{shlex.quote(path)}; chmod {mode} {shlex.quote(path)}", text)

    def add_user(self, name, password=None, *, sudo=None, defaults="", doas=False, shell="/bin/sh"):
        """`sudo` is "password" or "nopasswd"; `defaults` are sudo's for this user, such as "requiretty, use_pty"."""
        self.run(f"useradd -m -b /var/machine/home -s {shell} -p '*' {name}")
        if password:
            self.set_password(name, password)
        if sudo:
            rule = f"{name} ALL=(ALL:ALL) {'NOPASSWD: ' if sudo == 'nopasswd' else ''}ALL\n"
            self.write(f"/etc/sudoers.d/{name}", (f"Defaults:{name} {defaults}\n" if defaults else "") + rule, "440")
        if doas:
            if not shutil.which("doas"):
                unavailable("needs doas")
            self.run(f"echo 'permit {name}' >>/etc/doas.conf")
        return name

    def set_password(self, name, password):
        self.run("chpasswd -c SHA256 -s 1000", f"{name}:{password}\n")

    def start_sshd(self, *, pam=None, program=None, **config):
        """Keyword arguments are lines of sshd_config. `pam` is the auth part of a PAM service of this server's own."""
        port = next(self._ports)
        name = f"sshd{port}"  # sshd takes its PAM service's name from its own
        self.write(f"/etc/pam.d/{name}", (pam or "@include common-auth") + "\n" + _PAM_REST)
        self.run(f"ln -s {program or shutil.which('sshd', path=PATH)} /run/{name}")
        config = {
            "Port": port,
            "ListenAddress": "0.0.0.0",
            "HostKey": self.path / "host_key",
            "AuthorizedKeysFile": self.key.with_suffix(".pub"),
            "StrictModes": "no",
            "UsePAM": "yes",
            "PasswordAuthentication": "yes",
            "KbdInteractiveAuthentication": "no",
            "KexAlgorithms": "curve25519-sha256",
            "MaxStartups": 300,
            "PidFile": "none",
            "Subsystem": "sftp internal-sftp",
            **config,
        }
        (self.path / name).write_text("".join(f"{key} {value}\n" for key, value in config.items() if value))
        log = self.path / f"{name}.log"
        log.touch()
        command = [*self.enter, f"/run/{name}", "-D", "-f", self.path / name, "-E", log]
        server = Server(self, port, subprocess.Popen(command, stdin=subprocess.DEVNULL, env={"PATH": PATH}))
        self._servers.append(server)
        wait_until(lambda: "Server listening" in server.log() or server.process.poll() is not None, "sshd")
        assert server.process.poll() is None, server.log()
        return server

    def start_current_sshd(self, **config):
        """It has penalties, and need not have PAM."""
        if not CURRENT_OPENSSH:
            pytest.skip("needs CALLBOARD_TESTS_OPENSSH")
        self.run("mkdir -p /var/empty")
        return self.start_sshd(program=f"{CURRENT_OPENSSH}/bin/sshd", UsePAM=None, LogLevel="VERBOSE", **config)

    def password_check(self, password):
        """A PAM line that accepts only this password: for a server whose hosts have a password of their own."""
        script = self.path / f"check{next(self._ports)}"
        script.write_text(f"#!/bin/sh\n[ \"$(tr -d '\\000')\" = {shlex.quote(password)} ]\n")
        script.chmod(0o700)
        return (
            f"{self._count_line}\nauth requisite pam_exec.so quiet expose_authtok {script}\nauth required pam_permit.so"
        )

    def code_check(self, user):
        """A PAM line that asks this user for a one-time code, and the codes that it accepts, in order."""
        if not shutil.which("oathtool", path=PATH):
            unavailable("needs oathtool and libpam-oath")
        secret = "31" * 20
        self.write(f"/etc/{user}.oath", f"HOTP {user} - {secret}\n", "600")
        codes = self.run(f"oathtool --hotp --window 19 {secret}").split()
        return f"auth required pam_oath.so usersfile=/etc/{user}.oath window=20", codes

    def set_sudo_pam(self, user, *auth, defaults=""):
        """Give a user's sudo a PAM service of its own, with these auth lines."""
        self.write(f"/etc/pam.d/sudo-{user}", "\n".join([*auth, _PAM_REST]))
        self.write(f"/etc/sudoers.d/pam-{user}", f"Defaults:{user} pam_service=sudo-{user}{defaults}\n", "440")

    def install_setuid(self, program, name):
        """Returns the path of a copy that runs as root."""
        if not program or not os.path.exists(program):
            pytest.skip(f"needs another {name}")
        directory = f"/var/machine/bin{next(self._ports)}"
        self.run(f"install -D -m 4755 {program} {directory}/{name}")
        return f"{directory}/{name}"

    def make_key(self, name, passphrase=""):
        """A key that every user accepts."""
        path = self.path / name
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path], check=True)
        if name not in ("key", "host_key"):
            self.authorize(path)
        return path

    def authorize(self, key):
        with open(self.key.with_suffix(".pub"), "a") as file:
            file.write(key.with_suffix(".pub").read_text())

    def attempts(self, user=None):
        """The passwords that have reached PAM, as (service, user): counted when given, not when asked for."""
        rows = [tuple(line.split()) for line in (self.path / "attempts").read_text().splitlines()]
        return [row for row in rows if user in (None, row[1])]

    def processes(self, user):
        """The command lines of a user's live processes, by pid."""
        uid = int(self.run(f"id -u {user}"))
        network = os.readlink(f"/proc/{self._holder.pid}/ns/net")
        found = {}
        for directory in Path("/proc").glob("[0-9]*"):
            try:
                if (
                    os.readlink(directory / "ns/net") == network
                    and f"Uid:\t{uid}\t" in (directory / "status").read_text()
                ):
                    found[int(directory.name)] = (directory / "cmdline").read_text().replace("\0", " ").strip()
            except OSError:
                continue
        return found

    def _make_keys(self):
        self.key = self.make_key("key")
        host_key = self.make_key("host_key").with_suffix(".pub").read_text()
        (self.path / "trusted_hosts").write_text(f"* {host_key}")
        self.known_hosts = self.path / "known_hosts"

    def _make_client(self):
        self.ssh_config = self.path / "ssh_config"  # jump hosts read only this, and not the command line
        self.ssh_config.write_text(f"UserKnownHostsFile {self.path}/trusted_hosts\nIdentityFile {self.path}/none\n")
        self.ssh = self.path / "bin" / "ssh"
        self.ssh.parent.mkdir()
        real = f"{CURRENT_OPENSSH}/bin/ssh" if CURRENT_OPENSSH else shutil.which("ssh", path=PATH)
        self.ssh.write_text(f'#!/bin/sh\nexec {shlex.join(self.enter)} --wd="$PWD" {real} "$@"\n')
        self.ssh.chmod(0o755)
        self.environment = {"PATH": f"{self.ssh.parent}:{os.environ['PATH']}"}

    def _count_attempts(self):
        (self.path / "attempts").touch()
        (self.path / "attempts").chmod(0o666)
        counter = self.path / "count"
        # It must read the password: PAM fails the login if the script has ended before that is written.
        counter.write_text(f'#!/bin/sh\ncat >/dev/null\necho "$PAM_SERVICE $PAM_USER" >>{self.path}/attempts\n')
        counter.chmod(0o755)
        self._count_line = f"auth requisite pam_exec.so quiet expose_authtok {counter}"
        self.write("/etc/pam.d/common-auth", f"{self._count_line}\nauth required pam_unix.so nodelay use_first_pass\n")
        self.run("sed -i /pam_faildelay/d /etc/pam.d/*")


_PAM_REST = """\
@include common-password
account required pam_unix.so
session required pam_env.so
session required pam_unix.so
"""


def make_machine():
    require_root()
    if missing := [name for name in _NEEDED if not shutil.which(name, path=PATH)]:
        unavailable(f"needs {', '.join(missing)}")
    return Machine()


@pytest.fixture(scope="module")
def machine():
    made = make_machine()
    yield made
    made.close()


@pytest.fixture
def shared(machine):
    """A directory that the machine's users and the test can both write to."""
    directory = Path(tempfile.mkdtemp(dir=machine.path))
    directory.chmod(0o777)
    return directory
