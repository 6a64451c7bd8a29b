import os
import shutil
import textwrap

import pytest

from callboard.core.vault import encrypt
from support.cli import wait_until

ACTION = """\
    import os, time
    from ansible.errors import AnsibleActionFail
    from ansible.plugins.action import ActionBase

    class ActionModule(ActionBase):
        def run(self, tmp=None, task_vars=None):
            result = super().run(tmp, task_vars)
            exec(self._task.args["code"])
            return result
"""
LOOKUP = """\
    import os
    from ansible.plugins.lookup import LookupBase

    class LookupModule(LookupBase):
        def run(self, terms, variables=None, **options):
            return [eval(terms[0])]
"""


def test_filters_and_tests(project, passes):
    project.write(
        "filter_plugins/computed.py",
        """
        class FilterModule:
            def filters(self):
                return {name + "_it": function for name, function in [("brace", lambda x: "{{ %s }}" % x)]}
        """,
    )
    project.write("filter_plugins/broken.py", "class FilterModule(:")
    project.write("test_plugins/t.py", "class TestModule:\n def tests(self):\n  return {'blue': lambda x: x == 1}")
    done = passes("""
        - set_fact: {kept: "{{ 'undefined_name' | brace_it }}"}
        - {debug: {msg: "{{ 1 | json_query('[[[') }}"}, register: bad, ignore_errors: true}
        - assert:
            that:
              - "'10.0.0.7/24' | ansible.utils.ipaddr('network') == '10.0.0.0'"
              - "'10.0.0.7' is ansible.utils.ipv4"
              - "[{'a': 1}, {'a': 2}] | community.general.json_query('[].a') == [1, 2]"
              - "[1, 2] | ansible.utils.index_of('eq', 2) == 1"
              - 1 is blue and 2 is not blue
              - "'undefined_name' in kept and bad.failed and 'JMESPath' in bad.msg"
    """)
    assert "broken.py" in done.stderr


def test_lookups_see_variables_and_keep_trust(project, passes):
    project.write("lookup_plugins/py.py", LOOKUP)
    project.write("password", "open")
    project.write("files/hidden", encrypt(b"file text", b"open"))
    inline = textwrap.indent(encrypt(b"inline text", b"open").decode(), "  ")
    project.write("group_vars/all.yml", f"n: 6\nwritten: '{{{{ n * 7 }}}}'\nlocked: !vault |\n{inline}")
    passes(
        """
        - {command: "echo {% raw %}{{ n }}{% endraw %}", register: host}
        - assert:
            that:
              - lookup('py', 'self._templar.template(variables["written"])') == 42
              - lookup('py', 'self._templar.template(variables["host"]["stdout"])') == host.stdout
              - lookup('py', 'variables["written"]') is search('n . 7')
              - lookup('py', 'variables["hostvars"]["b"]["written"]') == 42
              - lookup('py', 'self._templar.template(variables["far"])') == 'b'
              - lookup('py', 'str(variables["locked"])') == 'inline text'
              - lookup('py', 'self._loader.get_text_file_contents(self.find_file_in_search_path(variables, "files", "hidden"))') == 'file text'
              - lookup('py', 'os.chdir("/") or os.putenv("LEFT", "1") or os.getcwd()') == '/'
              - lookup('py', 'variables["hostvars"].raw_get("b")["n"] + variables["vars"]["n"]') == 12
              - lookup('py', '1 / 0', errors='ignore') is none
              - lookup('community.general.random_string', length=9) | length == 9
          vars: {far: "{{ hostvars.b.inventory_hostname }}"}
        - assert: {that: "lookup('pipe', 'echo $LEFT.') == '.' and lookup('py', 'os.getcwd()') == playbook_dir"}
        """,  # noqa: E501
        "--vault-password-file=password",
    )


def test_actions_reach_the_host_and_fail_alone(project, passes):
    project.write("action_plugins/py.py", ACTION)
    project.write("old.txt", "one\n")
    project.write("files/change.diff", "--- a\n+++ b\n@@ -1 +1 @@\n-one\n+two\n")
    project.write("templates/t.j2", "{{ inventory_hostname }}")
    done = passes("""
        - ansible.posix.patch: {src: change.diff, dest: "{{ playbook_dir }}/old.txt"}
        - py:
            code: |
              self._display.warning('from the plugin')
              print('printed')
              result['out'] = self._low_level_execute_command('cat', in_data=b'piped')['stdout']
              self._connection.fetch_file('old.txt', 'fetched.txt')
              task = self._task.copy()
              task.args = {'src': 't.j2', 'dest': os.path.abspath('made.txt')}
              result.update(self._shared_loader_obj.action_loader.get(
                  'ansible.legacy.template', task=task, connection=self._connection, play_context=self._play_context,
                  loader=self._loader, templar=self._templar, shared_loader_obj=self._shared_loader_obj,
              ).run(task_vars=task_vars))
          register: made
        - py: {code: "{{ item }}"}
          loop: ["os.abort()", "raise SystemExit(1)", "raise AnsibleActionFail('no', result={'n': 1})"]
          register: all
          ignore_errors: true
        - {py: {code: "os.system('echo $$ > pid; exec sleep 300')"}, timeout: 3, register: hung, ignore_errors: true}
        - assert:
            that:
              - made.changed and made.out == 'piped'
              - all.results | map(attribute='failed') is all and all.results[2].n == 1
              - hung is timedout
    """)
    assert (project.path / "fetched.txt").read_text() == "two\n"
    assert (project.path / "made.txt").read_text() == "a"
    assert "[WARNING]: from the plugin" in done.stderr
    assert "printed" in done.stdout
    pid = (project.path / "pid").read_text().strip()
    wait_until(lambda: not os.path.exists(f"/proc/{pid}/cwd"))
    wait_until(lambda: not os.listdir(project.home / ".ansible/tmp"))


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
def test_synchronize(project, passes):
    project.write("files/tree/leaf", "x")
    passes("""
        - {ansible.posix.synchronize: {src: tree/, dest: "{{ playbook_dir }}/copy"}, register: all, loop: [1, 2]}
        - assert: {that: "all.results | map(attribute='changed') == [true, false]"}
    """)
    assert (project.path / "copy/leaf").read_text() == "x"


