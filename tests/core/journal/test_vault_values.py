"""Vault values of many shapes go through many filters and routes, and nothing of them may reach a file.

A search finds only what is still legible. So each playbook also runs with other values in its vaults, and the files
of the two runs must be the same. CALLBOARD_TEST_SEEDS=2-20 tries more playbooks.
"""

import json
import os
import random
import re
import string
import textwrap

import pytest

from callboard.core.vault import encrypt
from support.cli import Project

FIRST, _, LAST = os.environ.get("CALLBOARD_TEST_SEEDS", "1").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)

# Each is YAML for a value, and an expression that gives text from it. TOKEN and NUMBER differ from run to run.
SHAPES = (
    ("TOKEN", "{}"),
    ("'db://app:TOKEN@{{ inventory_hostname }}/x'", "{}"),
    ("!unsafe 'TOKEN{{'", "{}"),
    ("TOKEN abandon ability able about above absent absorb abstract absurd abuse access TOKEN", "{}"),
    ('"TOKEN\\n\\tä\\"TOKEN\\\\"', "{}"),
    ("{TOKEN: alice}", "({} | first)"),
    ("{a: [{b: TOKEN}]}", "{}.a[0].b"),
    ("[TOKEN, 2]", "({} | string)"),
    ("NUMBER", "({} | string)"),
    ("NUMBER.25", "(({} * 2) | string)"),
    ("{NUMBER: true}", "({} | to_json)"),
)
FILTERS = (
    "string",
    "upper",
    "reverse",
    "b64encode",
    "hash('sha256')",
    "to_json",
    "to_nice_yaml(width=20)",
    "quote",
    "urlencode",
    "regex_replace('(.)', '\\\\1 ')",
    "list | join('.')",
    "wordwrap(4)",
    "truncate(9, true, '', 0)",
    "to_uuid",
    "comment",
    "swapcase",
)
# VALUE stands for an expression that reads a vault value, and N for the route's number.
ROUTES = (
    "- debug: {msg: '{{ VALUE }}'}",
    "- debug: {var: 'VALUE'}",
    "- {name: 'show {{ VALUE }}', debug: }",
    "- command: {argv: [echo, '{{ VALUE }}']}",
    "- {shell: 'echo \"$V\" >&2; exit 1', environment: {V: '{{ VALUE }}'}, ignore_errors: true}",
    "- {command: {argv: [echo, '{{ VALUE }}']}, retries: 1, delay: 0, until: false, ignore_errors: true}",
    "- {command: 'true', loop: ['{{ VALUE }}']}",
    "- {debug: , loop: [1], loop_control: {label: '{{ VALUE }}'}}",
    "- {debug: , with_dict: '{{ {VALUE: 1} }}'}",
    "- {debug: {msg: '{{ vars.alias }}'}, vars: {alias: '{{ inner }}', inner: ['{{ VALUE }}']}}",
    "- {debug: {msg: '{{ lookup(\"vars\", \"alias\") }}'}, vars: {alias: '{{ VALUE }}'}}",
    "- {debug: {msg: '{{ lookup(\"template\", \"outer.j2\") }}'}, vars: {alias: '{{ VALUE }}'}}",
    "- {debug: {msg: '{{ query(\"echo\", \"alias\") }}'}, vars: {alias: '{{ VALUE }}'}}",
    "- {template: {src: outer.j2, dest: 'out/N{{ inventory_hostname }}'}, vars: {alias: '{{ VALUE }}'}}",
    "- copy: {content: '{{ VALUE }}', dest: 'out/N{{ inventory_hostname }}'}",
    "- lineinfile: {line: '{{ VALUE | to_json }}', path: 'out/N{{ inventory_hostname }}', create: true}",
    "- noisy: {text: '{{ VALUE }}'}",
    "- {fail: {msg: '{{ VALUE }}'}, ignore_errors: true}",
    "- {assert: {that: false, fail_msg: '{{ VALUE }}'}, ignore_errors: true}",
    "- {debug: {msg: '{{ {}[VALUE] }}'}, ignore_errors: true}",
    "- {debug: , when: '{}[VALUE]', ignore_errors: true}",
    "- debug: {var: '{}[VALUE]'}",
    "- {command: 'true', timeout: '{{ VALUE }}x', ignore_errors: true}",
    "- {debug: , delegate_to: 'x{{ VALUE }}', connection: local}",
    "- {ping: , vars: {ansible_python_interpreter: '/none/{{ VALUE }}'}, ignore_errors: true}",
    "- {command: 'true', notify: 'x{{ VALUE }}'}",
    "- set_stats: {data: {statN: '{{ VALUE }}'}}",
    "- set_fact: {factN: '{{ VALUE }}'}\n- debug: {msg: '{{ factN | b64encode }}'}",
    "- {set_fact: {factN: '{{ VALUE }}'}, no_log: true}\n- debug: {msg: '{{ hostvars.b.factN | b64encode }}'}",
    "- set_fact: {factN: '{{ VALUE }}'}\n- set_fact: {nextN: '{{ factN | length }}{{ factN }}'}\n- debug: var=nextN",
    "- {set_fact: {factN: '{{ VALUE }}'}, run_once: true}\n- {name: 'then {{ factN }}', debug: }",
    "- {set_fact: {factN: '{{ VALUE }}'}, delegate_to: localhost, delegate_facts: true}\n"
    "- debug: var=hostvars.localhost.factN",
    "- {command: {argv: [echo, '{{ VALUE }}']}, register: result}\n- debug: {msg: '{{ result.stdout | b64encode }}'}",
    "- {debug: {msg: '{{ VALUE }}'}, loop: [1], register: result}\n- {debug: , loop: '{{ result.results }}'}",
    "- add_host: {name: extraN, addedN: '{{ VALUE }}'}\n- debug: var=hostvars.extraN.addedN",
    "- block: [fail: {msg: '{{ VALUE }}'}]\n"
    "  rescue: [debug: var=ansible_failed_result, debug: var=ansible_failed_task]",
    "- {include_tasks: show.yml, loop: ['{{ VALUE }}']}",
    "- {include_tasks: show.yml, vars: {item: '{{ VALUE }}'}}",
    "- {include_role: {name: shown}, loop: ['{{ VALUE }}'], loop_control: {loop_var: given}}",
    "- include_tasks: {file: show.yml, apply: {vars: {item: '{{ VALUE }}'}}}",
    "- include_tasks: {file: environment.yml, apply: {environment: {GIVEN: 'x{{ VALUE }}'}}}",
    "- {include_role: {name: shown}, vars: {given: '{{ VALUE }}'}}",
    "- {import_role: {name: shown}, vars: {given: '{{ VALUE }}'}}",
    "- block: [include_tasks: 'x{{ VALUE }}']\n  rescue: [debug: var=ansible_failed_result]",
    "- {block: [debug: ], module_defaults: {debug: {msg: '{{ VALUE }}'}}}",
)
# These stand in every playbook, after the routes.
FIXED = """
- include_vars: {file: included.yml, name: under}
- debug: {msg: "{{ under | to_json | b64encode }}"}
- debug: {msg: "{{ lookup('file', 'sealed.txt') | b64encode }}"}
- debug: {msg: "{{ lookup('file', 'password') | b64encode }}"}
- debug: {msg: "{{ lookup('pipe', 'cat password') | upper }}"}
- debug: {msg: "{{ lookup('file', 'password') ~ inventory_hostname }}"}
- copy: {src: sealed.txt, dest: "out/sealed{{ inventory_hostname }}"}
- template: {src: sealed.txt, dest: "out/rendered{{ inventory_hostname }}"}
- include_tasks: sealed_tasks.yml
- debug: {msg: "{{ hostvars.a | to_json | b64encode }}"}
- {name: control, command: echo kept, register: result, changed_when: result.rc == 0}
- {name: control, debug: {msg: "{{ result.stdout }} {{ beside }}"}, loop: [1]}
- {name: control, debug: {msg: "kept {{ item }}"}, loop: [1]}
- {name: control, template: {src: outer.j2, dest: "out/open{{ inventory_hostname }}"}, vars: {alias: kept}}
- {name: control, command: echo kept, delegate_to: b}
- {name: control, command: echo kept, become: true, become_user: "{{ lookup('pipe', 'id -un') }}"}
- {name: control, noisy: {text: kept}}
- {set_fact: {cached: "{{ inline }}", cacheable: true}}
- debug: {msg: "{{ ansible_facts.cached | b64encode }}"}
- {name: control, command: echo kept}
- {command: "true", notify: late}
- {fail: {msg: the end}, when: inventory_hostname == 'b'}
"""
OPEN_FILES = {
    "ansible.cfg": "[defaults]\nlog_path = log\nerror_on_missing_handler = false\nshow_custom_stats = true\n",
    "hosts": "a\nb\n[all:vars]\nansible_connection=local\n",
    "out/.keep": "",
    "group_vars/all/open.yml": "beside: open\nansible_become_password: '{{ login }}'\nansible_password: '{{ login }}'",
    "show.yml": "- {name: 'item {{ item }}', debug: {msg: '{{ item | b64encode }}'}}",
    "roles/shown/tasks/main.yml": "- debug: {msg: '{{ given | b64encode }}'}",
    "environment.yml": "- command: printenv GIVEN\n",
    "templates/outer.j2": "{% include 'inner.j2' %}\n",
    "templates/inner.j2": "{{ alias }}\n",
    "filter_plugins/own.py": """
        class FilterModule:
            def filters(self):
                return {"swapcase": lambda text: str(text).swapcase()}
    """,
    "lookup_plugins/echo.py": """
        from ansible.plugins.lookup import LookupBase

        class LookupModule(LookupBase):
            def run(self, terms, variables=None, **options):
                return [self._templar.template(variables[terms[0]])]
    """,
    "library/noisy.py": """
        from ansible.module_utils.basic import AnsibleModule

        module = AnsibleModule({"text": {}})
        module.warn(module.params["text"])
        module.exit_json(said=module.params["text"])
    """,
}
SOURCES = {
    "group": "group_vars/all/vault.yml",
    "file": "vars.yml",
    "extra": "extra.yml",
    "role": "roles/r/vars/main.yml",
}
TASK_NUMBER = re.compile(r'"(?:id|task_id|included_by)": (\d+)')
VARYING = re.compile(r'"(at|seconds|pid|start|end|delta|worker)": [^,}]+|\d{4}-\d\d-\d\d[ \d:.,]+|\d:\d\d:[\d.]+|p=\d+')


