import json
import os
import ssl
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from callboard.core.plugin_loader.search import core_folder
from support.cli import wait_until
from support.sshd import PYTHON as SYSTEM_PYTHON

PROBE = """\
    #!/usr/bin/python
    import os, subprocess, sys, time
    from ansible.module_utils.basic import AnsibleModule
    from ansible.module_utils.common import respawn
    if False: import ansible.module_utils.splitter

    module = AnsibleModule(dict(code=dict(), token=dict(no_log=True)), supports_check_mode=True)
    found = {}
    exec(module.params["code"])
    module.exit_json(**found)
"""


def test_a_module_looks_like_a_new_process(project, passes):
    project.write("library/probe.py", PROBE)
    project.write("extra/planted.py", "WORD = 'seen'")
    passes("""
        - probe: {code: "os.chdir('/'); os.environ['LEFT'] = '1'; os.umask(0o777); AnsibleModule.left = 1"}
        - probe:
            code: |
              import tempfile
              found.update(cwd=os.getcwd(), env=dict(os.environ), left=hasattr(module, 'left'), own=module.tmpdir,
                           tmp=tempfile.gettempdir(), zone=time.strftime('%z'), check=module.check_mode)
          environment: {TMPDIR: "{{ playbook_dir }}", TZ: XYZ-3, N: 5}
          check_mode: true
          register: it
        - assert:
            that:
              - it.cwd == it.tmp == playbook_dir and it.zone == '+0300' and it.check
              - it.env.N == '5' and 'LEFT' not in it.env and not it.left
              - it.own is not exists
        - probe: {code: "import planted; found['word'] = planted.WORD"}
          environment: {PYTHONPATH: "{{ playbook_dir }}/extra"}
          register: it
        - assert: {that: it.word == 'seen'}
        - probe:
            code: |
              if not respawn.has_respawned():
                  respawn.respawn_module(respawn.probe_interpreters_for_module(['/none', sys.executable], 'json'))
              found['again'] = respawn.has_respawned()
          register: it
        - assert: {that: it.again}
        - name: A task may wipe the folder that holds the modules
          probe: {code: "import shutil; shutil.rmtree(os.path.dirname(_modlib_path))"}
        - probe: {code: "subprocess.Popen(['sleep', '5'])"}
    """)


def test_a_supervisor_serves_the_next_module_unless_something_was_left_running(project, passes):
    project.write("library/probe.py", PROBE)
    project.write("library/other.py", PROBE + "    # another module\n")
    passes("""
        - probe: &look
            code: time.sleep(0.2); up = os.getppid(); found.update(parent=up, files=len(os.listdir(f'/proc/{up}/fd')))
          register: first
        - {other: *look, register: second}
        - probe: {code: "found['pid'] = subprocess.Popen(['sleep', '60'], stdout=-3, stderr=-3).pid"}
          register: left
        - {probe: *look, register: third}
        - {probe: {code: "time.sleep(60)"}, timeout: 1, ignore_errors: true}
        - command: sh -c 'grep -q "State:.S" /proc/{{ left.pid }}/status && kill {{ left.pid }}'
        - assert: {that: first.parent == second.parent != third.parent and first.files == second.files}
    """)


def test_a_command_gets_its_umask(project, passes):
    project.write("library/probe.py", PROBE)
    passes("""
        - probe: {code: "found['masks'] = [module.run_command('sh -c umask', umask=m)[1] for m in (0o27, None)]"}
          register: it
        - {shell: umask, register: usual}
        - assert: {that: "it.masks | map('trim') == ['0027', usual.stdout]"}
    """)


