"""The actions that are about the link or the host itself, against a real sshd.

Nothing is rebooted: the user has no privileges, and every command is a stand-in.
"""

import json
import os
import textwrap

import pytest

from support.cli import recap
from support.sshd import machine, shared  # noqa: F401


@pytest.fixture(scope="module")
def server(machine):  # noqa: F811
    machine.add_user("plain")
    return machine.start_sshd()


@pytest.fixture
def play(project, server, shared):  # noqa: F811
    def play(tasks, **variables):
        host = server.variables("plain", folder=str(shared)) | variables
        project.write("hosts.json", json.dumps({"all": {"hosts": {"web": host}}}))
        head = "- hosts: web\n  gather_facts: false\n  tasks:\n"
        project.write("site.yml", head + textwrap.indent(textwrap.dedent(tasks), "  "))
        done = project.run("-i", "hosts.json", "site.yml")
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    play.folder = shared
    return play


def test_reboot_waits_for_a_new_boot_and_logs_in_again(play, server):
    (play.folder / "boot").write_text("first\n")
    (play.folder / "boot").chmod(0o666)
    # As a real one does, this cuts the link that it was started on, and takes a moment.
    restart = play.folder / "restart"
    restart.write_text(f"""#!/bin/sh
        echo "$@" > {play.folder}/arguments
        setsid -fw sh -c '(sleep 1; echo second > {play.folder}/boot) &' </dev/null >/dev/null 2>&1
        pid=$$
        until [ "$(cut -c1-4 /proc/$pid/comm)" = sshd ]; do pid=$(awk '/^PPid/ {{print $2}}' /proc/$pid/status); done
        kill -9 $pid
    """)
    restart.chmod(0o755)
    logins = server.logins()
    play("""
        - ping:
        - reboot:
            reboot_command: restart --now
            search_paths: [/nowhere, "{{ folder }}"]
            boot_time_command: cat {{ folder }}/boot
            reboot_timeout: 60
            test_command: touch {{ folder }}/tested
          register: result
        - command: cat {{ folder }}/boot
          register: boot
        - assert: {that: [result is changed, result.rebooted, boot.stdout == 'second']}
    """)
    assert (play.folder / "arguments").read_text() == "--now\n"
    assert (play.folder / "tested").exists()
    assert server.logins() >= logins + 3


def test_reboot_says_why_it_failed(play):
    play("""
        - block:
            - {reboot: {reboot_command: /bin/true, reboot_timeout: 1}, register: late}
            - {reboot: {reboot_command: /bin/ls /refused}, register: refused}
            - {reboot: {search_paths: /nowhere}, register: missing}
            - {reboot: {reboot_command: /bin/false}, register: checked, check_mode: true}
            - {reboot: {reboot_command: /bin/false}, register: local, vars: {ansible_connection: local}}
          ignore_errors: true
        - assert:
            that:
              - late.msg == 'Timed out waiting for last boot time check (timeout=1)' and late.rebooted
              - "'/refused' in refused.msg and not refused.rebooted"
              - missing.msg is search('Unable to find command "shutdown"')
              - checked is changed and checked is not failed
              - "'control node' in local.msg"
    """)


def test_wait_for_connection_retries_until_the_host_answers(play, machine):  # noqa: F811
    flaky = play.folder / "ssh"
    flaky.write_text(f"""#!/bin/sh
        case "$*" in *127.0.0.1*) [ -e {flaky}.tried ] || {{ touch {flaky}.tried; echo refused >&2; exit 255; }};; esac
        exec {machine.ssh} "$@"
    """)
    flaky.chmod(0o755)
    done = play(
        """
        - wait_for_connection:
        - {wait_for_connection: {timeout: 1}, vars: {ansible_port: 1}, register: closed, ignore_errors: true}
        - assert: {that: "closed is failed and 'timed out waiting' in closed.msg"}
        """,
        ansible_ssh_executable=str(flaky),
    )
    assert recap(done.stdout)["web"]["unreachable"] == 0
    assert (play.folder / "ssh.tried").exists()


def test_script_needs_no_python(play, project):
    project.write("files/setup.sh", '#!/bin/sh\necho "100% é $1 $WORD"\n#' + "x" * 40_000 + "\necho $0\n")
    play(
        """
        - {script: setup.sh one, environment: {WORD: "it's"}, register: result}
        - {script: setup.sh creates=/etc, register: skipped}
        - raw: test ! -e {{ result.stdout_lines[1] | dirname }}
        - assert: {that: ["result.stdout_lines[0] == \\"100% é one it's\\"", skipped is skipped]}
        """,
        ansible_python_interpreter="/no/python",
    )


def test_a_full_disk_leaves_the_old_file_whole(play, project, machine):  # noqa: F811
    disk = play.folder / "disk"
    machine.run(f"mkdir {disk}; mount -t tmpfs -o size=256k,mode=777 small {disk}; echo old > {disk}/file")
    project.write("files/large", os.urandom(1 << 20))
    try:
        play("""
            - {copy: {src: large, dest: "{{ folder }}/disk/file"}, register: result, ignore_errors: true}
            - assert: {that: "'No space left' in result.msg"}
            - ping:
        """)
        assert machine.run(f"ls -A {disk}; cat {disk}/file") == "file\nold\n"
    finally:
        machine.run(f"umount {disk}")


def test_files_travel_both_ways_as_another_unprivileged_user(play, project, machine):  # noqa: F811
    machine.add_user("app")
    machine.write("/etc/sudoers.d/plain", "plain ALL=(app) NOPASSWD: ALL\n", "440")
    large = project.write("files/large", os.urandom(1 << 20))
    project.write("files/who.sh", "#!/bin/sh\nid -un\n")
    play("""
        - become: true
          become_user: app
          block:
            - {copy: {src: large, dest: ~/large, mode: "0600", validate: test -s %s}, register: copied}
            - fetch: {src: ~/large, dest: back/, flat: true}
            - {script: who.sh, register: who}
            - {copy: {content: x, dest: /etc/refused}, register: refused, ignore_errors: true}
        - {fetch: {src: "{{ copied.dest }}", dest: stolen}, register: unreadable, ignore_errors: true}
        - assert:
            that:
              - copied.owner == 'app' and who.stdout_lines == ['app']
              - refused.msg == 'Destination /etc not writable' and 'not readable' in unreadable.msg
    """)
    assert (project.path / "back/large").read_bytes() == large.read_bytes()
