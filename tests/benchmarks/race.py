#!/usr/bin/env python3
"""Race playbook engines on the same workloads. Linux only. docs/performance.md has the method."""

from __future__ import annotations

import argparse
import ctypes
import hashlib
import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ENGINES = ["callboard", "ansible", "ansible-tuned", "mitogen"]
BASELINE = "ansible-tuned"
WORKLOADS = {  # name: (hosts, connection)
    "startup": (1, "local"),
    "converge": (10, "ssh"),
    "library": (10, "ssh"),
    "everyday": (4, "ssh"),
    "loops": (2, "ssh"),
    "logic": (100, "local"),
    "hostvars": (100, "local"),
}
LISTEN_LIMIT = 16  # one sshd binds at most this many addresses
PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Run:
    wall_s: float
    cpu_s: float  # engine, ssh, sshd and the targets' processes together
    peak_mb: float  # largest single process that the engine waited for
    outcome: str  # digest of the recap and of the files left on the targets
    error: str


def engine_command(name: str) -> tuple[str, dict[str, str]]:
    """Return an engine's program and the settings that make it that engine."""
    wanted = "callboard" if name == "callboard" else "ansible-playbook"
    program = shutil.which(wanted) or sys.exit(f"race: {wanted} is not on PATH")
    if name == "ansible-tuned":
        ssh_args = "-o ControlMaster=auto -o ControlPersist=600s"
        return program, {"ANSIBLE_PIPELINING": "1", "ANSIBLE_SSH_ARGS": ssh_args}
    if name == "mitogen":
        version = subprocess.check_output([program, "--version"], input="", stderr=subprocess.STDOUT, text=True)
        python = re.findall(r"python version = .*\((.+)\)", version)[0]
        code = "import ansible_mitogen as m; print(m.__path__[0] + '/plugins/strategy')"
        found = subprocess.run([python, "-c", code], capture_output=True, text=True, check=False)
        if found.returncode:
            sys.exit(f"race: mitogen is not installed for {python}")
        return program, {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": found.stdout.strip()}
    return program, {}


def children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def end_descendants() -> None:
    """End all we started. Orphans, such as control masters, become our children."""
    while pids := children():
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


@contextmanager
def arena() -> Iterator[Path]:
    """Yield a fresh folder; afterwards neither it nor any process of ours is left."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("race: cannot adopt orphaned processes")
    with tempfile.TemporaryDirectory(prefix="race-") as name:
        for folder in ("home", "remote-home", "targets"):
            Path(name, folder).mkdir()
        try:
            yield Path(name)
        finally:
            end_descendants()


def free_port(address: str) -> int:
    with socket.socket() as probe:
        probe.bind((address, 0))
        return probe.getsockname()[1]


def start_slow_link(latency: float, target_port: int, addresses: list[str]) -> int:
    """Return a port that leads to the given one with this round-trip time, in milliseconds."""
    port = free_port(addresses[0])
    command = [sys.executable, HERE / "slow_link.py", str(latency), str(port), str(target_port), *addresses]
    if not subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout.readline():
        sys.exit("race: the slow link did not start")
    return port


def cache_apt_index(tmp: Path) -> Path:
    """Container images turn apt's index cache off and servers leave it on. Return a config that has it on."""
    config = tmp / "apt.conf"
    (tmp / "apt/archives/partial").mkdir(parents=True)
    config.write_text(f'Dir::Etc::Parts "{tmp}/apt/archives/partial";\nDir::Cache "{tmp}/apt";\n')
    if shutil.which("apt-cache"):
        subprocess.run(["apt-cache", "gencaches"], env=os.environ | {"APT_CONFIG": str(config)}, capture_output=True)
    return config


def start_sshd(tmp: Path, addresses: list[str], latency: float) -> dict[str, object]:
    """Listen on the given loopback addresses; return the variables that reach them."""
    sshd = shutil.which("sshd") or shutil.which("/usr/sbin/sshd") or sys.exit("race: no sshd")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # sshd as root insists on it
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp / key], check=True)
    port, apt_config = free_port(addresses[0]), cache_apt_index(tmp)
    for first in range(0, len(addresses), LISTEN_LIMIT):
        config, log, pid = (tmp / f"sshd{first}.{end}" for end in ("conf", "log", "pid"))
        listen = "".join(f"ListenAddress {a}:{port}\n" for a in addresses[first : first + LISTEN_LIMIT])
        config.write_text(
            f"{listen}HostKey {tmp}/host_key\nAuthorizedKeysFile {tmp}/user_key.pub\nPidFile {pid}\n"
            "AuthenticationMethods publickey\nUsePAM no\nStrictModes no\nPermitUserRC no\n"
            "MaxStartups 1000\nMaxSessions 1000\nSubsystem sftp internal-sftp\n"
            f"SetEnv HOME={tmp}/remote-home LANG=C.UTF-8 APT_CONFIG={apt_config}\n"
        )
        server = subprocess.Popen([sshd, "-D", "-f", config, "-E", log], stdin=subprocess.DEVNULL)
        deadline = time.monotonic() + 10
        while not pid.exists():  # written once it listens
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"race: sshd did not start: {log.read_text()}")
            time.sleep(0.02)
    if latency:
        port = start_slow_link(latency, port, addresses)
    (tmp / "known_hosts").write_text(f"[127.0.*]:{port} {(tmp / 'host_key.pub').read_text()}")
    return {
        "ansible_port": port,
        "ansible_ssh_private_key_file": str(tmp / "user_key"),
        "ansible_ssh_common_args": f"-F /dev/null -o UserKnownHostsFile={tmp}/known_hosts",
    }


