- name: what a plugin keeps ends with its task
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ item | count }} {{ item | acme.tools.count }} {{ item is first }} {{ lookup('count') }}"}
            loop: [1, 2]
          - debug: {msg: "{{ 0 | count }} {{ 0 | acme.tools.count }} {{ 0 is first }} {{ lookup('count') }}"}
          - debug:
              msg:
                - "{{ inventory_hostname | export }}"
                - "{{ lookup('env', 'TOKEN') }} {{ lookup('pipe', 'echo $TOKEN') }} {{ 'TOKEN' | imported }}"
                - "{{ '/usr' | enter }} {{ '.' | enter }}"
                - "{{ 'rang' | alarm }} {{ 'awaited' | wait }}"
          - debug: {msg: "[{{ 'TOKEN' | imported }}{{ lookup('env', 'TOKEN', 'ON_IMPORT') }}] {{ '.' | enter == playbook_dir }}"}
          - debug: {msg: "[{{ lookup('env', 'ON_IMPORT') }}]"}
          - set_fact: {one: "{{ 0 | acme.tools.chance }}"}
          - debug: {msg: "{{ one == 0 | acme.tools.chance }}"}
    filter_plugins/state.py: |
      import asyncio, os, signal

      os.environ["ON_IMPORT"] = "set"

      def count(value, seen=[]):
          seen.append(value)
          return len(seen)

      def export(value):
          os.environ["TOKEN"] = value
          return value

      def imported(name):
          return os.environ.get(name, "")

      def enter(directory):
          os.chdir(directory)
          return os.getcwd()

      def alarm(value):
          heard = []
          signal.signal(signal.SIGALRM, lambda *_: heard.append(value))
          signal.raise_signal(signal.SIGALRM)
          return heard[0]

      def wait(value):
          return asyncio.run(asyncio.sleep(0, value))

      class FilterModule:
          def filters(self):
              return {each.__name__: each for each in (count, export, imported, enter, alarm, wait)}
    test_plugins/first.py: |
      calls = []

      class TestModule:
          def tests(self):
              return {"first": lambda value: calls.append(value) or len(calls) == 1}
    lookup_plugins/count.py: |
      from ansible.plugins.lookup import LookupBase

      calls = []

      class LookupModule(LookupBase):
          def run(self, terms, variables=None, **options):
              calls.append(terms)
              return [len(calls)]
    collections/ansible_collections/acme/tools/plugins/filter/tools.py: |
      import itertools, random

      counter = itertools.count(1)
      generator = random.Random()

      class FilterModule:
          def filters(self):
              return {"count": lambda _: next(counter), "chance": lambda _: generator.random()}
    hosts: |
      a ansible_connection=local
      b ansible_connection=local