def test_a_server_is_checked_against_the_systems_authorities(project, passes):
    key, certificate = project.path / "key", project.path / "certificate"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", "-x509", "-nodes", *subject], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project.path)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        passes(f"""
            - uri: &get {{url: "https://127.0.0.1:{server.server_port}/certificate", use_proxy: false}}
              environment: {{SSL_CERT_FILE: {certificate}}}
            - {{uri: *get, register: unknown, ignore_errors: true}}
            - assert: {{that: "'CERTIFICATE_VERIFY_FAILED' in unknown.msg"}}
        """)
        server.shutdown()


def test_each_way_to_fail_gives_ansibles_result(project, passes):
    project.write("library/probe.py", PROBE)
    project.write("library/needy.py", "from ansible.module_utils.absent import thing\n")
    done = passes("""
        - probe: {code: "{{ item }}"}
          loop:
            - raise ValueError('boom') from KeyError('k')
            - print('hi'); sys.stderr.write('err'); sys.exit(3)
            - os.kill(os.getpid(), 9)
            - module.fail_json(msg='no', exception=KeyError('k'))
            - found['x'] = bytes([255])
            - module.warn('careful'); module.deprecate('old', version='9.0', collection_name='a.b')
            - "found.update(add_host={'host_name': 'x'}, text='{' + '{ 6 * 7 }' + '}')"
          register: all
          ignore_errors: true
        - {needy: , register: needy, ignore_errors: true}
        - {ansible.windows.win_ping: , register: windows, ignore_errors: true}
        - {cisco.ios.ios_command: {commands: x}, register: network, ignore_errors: true}
        - assert:
            that:
              - "r[0].msg == \\"Task failed: Module failed: boom: 'k'\\""
              - r[1].rc == 3 and r[1].module_stdout.strip() == 'hi' and r[1].module_stderr == 'err'
              - r[2].failed and r[2].rc == 137
              - r[3].msg == 'no' and r[3].exception is string
              - r[4].failed and 'UTF8' in r[4].msg
              - "'add_host' not in r[6] and '6 * 7' in r[6].text"
              - "'imports ansible.module_utils.absent.thing, which is not in any' in needy.msg"
              - "'out of scope' in windows.msg and 'is not valid for this module' in network.msg"
          vars: {r: "{{ all.results }}"}
    """)
    assert "[WARNING]: careful" in done.stderr
    assert "old. It will be removed from a.b in version 9.0." in done.stderr


def test_module_utils_come_from_folders_and_collections(project, passes):
    root = "collections/ansible_collections/acme/tools"
    routes = "plugin_routing: {module_utils: {old: {redirect: acme.tools.deep.inner}}}"
    project.write(f"{root}/meta/runtime.yml", routes)
    project.write(f"{root}/plugins/module_utils/deep/inner.py", "from . import (  # (odd)\n  leaf,\n)\nA = leaf.A")
    project.write(f"{root}/plugins/module_utils/deep/leaf.py", "A = 'collection'")
    project.write("module_utils/mine/__init__.py", "B = 'folder'")
    project.write("module_utils/splitter.py", "C = 'replaced'")
    project.write(
        f"{root}/plugins/modules/sub/thing.py",
        '''\
        """
        from ansible.module_utils.only_in_the_docs import x
        """
        from ansible.module_utils.basic import AnsibleModule
        from ...module_utils.old import A
        import os; import ansible.module_utils.mine
        from ansible.module_utils.splitter import C
        try:
            from ansible_collections.no.such.plugins.module_utils import optional
        except ImportError:
            pass
        AnsibleModule({}).exit_json(words=[A, ansible.module_utils.mine.B, C])
        ''',
    )
    passes("""
        - getent: {database: passwd, key: root}
        - {acme.tools.sub.thing: , register: it}
        - assert: {that: "it.words == ['collection', 'folder', 'replaced']"}
        - community.general.ini_file: {path: ./x.ini, section: s, option: o, value: v}
    """)
    assert "o = v" in (project.path / "x.ini").read_text()


def test_scripts_and_binaries(project, passes):
    project.write("library/pairs", '#!/bin/sh\n. "$1"; echo "{\\"got\\": \\"$word $_ansible_check_mode\\"}"\n')
    project.write("library/wants.rb", '#!/no/where/ruby\n# WANT_JSON\ncat "$1"\n')
    project.write("library/inline", "#!/bin/sh\ncat <<'END'\n<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>\nEND\n")
    project.write("library/bare", "echo {}\n")
    with open("/bin/cat", "rb") as program:
        project.write("library/compiled", program.read())
    passes("""
        - {pairs: {word: "it's $HOME"}, register: pairs}
        - {wants: {n: [1]}, register: wants, vars: {ansible_ruby_interpreter: /bin/sh}}
        - {wants: , register: lost, ignore_errors: true}
        - {inline: {n: 2}, register: inline}
        - {compiled: {n: 3}, register: compiled}
        - {bare: , register: bare, ignore_errors: true}
        - assert:
            that:
              - pairs.got == "it's $HOME False" and wants.n == [1] and inline.n == 2 and compiled.n == 3
              - "'/no/where/ruby' in lost.msg and 'does not start with a #! line' in bare.msg"
    """)


def test_commands_stream_while_the_module_runs_and_secrets_do_not(project):
    project.write("library/probe.py", PROBE)
    project.write("script", "printf 'first tok3n-v'; echo alue; until [ -e seen ]; do sleep 0.05; done")
    project.write(
        "site.yml",
        """
        - hosts: a
          gather_facts: false
          tasks:
            - probe:
                code: "raise Exception(module.run_command(['sh', 'script'])[1])"
                token: "{{ 'tok3n' }}-value"
        """,
    )
    with project.start("-i", "hosts", "site.yml", "--json") as process:
        lines = []
        for line in process.stdout:
            lines.append(line)
            if "first ********" in line:
                (project.path / "seen").touch()
    assert process.returncode == 2
    assert "tok3n-value" not in "".join(lines)


def test_the_discovered_interpreter_is_reported_once(project, passes):
    del project.env["ANSIBLE_PYTHON_INTERPRETER"]
    project.env["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"
    passes("""
        - {getent: {database: passwd, key: root}, register: first}
        - {getent: {database: passwd, key: root}, register: second}
        - assert:
            that:
              - first.ansible_facts.discovered_interpreter_python is file
              - "'discovered_interpreter_python' not in second.ansible_facts"
    """)


def test_a_job_outlives_the_run_and_obeys_its_limit(project, passes):
    project.write("library/probe.py", PROBE)
    passes("""
        - {probe: {code: "found['n'] = 7"}, async: 60, poll: 1, register: polled}
        - assert: {that: polled.n == 7 and polled.finished and polled.results_file is not exists}
        - probe:
            code: |
              while not os.path.exists('go'): time.sleep(0.05)
              from ansible.module_utils.splitter import unquote
              found['late'] = unquote('"yes"')
          async: 120
          poll: 0
          register: slow
        - {shell: "echo $$ > pid; exec sleep 300", async: 2, poll: 0, register: endless}
        - copy: {content: "{{ [slow.results_file, endless.results_file] | to_json }}", dest: jobs}
    """)
    slow, endless = json.loads((project.path / "jobs").read_text())

    def state(path):
        with open(path) as file:
            return json.load(file)

    assert state(slow)["finished"] is False
    (project.path / "go").touch()
    wait_until(lambda: "started" not in state(slow))
    assert state(slow)["late"] == "yes"
    wait_until(lambda: state(endless).get("msg") == "Timeout exceeded")
    wait_until(lambda: not is_running(int((project.path / "pid").read_text())))
    wait_until(lambda: not os.listdir(project.home / ".ansible/tmp"))


def test_a_timeout_ends_the_module_and_its_commands(project, passes):
    project.write("library/probe.py", PROBE)
    passes("""
        - probe: {code: pass}
        - probe: {code: "module.run_command(['sh', '-c', 'echo $$ > pid; exec sleep 300'])"}
          timeout: 3
          register: hung
          ignore_errors: true
        - assert: {that: hung is timedout}
        - shell: while grep -qs '(sleep) [^Z]' /proc/$(cat pid)/stat; do sleep 0.05; done
          timeout: 60
    """)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return ") Z" not in file.read()
    except OSError:
        return False


def test_package_facts_equal_those_of_the_module_run_alone(project, passes):
    if (
        not os.path.exists(SYSTEM_PYTHON)
        or subprocess.run([SYSTEM_PYTHON, "-c", "import apt"], capture_output=True).returncode
    ):
        pytest.skip("needs python3-apt")
    # A copy in library/ is the same module, without the narrowed lists.
    project.write("library/untouched.py", Path(core_folder(), "modules/package_facts.py").read_bytes())
    passes("""
        - {package_facts: , register: ours}
        - {untouched: , register: theirs}
        - assert: {that: [ours.ansible_facts == theirs.ansible_facts, "'apt' in ours.ansible_facts.packages"]}
    """)


def test_facts_still_wait_for_a_slow_mount(project, passes):
    project.write(
        "slow/sitecustomize.py",
        "import os, time\nreal = os.statvfs\nos.statvfs = lambda path: time.sleep(1) or real(path)\n",
    )
    passes("""
        - {setup: {gather_subset: "!all,!min,hardware"}, environment: {PYTHONPATH: "{{ playbook_dir }}/slow"}}
        - assert: {that: "ansible_mounts | selectattr('size_total', 'undefined') | list == []"}
    """)