def write_inventory(tmp: Path, count: int, connection: str, python: str, latency: float) -> Path:
    hosts: dict[str, dict[str, object]] = {
        f"node{n}": {"node_id": n, "zone": "abc"[n % 3], "root": f"{tmp}/targets/node{n}"} for n in range(count)
    }
    shared: dict[str, object] = {"ansible_connection": connection, "ansible_python_interpreter": python}
    if connection == "ssh":
        addresses = [f"127.0.{n // 250}.{n % 250 + 2}" for n in range(count)]
        shared |= start_sshd(tmp, addresses, latency)
        for host, address in zip(hosts.values(), addresses, strict=True):
            host["ansible_host"] = address
    path = tmp / "inventory.json"
    path.write_text(json.dumps({"all": {"hosts": hosts, "vars": shared}}))
    return path


def environment(tmp: Path) -> dict[str, str]:
    """Keep the caller's Ansible settings, caches and ssh agent out of the run."""
    (tmp / "ansible.cfg").touch()
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(tmp / "home"),
        "ANSIBLE_CONFIG": str(tmp / "ansible.cfg"),
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(tmp / "cp"),
        "ANSIBLE_TIMEOUT": "120",  # connecting can take over 10 s on a busy machine
    }


def judge(output: str, status: int, count: int, targets: Path) -> tuple[str, str]:
    """Return a digest of what a run did, and why it does not count, if it does not."""
    rows = re.findall(r"^(\S+)\s+: (ok=.*)$", output.partition("PLAY RECAP")[2], re.MULTILINE)
    recap = sorted((host, counts.split()) for host, counts in rows)
    if status:
        return "", f"exit status {status}: {output[-2000:]}"
    if len(recap) != count or not all({"failed=0", "unreachable=0"} <= set(c) for _, c in recap):
        return "", f"recap has failures or lacks hosts: {output[-2000:]}"
    files = [
        (str(path.relative_to(targets)), path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in sorted(targets.rglob("*"))
    ]
    return hashlib.sha256(repr((recap, files)).encode()).hexdigest()[:12], ""


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(engine: tuple[str, dict[str, str]], workload: str, count: int, args: argparse.Namespace) -> Run:
    program, settings = engine
    with arena() as tmp, (tmp / "output").open("wb") as log:
        inventory = write_inventory(tmp, count, WORKLOADS[workload][1], args.python, args.latency)
        command = [program, "-i", str(inventory), "-f", str(args.forks), str(HERE / f"workloads/{workload}.yml")]
        env = environment(tmp) | settings
        cpu_before, start = children_cpu(), time.monotonic()
        process = subprocess.Popen(command, cwd=tmp, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        signal.signal(signal.SIGALRM, lambda *_: os.kill(process.pid, signal.SIGKILL))
        signal.alarm(args.timeout)
        _, status, usage = os.wait4(process.pid, 0)
        signal.alarm(0)
        wall = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        end_descendants()
        cpu = children_cpu() - cpu_before
        output = (tmp / "output").read_text(errors="replace")
        outcome, error = judge(output, process.returncode, count, tmp / "targets")
    if wall >= args.timeout:
        error = f"stopped after {args.timeout} s"
    return Run(round(wall, 3), round(cpu, 3), round(usage.ru_maxrss / 1024, 1), outcome, error)


def summarize(workload: str, count: int, results: dict[str, list[Run]]) -> list[dict[str, object]]:
    """One row per engine. A run that disagrees with Ansible's first good run is an error."""
    by_trust = sorted(results, key=lambda name: not name.startswith("ansible"))
    expected = next((run.outcome for name in by_trust for run in results[name] if not run.error), "")
    errors: dict[str, str] = {}
    for name, runs in results.items():
        for run in runs:
            if not run.error and run.outcome != expected:
                run.error = "recap or target files differ from the reference run"
            if run.error:
                errors.setdefault(name, run.error)
    rows = []
    for name, runs in results.items():
        row: dict[str, object] = {"workload": workload, "hosts": count, "engine": name, "error": errors.get(name)}
        if name not in errors:
            row["wall_s"] = median(run.wall_s for run in runs)
            row["cpu_s"] = median(run.cpu_s for run in runs)
            row["peak_mb"] = max(run.peak_mb for run in runs)
            if BASELINE in results and BASELINE not in errors:
                pairs = list(zip(results[BASELINE], runs, strict=True))
                row["wall_speedup"] = median(base.wall_s / run.wall_s for base, run in pairs)
                row["cpu_speedup"] = median(base.cpu_s / run.cpu_s for base, run in pairs)
        rows.append(row | {"runs": [asdict(run) for run in runs]})
    return rows


def print_table(rows: list[dict[str, object]]) -> None:
    columns = ["wall_s", "cpu_s", "peak_mb", "wall_speedup", "cpu_speedup"]
    print(f"{'workload':<10}{'hosts':>5}  {'engine':<14}" + "".join(f"{c:>14}" for c in columns))
    for row in rows:
        cells = "".join(f"{row[c]:>14.2f}" if c in row else f"{'-':>14}" for c in columns)
        print(f"{row['workload']:<10}{row['hosts']:>5}  {row['engine']:<14}{cells}")
        if row["error"]:
            print(f"  DOES NOT COUNT: {row['error']}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default=",".join(ENGINES), help="default: %(default)s")
    parser.add_argument("--workloads", default=",".join(WORKLOADS), help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=1, help="rounds; medians are reported")
    parser.add_argument("--scale", type=float, default=1.0, help="factor for host counts, except startup's")
    parser.add_argument("--latency", type=float, default=0, help="round-trip time to ssh hosts, in milliseconds")
    parser.add_argument("--forks", type=int, default=10, help="given to every engine")
    parser.add_argument("--timeout", type=int, default=900, help="seconds allowed for one run")
    parser.add_argument("--python", default="/usr/bin/python3", help="the targets' interpreter")
    parser.add_argument("--json", action="store_true", help="print JSON, with every run")
    args = parser.parse_args()
    args.engines, args.workloads = args.engines.split(","), args.workloads.split(",")
    if unknown := (set(args.engines) - set(ENGINES)) | (set(args.workloads) - set(WORKLOADS)):
        parser.error(f"unknown engine or workload: {', '.join(sorted(unknown))}")
    if min(args.runs, args.scale, args.forks, args.timeout) <= 0:
        parser.error("--runs, --scale, --forks and --timeout must be positive")
    return args


def main() -> int:
    args = parse_arguments()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    engines = {name: engine_command(name) for name in args.engines}
    rows = []
    for workload in args.workloads:
        count = 1 if workload == "startup" else max(1, round(WORKLOADS[workload][0] * args.scale))
        results: dict[str, list[Run]] = {name: [] for name in engines}
        for _ in range(args.runs):
            for name, engine in engines.items():
                run = run_once(engine, workload, count, args)
                results[name].append(run)
                print(f"{workload} {name}: {run.wall_s:.2f} s wall, {run.cpu_s:.2f} s CPU", file=sys.stderr)
        rows += summarize(workload, count, results)
    if args.json:
        print(json.dumps(rows, indent=2))
    else:
        print_table(rows)
    return int(any(row["error"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