- name: what filters and lookups are given, and give
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars:
          n: 6
          app_port: "{{ n * 7 }}"
          app_user: www
          partly: {good: "{{ n }}", bad: "{{ nope }}", broken: "{{ 1 / 0 }}"}
          costly: {cheap: 1, dear: "{{ lookup('pipe', 'echo ran >> out/log; echo 2') }}"}
          counted: {one: "{{ '1' | py }}", list: [1, "{{ lookup('items', [2]) }}"]}
        tasks:
          - file: {path: "{{ playbook_dir }}/out", state: directory}
          - debug: {msg: "{% set local = 3 %}{{ item | py(partly) }}"}
            loop:
              - sorted(name for name in context.get_all() if name.startswith("app_"))
              - "[context['app_port'], context.parent['n'], context.resolve('local'), context.get('nope', 4)]"
              - "['lookup' in context, 'nope' in context.get_all(), 'app_user' in context.parent]"
              - context["hostvars"]["b"]["colour"]
              - context["lookup"]("vars", "app_port")
              - context.environment.filters["upper"]("a") + context.environment.call_filter("lower", "B")
              - context.environment.tests["defined"](context.resolve("nope"))
              - context.environment.from_string("{" + "{ x + 1 }}").render(x=1)
              - context.environment.from_string("{" + "{ x + 1 }}", globals=dict(x=2)).render()
              - value["good"]
              - value["bad"]
              - value["broken"]
          - debug:
              msg:
                - "{{ 'value[\"cheap\"]' | py(costly) }} {{ lookup('py', 'terms[1][\"cheap\"]', costly) }}"
                - "{{ lookup('py', 'options[\"given\"][\"good\"]', given=partly) }} {{ ('value' | py(partly)).good }}"
                - "{{ lookup('py', 'terms[1][\"bad\"]', partly) | default('hidden') }}"
                - "{{ lookup('py', 'terms[1]', nope) | default('hidden') }} {{ nope | py | default('hidden') }}"
                - "{{ nope | is_missing }} {{ [1, nope] | are_missing }}"
                - "{{ 'sorted(value)' | py(hostvars) }} {{ 'value[\"b\"][\"colour\"]' | py(hostvars) }}"
                - "{{ costly | community.general.json_query('[cheap, length(keys(@))]') }}"
                - "{{ hostvars | community.general.json_query('b.colour') }}"
          - debug: {msg: "{{ 'value[\"dear\"] + value[\"dear\"]' | py(costly) }}"}
          - debug:
              msg:
                - "{{ 'json.dumps(value)' | py(counted) }} {{ 'core.to_json(value)' | py(counted) }}"
                - "{{ 'core.to_yaml(value)' | py(counted) }} {{ 'core.combine(value, dict(z=1))' | py(counted) }}"
                - "{{ 'copy.deepcopy(value)' | py(counted) }}"
                - "{{ lookup('py', 'self._templar.template(terms[1])', counted) }}"
          - debug:
              msg:
                - "{{ ('Version(1, 2)' | py).major }} {{ 'Version(1, 2)' | py | string }} {{ ('Version(1, 2)' | py).bump().major }}"
                - "{{ 'Version(1, 2)' | py < 'Version(1, 3)' | py }} {{ 'value.minor' | py('Version(1, 9)' | py) }}"
                - "{{ ['Version(2, 0)', 'Version(1, 5)'] | map('py') | sort | map('string') | list }}"
                - "{{ ('Version(1, 2)' | py).nope | default('none') }} {{ 'Version(3, 4)' | py | list }}"
                - "{{ ('urlparse(\"//h:1/p\")' | py).hostname }} {{ ('urlparse(\"//h:1/p\")' | py)[2] }}"
                - "{{ '(x for x in (1, 2))' | py | length }} {{ ('timedelta(days=1)' | py).total_seconds() }}"
                - "{% macro twice(x) %}{{ x * 2 }}{% endmacro %}{{ 'value(4)' | py(twice) }}"
                - "{{ lookup('py', 'uuid.UUID(int=1)') | string }} {{ lookup('py', 'uuid.UUID(int=2)').hex }}"
                - "{{ lookup('best', 'special.conf', 'default.conf') | basename }}"
          - debug: {msg: "{{ item }}"}
            with_py: ["terms[1] + 1", "{{ n }}"]
          - debug: {msg: "{{ item }}"}
            with_community.general.dependent: [{x: "[1, n]"}, {y: "[item.x + 1]"}]
          - debug: {msg: "{{ lookup('text') }}"}
          - debug:
              msg:
                - "{{ {'a': [{'b': 5}]} | ansible.utils.get_path('a[0].b') }}"
                - "{{ ['mine', 'nope', 'ping'] | select('community.general.a_module') }}"
    default.conf: ""
    library/mine.py: ""
    filter_plugins/py.py: |
      import copy, json
      from datetime import timedelta
      from urllib.parse import urlparse

      from ansible.plugins.filter import core
      from ansible.template import accept_args_markers, accept_lazy_markers
      from jinja2 import Undefined, pass_context

      class Version:
          def __init__(self, major, minor):
              self.major, self.minor = major, minor
          def __str__(self):
              return f"{self.major}.{self.minor}"
          def __iter__(self):
              return iter((self.major, self.minor))
          def __lt__(self, other):
              return tuple(self) < tuple(other)
          def bump(self):
              return Version(self.major + 1, 0)

      @pass_context
      def py(context, code, value=None):
          return eval(code, globals() | locals())

      @accept_args_markers
      def is_missing(value):
          return isinstance(value, Undefined)

      @accept_lazy_markers
      def are_missing(values):
          return [isinstance(value, Undefined) for value in values]

      class FilterModule:
          def filters(self):
              return {"py": py, "is_missing": is_missing, "are_missing": are_missing}
    lookup_plugins/py.py: |
      import uuid
      from ansible.plugins.lookup import LookupBase

      class LookupModule(LookupBase):
          def run(self, terms, variables=None, **options):
              return [eval(terms[0], globals() | locals())]
    lookup_plugins/text.py: |
      from ansible.plugins.lookup import LookupBase

      class LookupModule(LookupBase):
          def run(self, terms, variables=None, **options):
              return "not a list"
    lookup_plugins/best.py: |
      from ansible.plugins.loader import lookup_loader
      from ansible.plugins.lookup import LookupBase

      class LookupModule(LookupBase):
          def run(self, terms, variables=None, **options):
              return lookup_loader.get("first_found", loader=self._loader, templar=self._templar).run(terms, variables)
    hosts: |
      a ansible_connection=local
      b ansible_connection=local colour="{{ 'bl' ~ 'ue' }}"

