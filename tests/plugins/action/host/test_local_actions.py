"""The host actions, through the real command, on a local host."""

import http.server
import io
import os
import tarfile
import textwrap
import threading

import pytest

from callboard.core.errors import CallboardError
from callboard.core.vault import encrypt
from callboard.plugins.action.host.fetch import Fetch
from callboard.plugins.module.native import real_module
from support.modules import Context

needs_core = pytest.mark.skipif(real_module("file") is None, reason="needs ansible-core")


def play(project, tasks, *flags, **env):
    text = "- hosts: a\n  gather_facts: false\n  tasks:\n" + textwrap.indent(textwrap.dedent(tasks), "  ")
    done = project.play(text, *flags, **env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def echo_module(project, name, facts="{}"):
    """A module that returns its name and its arguments."""
    reply = f'{{"name": "{name}", "ansible_facts": {facts}, "args": %s}}'
    project.write(f"library/{name}", f'#!/bin/sh\n# WANT_JSON\nprintf \'{reply}\' "$(cat "$1")"\n')


def test_vaulted_sources_are_decrypted_unless_told_not_to(project):
    project.write("password", "open sesame\n")
    envelope = encrypt(b"secret {{ 1 + 1 }}\n", b"open sesame")
    project.write("files/parts/one", envelope)
    project.write("files/script", encrypt(b"#!/bin/sh\necho from the vault > ran\n", b"open sesame"))
    tasks = """
        - copy: {src: parts/one, dest: plain}
        - copy: {src: parts/one, dest: sealed, decrypt: false}
        - copy: {src: parts, dest: tree}
        - template: {src: files/parts/one, dest: rendered, newline_sequence: '\\r\\n', output_encoding: utf-16-le}
        - assemble: {src: parts, dest: joined, remote_src: false}
        - script: script
    """
    project.write("plain", "an older secret\n")
    done = play(project, tasks, "--vault-password-file", "password", "--diff")
    assert "-an older secret" in done.stdout
    journal = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
    assert b'"after_header"' in journal  # of the file that stayed sealed
    assert b"older secret" not in journal
    assert b"secret {{" not in journal
    for name in ("plain", "tree/parts/one", "joined"):
        assert (project.path / name).read_text() == "secret {{ 1 + 1 }}\n"
    assert (project.path / "sealed").read_bytes() == envelope
    assert (project.path / "rendered").read_bytes() == "secret 2\r\n".encode("utf-16-le")
    assert (project.path / "ran").read_text() == "from the vault\n"


def test_links_in_a_copied_folder(project):
    project.write("files/tree/file", "text")
    project.write("files/outside/other", "other")
    for name, target in {"near": "file", "far": "../outside", "loop": ".", "broken": "nowhere"}.items():
        (project.path / "files/tree" / name).symlink_to(target)
    play(
        project,
        """
        - copy: {src: tree/, dest: followed, directory_mode: "0700"}
        - copy: {src: tree/, dest: kept, local_follow: false}
        """,
    )

    def links(folder):
        return sorted(path.name for path in (project.path / folder).iterdir() if path.is_symlink())

    assert links("followed") == ["broken", "loop"]
    assert links("kept") == ["broken", "far", "loop", "near"]
    assert (project.path / "followed/far/other").read_text() == "other"
    assert (project.path / "followed/far").stat().st_mode & 0o777 == 0o700


def test_the_users_own_modules_beat_the_native_ones(project):
    for name in ("ping", "command", "copy"):
        echo_module(project, name)
    play(
        project,
        """
        - {ping: null, register: own}
        - {ansible.builtin.ping: null, register: builtin}
        - {shell: exit 1, register: shelled}
        - {copy: {content: x, dest: nowhere}, register: copied}
        - assert:
            that:
              - own.name == 'ping' and builtin.ping == 'pong'
              - shelled.name == 'command' and shelled.args._uses_shell
              - copied.name == 'copy' and copied.args.dest == 'nowhere'
        """,
    )
    assert not (project.path / "nowhere").exists()


def test_package_service_and_dnf_pick_a_module(project):
    for name in ("apt", "dnf", "dnf5", "pacman", "systemd", "service"):
        echo_module(project, name)
    echo_module(project, "setup", '{"ansible_pkg_mgr": "dnf5", "ansible_service_mgr": "systemd"}')
    done = play(
        project,
        """
        - {package: {name: x}, register: asked}
        - {package: {name: x, use: apt}, register: chosen, module_defaults: {apt: {force: true, name: y}}}
        - {package: {name: x}, register: by_variable, vars: {ansible_package_use: pacman}}
        - {package: {name: x, use: nothing}, register: missing, ignore_errors: true}
        - {service: {name: x, sleep: 1}, register: service}
        - {service: {name: x, use: unheard_of}, register: generic}
        - {yum: {name: x}, register: yum}
        - {dnf: {name: x, use_backend: dnf4}, register: dnf}
        - assert:
            that:
              - asked.name == 'dnf5' and by_variable.name == 'pacman'
              - chosen.name == 'apt' and chosen.args.force and chosen.args.name == 'x' and 'use' not in chosen.args
              - missing is failed and 'nothing' in missing.msg
              - service.name == 'systemd' and 'sleep' not in service.args and generic.name == 'service'
              - yum.name == 'dnf5' and ansible_facts.pkg_mgr == 'dnf5'
              - dnf.name == 'dnf' and 'use_backend' not in dnf.args
        """,
    )
    assert 'Ignoring "sleep"' in done.stderr


def test_gather_facts_merges_its_modules(project):
    echo_module(project, "one", '{"shared": {"a": 1}, "items": [1, 2]}')
    echo_module(project, "two", '{"shared": {"b": 2}, "items": [1, 3]}')
    project.write("library/slow", "#!/bin/sh\n# WANT_JSON\nsleep 600\n")
    play(
        project,
        """
        - gather_facts:
        - assert: {that: ["ansible_facts.shared == {'a': 1, 'b': 2}", "ansible_facts['items'] == [2, 1, 3]"]}
        - gather_facts: {gather_timeout: 1, parallel: true}
          vars: {ansible_facts_modules: [slow]}
          register: late
          ignore_errors: true
        - assert: {that: "late.failed_modules.slow.msg == 'Timeout exceeded'"}
        """,
        ANSIBLE_FACTS_MODULES="one,two",
    )


def test_script_raw_and_async_status(project):
    project.write("files/my script", '#!/bin/sh\necho "$PWD|$1|$2|$WORD"\n')
    play(
        project,
        """
        - script: {cmd: "'my script' 'a  b' $WORD", chdir: /}
          environment: {WORD: w}
          register: script
        - {script: "'my script' creates=site.yml", register: skipped}
        - {raw: "echo $0; exit 3", args: {executable: /bin/sh}, register: raw, ignore_errors: true}
        - {shell: echo done, async: 100, poll: 0, register: job}
        - async_status: {jid: "{{ job.ansible_job_id }}"}
          register: status
          until: status is finished
          retries: 100
          delay: 1
        - async_status: {jid: "{{ job.ansible_job_id }}", mode: cleanup}
        - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: gone, ignore_errors: true}
        - assert:
            that:
              - script.stdout_lines == ['/|a  b|w|w'] and skipped is skipped
              - raw.rc == 3 and raw.stdout_lines == ['/bin/sh']
              - status.stdout_lines == ['done'] and gone.msg == 'could not find job'
        """,
    )


def test_fetch_stays_inside_its_destination(project):
    project.write("deep/data", os.urandom(1 << 20))
    play(
        project,
        """
        - {fetch: {src: deep/data, dest: got}, register: first}
        - {fetch: {src: deep/data, dest: got}, register: again}
        - {fetch: {src: deep/../../project/../project/deep/../../../x, dest: got}, register: out, ignore_errors: true}
        - {fetch: {src: absent, dest: none, fail_on_missing: false}}
        - assert: {that: [first is changed, again is not changed, "'traversal' in out.msg"]}
        """,
    )
    assert (project.path / "got/a/deep/data").read_bytes() == (project.path / "deep/data").read_bytes()
    assert sorted(os.listdir(project.path)) == ["deep", "got", "hosts", "site.yml"]


def test_a_host_cannot_choose_where_its_file_lands(tmp_path):
    class Lying:
        def call(self, function, request, **options):
            return {"home": "/home/someone", "found": [{"name": "/../other-host/.bashrc"}]}

    with pytest.raises(CallboardError, match="traversal"):
        Fetch().run(Context(Lying(), tmp_path, {"src": "~/file", "dest": "got"}))
    assert not os.listdir(tmp_path)


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@needs_core
def test_unarchive_and_uri_bring_their_files(project, server):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(project.write("files/note.txt", "a note"), "inside")
    project.write("files/pack.tgz", archive.getvalue())
    (project.path / "out").mkdir()
    url = f"url: 'http://127.0.0.1:{server.server_port}', method: POST"
    play(
        project,
        """
        - unarchive: {src: pack.tgz, dest: "{{ playbook_dir }}/out"}
        - {unarchive: {src: pack.tgz, dest: out, creates: out/inside}, register: again}
        - {unarchive: {src: pack.tgz, dest: absent}, register: nowhere, ignore_errors: true}
        - uri: {URL, src: note.txt}
        - uri: {URL, body_format: form-multipart, body: {upload: {filename: note.txt}, plain: text}}
        - shell: find ~/.ansible/tmp -name 'task-*'
          register: left
        - assert: {that: [again is skipped, "'must be an existing dir' in nowhere.msg", not left.stdout]}
        """.replace("URL", url),
    )
    assert (project.path / "out/inside").read_text() == "a note"
    assert server.bodies[0] == b"a note"
    assert b'filename="note.txt"' in server.bodies[1]