def test_inventory_and_vars_plugins(project):
    project.write("inventory/1.ini", "[web]\nw1 n=1\nw2 n=2 later='{{ n + 1 }}'\n[web:vars]\nzone=east\n")
    project.write("inventory/group_vars/web.yml", "tier: gold")
    project.write(
        "inventory/2.yml",
        """
        plugin: constructed
        strict: true
        use_vars_plugins: true
        compose: {double: n * 2, braces: "'{' ~ '{ n }' ~ '}'"}
        groups: {big: n > 1}
        keyed_groups: [{key: zone, prefix: zone, parent_group: zones}, {key: tier, prefix: tier}]
        """,
    )
    project.write("inventory/3.yml", "plugin: generator\nhosts: {name: 'g{{ n }}'}\nlayers: {n: [x, y]}\n")
    project.write(
        "vars_plugins/names.py",
        """
        from ansible.inventory.host import Host
        from ansible.plugins.vars import BaseVarsPlugin

        class VarsModule(BaseVarsPlugin):
            def get_vars(self, loader, path, entities):
                return {"loud": each.name.upper() for each in entities if isinstance(each, Host)}
        """,
    )
    project.write(
        "site.yml",
        """
        - hosts: big
          gather_facts: false
          tasks:
            - assert:
                that:
                  - double == 4 and later == 3 and loud == 'W2' and 'n' in braces
                  - group_names == ['big', 'tier_gold', 'web', 'zone_east', 'zones']
                  - groups.ungrouped == ['gx', 'gy'] and inventory_file.endswith('1.ini')
        """,
    )
    done = project.run("-i", "inventory", "site.yml")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ok: [w2]" in done.stdout


def test_a_default_timeout_for_sockets_does_not_cut_a_plugin_off(project, passes):
    impatient = "import socket\nsocket.setdefaulttimeout(0.001)\n"
    project.write("filter_plugins/f.py", impatient + "class FilterModule:\n def filters(self):\n  return {'same': str}")
    # The sidecar itself imports a collection's plugin once it has run.
    project.write("collections/ansible_collections/a/b/plugins/lookup/py.py", impatient + textwrap.dedent(LOOKUP))
    passes("""
        - assert: {that: "lookup('a.b.py', '1' | same) == 1"}
        - assert: {that: "lookup('a.b.py', 'variables[\\"hostvars\\"][\\"b\\"][\\"inventory_hostname\\"]') == 'b'"}
    """)


FILTER = """\
    import os, time

    class FilterModule:
        def filters(self):
            return {"py": lambda code: eval(code)}
"""


def test_a_filter_that_crashes_or_hangs_fails_only_its_item(project, passes):
    project.write("filter_plugins/py.py", FILTER)
    done = passes("""
        - {debug: {msg: "{{ item | py }}"}, loop: ["os.abort()", "exit(3)", "1"], register: all, ignore_errors: true}
        - {assert: {that: "'time.sleep(300)' | py"}, timeout: 3, register: hung, ignore_errors: true}
        - {debug: {msg: "{{ 'print(6 * 111)' | py }}"}, no_log: true}
        - name: "{{ '7 * 111' | py }}"
          assert:
            that:
              - all.results | map(attribute='failed') == [true, true, false]
              - "'crashed' in all.results[0].msg and hung is timedout"
              - not "'ansible' in __import__('sys').modules" | py
    """)
    assert "TASK [777]" in done.stdout
    assert "666" not in done.stdout


def test_an_old_ansible_core_is_named(project, tmp_path):
    old = tmp_path / "old/ansible"
    old.mkdir(parents=True)
    (old / "release.py").write_text("__version__ = '2.18.3'\n")
    project.write("lookup_plugins/py.py", LOOKUP)
    playbook = """- {hosts: a, gather_facts: false, tasks: [debug: {msg: "{{ lookup('py', '1') }}"}]}"""
    done = project.play(playbook, PYTHONPATH=str(old.parent))
    assert done.returncode == 2
    assert f"ansible-core 2.18.3 in {old} is too old. callboard needs 2.19 or later." in done.stdout