- name: what actions are given, and give
  args: -i hosts site.yml
  files:
    site.yml: |
      - name: The play
        hosts: a
        gather_facts: false
        vars:
          n: 6
          written: "{{ n * 7 }}"
          unsafe: !unsafe "{{ n }}"
          settings: {url: "x{{ n }}", list: [1]}
        module_defaults:
          manager: {extra: "{{ n }}"}
          setup: {gather_subset: ["!all", "!min", user]}
        handlers:
          - {name: h6, debug: {msg: handled}}
        tasks:
          - import_role: {name: described}
          - debug: {msg: "{{ seen.results[0].fields }}"}
          - {command: "echo {% raw %}{{ n }}{% endraw %}", register: host}
          - {pass_on: {}, register: passed}
          - {ansible.utils.update_fact: {updates: [{path: settings.list.0, value: 3}]}, register: updated}
          - debug: {msg: ["{{ passed.values_ }}", "{{ a_fact }}", "{{ updated.settings }}"]}
            vars: {n: 1}
          - {wrap: {what: ansible.builtin.service, use: manager, name: x}, register: service}
          - {wrap: {what: ansible.builtin.package, use: manager, name: y}, register: package}
          - wrap: {what: gather_facts}
          - debug: {msg: ["{{ service.got }}", "{{ package.got }}", "{{ ansible_user_id is defined }}"]}
    roles/described/tasks/main.yml: |
      - tags: outer
        when: true
        throttle: 3
        block:
          - name: "task {{ n }}"
            describe:
            tags: [z, "{{ 'a' }}"]
            run_once: "{{ true }}"
            ignore_errors: true
            register: seen
            when: n == 6
            until: true
            retries: "{{ n }}"
            changed_when: false
            notify: "h{{ n }}"
            with_items: [1]
            loop_control: {loop_var: each}
            vars: {own: 1}
            timeout: 500
    action_plugins/describe.py: |
      from ansible.plugins.action import ActionBase

      NAMES = """name run_once ignore_errors ignore_unreachable register when until retries delay changed_when
      failed_when notify loop loop_with vars timeout throttle poll become become_user connection delegate_to"""

      class ActionModule(ActionBase):
          def run(self, tmp=None, task_vars=None):
              task = self._task
              fields = {name: getattr(task, name) for name in NAMES.split()}
              linked = [task.get_name(), task._role.get_name(), task.get_play().name, task.loop_control.loop_var]
              return {"fields": [fields, linked, sorted(task.tags)]}
    action_plugins/pass_on.py: |
      from ansible.plugins.action import ActionBase

      class ActionModule(ActionBase):
          def run(self, tmp=None, task_vars=None):
              echoed = self._execute_module("command", {"_raw_params": "echo '{{ n }}'"}, task_vars=task_vars)
              from_hosts = [task_vars["host"]["stdout"], echoed["stdout"], self._templar.template(echoed["stdout"])]
              values = [task_vars["written"], task_vars["unsafe"], "{{ n }}", *from_hosts]
              return {"values_": values, "ansible_facts": {"a_fact": [task_vars["written"], echoed["stdout"]]}}
    action_plugins/wrap.py: |
      from ansible.plugins.action import ActionBase

      class ActionModule(ActionBase):
          def run(self, tmp=None, task_vars=None):
              task = self._task.copy()
              task.action = task.args.pop("what")
              return self._shared_loader_obj.action_loader.get(
                  task.action, task=task, connection=self._connection, play_context=self._play_context,
                  loader=self._loader, templar=self._templar, shared_loader_obj=self._shared_loader_obj,
              ).run(task_vars=task_vars)
    library/manager.py: |
      #!/usr/bin/python
      from ansible.module_utils.basic import AnsibleModule

      module = AnsibleModule({"name": {}, "extra": {}})
      module.exit_json(got=module.params)
    hosts: |
      a ansible_connection=local ansible_python_interpreter=/usr/bin/python3