class Secrets:
    """Fills in TOKEN and NUMBER, and remembers with what."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.used = []
        self.password = self.fill("TOKEN")

    def fill(self, text):
        return re.sub("TOKEN|NUMBER", self._new, text)

    def sealed(self, text):
        return encrypt(self.fill(text).encode(), self.password.encode()).decode()

    def _new(self, match):
        if match[0] == "TOKEN":
            self.used.append("".join(self._random.choices(string.ascii_lowercase, k=12)))
        else:
            self.used.append(str(self._random.randrange(10**10, 10**11)))
        return self.used[-1]


def write_project(project, seed, secrets):
    choose = random.Random(seed)
    for name, text in OPEN_FILES.items():
        project.write(name, text)
    reads = ["inline", "hostvars.b.inline", "from_inventory"]
    for source, path in SOURCES.items():
        lines = [f"{source}{number}: {value}" for number, (value, _) in enumerate(SHAPES)]
        project.write(path, secrets.sealed("\n".join([*lines, "login: TOKEN"])))
        reads += [expression.format(f"{source}{number}") for number, (_, expression) in enumerate(SHAPES)]
    project.write("group_vars/all/inline.yml", "inline: !vault |\n" + textwrap.indent(secrets.sealed("TOKEN"), "  "))
    project.write("more_hosts", secrets.sealed("[all:vars]\nfrom_inventory=TOKEN\n"))
    project.write("included.yml", secrets.sealed("TOKEN: NUMBER"))
    project.write("sealed.txt", secrets.sealed("TOKEN {{ 1 + NUMBER }}\n"))
    sealed_tasks = (
        "- {name: TOKEN, debug: {msg: '{{ NUMBER + 1 }}'}}\n- {import_tasks: env.yml, environment: {V: TOKEN}}"
    )
    project.write("sealed_tasks.yml", secrets.sealed(sealed_tasks))
    project.write("env.yml", "- shell: echo $V | tr a-z A-Z")
    project.write("password", secrets.password + "\n")

    def value():
        return f"({' | '.join([choose.choice(reads), *choose.sample(FILTERS, choose.randrange(3))])})"

    tasks = []
    for number, route in enumerate(choose.sample(ROUTES, len(ROUTES))):
        tasks.append(re.sub(r"(?<=[a-z/])N", str(number), route).replace("VALUE", value().replace("'", "''")))
    project.write("tasks.yml", "\n".join(tasks) + FIXED)
    project.write(
        "site.yml",
        """
        - name: play {{ extra0 | upper }}
          hosts: a,b
          gather_facts: false
          vars_files: [vars.yml]
          vars_prompt: [{name: asked, default: "{{ extra0 | upper }}"}]
          roles: [r]
          tasks: [debug: var=asked, import_tasks: tasks.yml]
          handlers: [{name: "handler {{ extra0 | upper }}", listen: late, debug: }]
        """,
    )


def play(root, seed, secrets):
    """The text of `--json`, of the journal and of the log file."""
    root.mkdir()
    project = Project(root)
    write_project(project, seed, secrets)
    flags = ["-i", "hosts", "-i", "more_hosts", "-e", "@extra.yml", "--vault-password-file", "password"]
    run = project.run("site.yml", *flags, "--diff", "-vvv", "--json")
    assert run.returncode == 2, run.stdout[-2000:] + run.stderr
    (journal,) = project.home.glob(".local/state/callboard/runs/*")
    texts = run.stdout, journal.read_text(), (project.path / "log").read_text()
    return [text.replace(str(root), "") for text in texts]


def comparable(text):
    """Without times, numbers and the order of hosts. What a worker says once may be said for either host."""
    lines = set()
    tasks = {}
    for line in text.splitlines():
        if line.startswith(('{"event"', '{"journal"')):
            event = json.loads(line)
            if event.get("event") == "log":
                del event["host" if "host" in event else "level"]
            line = TASK_NUMBER.sub(lambda found: str(tasks.setdefault(found[1], len(tasks))), json.dumps(event))
        lines.add(VARYING.sub("", line))
    return lines


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_is_kept_depends_on_a_vault_value(tmp_path, seed):
    secrets = Secrets(f"first {seed}")
    first = play(tmp_path / "first", seed, secrets)
    second = play(tmp_path / "other", seed, Secrets(f"second {seed}"))
    for text, other in zip(first, second, strict=True):
        assert not [secret for secret in secrets.used if secret in text.lower()]
        assert sorted(comparable(text) ^ comparable(other)) == []

    events = [json.loads(line) for line in first[0].splitlines()]
    controls = {e["task"]["id"] for e in events if e["event"] == "task_started" and e["task"]["name"] == "control"}
    ends = [e for e in events if e["event"] in ("host_finished", "item_finished") and e["task_id"] in controls]
    assert len(controls) == FIXED.count("name: control")
    assert not [end for end in ends if end.get("withheld")]
    assert {end["task_id"] for end in ends if "kept" in str(end["result"])} == controls
    assert [events[-1]["recap"][host]["ok"] > len(ROUTES) for host in "ab"] == [True, True]
    assert list(events[-1]["pending_handlers"].values()) == [["b"]]