- name: a normal action of the user's
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {ping: {}, register: ping}
          - {ansible.builtin.stat: {path: /}, register: stat}
          - {command: "true", register: command}
          - {copy: {content: x, dest: "{{ playbook_dir }}/x"}, register: copy}
          - debug: {msg: "{{ [ping, stat, command, copy] | map(attribute='through', default='') }} {{ ping.ping }}"}
    action_plugins/normal.py: |
      from ansible.plugins.action import ActionBase

      class ActionModule(ActionBase):
          def run(self, tmp=None, task_vars=None):
              return dict(self._execute_module(task_vars=task_vars), through=self._task.action)
    hosts: |
      a ansible_connection=local ansible_python_interpreter=/usr/bin/python3

- name: hosts and groups that a vars plugin is given
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - debug: {msg: ["{{ about_host }}", "{{ about_groups }}"]}
          - group_by: {key: late}
          - debug: {var: about_host.groups}
    hosts: |
      [web]
      a ansible_connection=local
      b colour=blue
      [db]
      c
      [production:children]
      web
      db
      [production:vars]
      zone=east
      ansible_group_priority=3
    vars_plugins/about.py: |
      from ansible.inventory.group import Group
      from ansible.inventory.host import Host
      from ansible.plugins.vars import BaseVarsPlugin

      def names(entities):
          return sorted(entity.name for entity in entities)

      class VarsModule(BaseVarsPlugin):
          def get_vars(self, loader, path, entities):
              if not entities:
                  return {}
              first = entities[0]
              if isinstance(first, Host):
                  about = {"groups": names(first.get_groups()), "names": first.get_vars()["group_names"]}
                  about["zones"] = [group.vars["zone"] for group in first.groups if "zone" in group.vars]
                  return {"about_host": about}
              return {"about_groups": [
                  [isinstance(group, Group), group.name, group.depth, group.priority, names(group.get_ancestors()),
                   names(group.child_groups), sorted(group.host_names),
                   {host.name: host.vars.get("colour") for host in group.get_hosts()}]
                  for group in entities
              ]}

- name: default does not hide an argument of the wrong type
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: {msg: "{{ 'http://a/b' | urlsplit([nope]) | default('hidden') }}"}
          - debug: {msg: "{{ 'a' | to_json([nope]) | default('hidden') }}"}
          - debug: {msg: "{{ '1' | from_json([nope]) | default('hidden') }}"}
          - debug: {msg: "{{ 'a' | password_hash([nope]) | default('hidden') }}"}
          - debug: {msg: "{{ [nope] | human_to_bytes | default('hidden') }}"}
          - debug: {msg: "{{ 'http://a/b' | urlsplit(nope) | default('hidden') }}"}
    hosts: |
      a ansible_connection=local

- name: a-filter-is-told-what-is-trusted-and-a-lookup-knows-a-marker
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
    filter_plugins/trust.py: |
      from ansible.template import is_trusted_as_template
      class FilterModule:
          def filters(self):
              return {"is_trusted": is_trusted_as_template}
    lookup_plugins/kinds.py: |
      from ansible._internal._templating._jinja_common import Marker
      from ansible.plugins.lookup import LookupBase
      class LookupModule(LookupBase):
          accept_args_markers = True
          def run(self, terms, variables, **options):
              return [[isinstance(term, Marker) for term in terms]]
    site.yml: |
      - hosts: all
        gather_facts: false
        vars: {own: text, foreign: !unsafe text}
        tasks:
          - debug: {msg: "{{ own | is_trusted }} {{ foreign | is_trusted }} {{ lookup('kinds', own, nothing) }}"}
