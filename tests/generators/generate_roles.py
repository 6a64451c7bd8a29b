"""A few roles, each used many times in ways that are almost alike: which uses count as one run of a role?"""

from callboard.core.vault.envelope import encrypt
from generators.differences import Vaulted

PASSWORD = "generated"
ROLE_COUNT = 4
TASK_RUNS = 26  # on all hosts together, if no use counted as a repeat: Ansible is slow
SAY = "{{ role_name }} p={{ p | default('-') }} r={{ r | default('-') }} item={{ item | default('-') }}"


def _vaulted(text, salt):
    return Vaulted(encrypt(text.encode(), PASSWORD.encode(), salt=salt.encode() * 32).decode())


# Each family has values that a careless comparison would take for the same, or for different.
VALUES = [
    ["x", "y", "{{ 'x' }}"],
    [1, "1", 1.0, True, 2],
    [[1, 2], [2, 1], [1, 2, 2], [[1, 2]]],
    [{"k": 1, "l": 2}, {"l": 2, "k": 1}, {"k": 1}, {"k": [1]}, {"k": {"l": 2}}],
    [None, "", [], {}, False, 0],
    ["x", _vaulted("x", "a"), _vaulted("x", "b"), _vaulted("y", "a")],
    [[_vaulted("x", "a")], [_vaulted("y", "a")], {"k": _vaulted("x", "a")}, {"k": _vaulted("y", "a")}],
]
TAGS = ["t", ["t"], "t,u", ["t", "u"], ["u", "t"], ["t", "t"], "u", [], "{{ tag }}", "always"]
CONDITIONS = [True, [True], False, [], "yes_", ["yes_"], ["yes_", "true"], ["true", "yes_"], "not yes_"]
CONDITIONS += ["inventory_hostname == 'a'", "inventory_hostname == 'b'", "p is defined"]
OTHER_KEYWORDS = [{"become": False}, {"ignore_errors": True}, {"environment": {"E": "1"}}, {"delegate_to": "b"}]


def generate(random):
    return _Writer(random).case()


class _Writer:
    """Methods that write uses take a budget of task runs, and return what they wrote with its cost."""

    def __init__(self, random):
        self.random = random
        self.files = {"password": PASSWORD, "hosts": "a ansible_connection=local\nb ansible_connection=local\n"}
        self.hosts = ["a", "b"] if self.chance(0.2) else ["a"]
        self.costs = {}
        # Few choices in one playbook, so that uses often meet.
        self.values = random.choices(random.choice(VALUES), k=3)
        self.tags = random.choices(TAGS, k=3)
        # Ansible rewrites a role's tags in a random order, and compares an included role's dependencies with those.
        has_rewritten_tags = any(tags not in ("t", ["t"], "u", [], "always") for tags in self.tags)
        self.only_imports = has_rewritten_tags and self.chance(0.5)
        self.tags_dependencies = self.only_imports or not has_rewritten_tags
        self.conditions = random.choices(CONDITIONS, k=3)
        ways = ["parameters", "vars", "tags", "when", "keywords", "spelling", "files"]
        self.ways = random.sample(ways, random.randint(1, 3))

    def chance(self, probability):
        return self.random.random() < probability

    def varies(self, way):
        return self.chance(0.6 if way in self.ways else 0.03)

    def case(self):
        budget = TASK_RUNS // len(self.hosts)
        for number in reversed(range(ROLE_COUNT)):
            self.write_role(f"r{number}", ROLE_COUNT - number + 1)
        plays = [self.play(budget), self.play(3)] if self.chance(0.15) else [self.play(budget)]
        args = ["-i hosts", "site.yml", "--vault-password-file password"]
        if "tags" in self.ways and self.chance(0.5):
            args.append(self.random.choice(["--tags t", "--tags u,untagged", "--skip-tags t", "--skip-tags u"]))
        return {"args": args, "files": self.files | {"site.yml": plays}}

    def write_role(self, name, budget):
        dependencies, cost = self.some(self.entry, self.random.choice([0, 1, 1, 2]), budget)
        for entry in dependencies:
            if isinstance(entry, dict) and not self.tags_dependencies:
                entry.pop("tags", None)
        uses, more = self.some(self.role_task, self.random.choice([0, 0, 1]), budget - cost)
        tasks = [self.say("main"), *uses]
        self.random.shuffle(tasks)
        if self.chance(0.08):
            tasks.insert(self.random.randint(0, len(tasks)), {"meta": "end_role"})
        meta = {"dependencies": dependencies}
        if self.chance(0.25):
            meta["allow_duplicates"] = self.chance(0.7)
        self.files[f"roles/{name}/meta/main.yml"] = meta
        self.files[f"roles/{name}/tasks/main.yml"] = tasks
        self.files[f"roles/{name}/tasks/other.yml"] = [self.say("other")]
        self.files[f"roles/{name}/vars/other.yml"] = {"r": "from vars/other.yml"}
        self.files[f"roles/{name}/handlers/main.yml"] = [{"name": "handler", "debug": {"msg": SAY}}]
        self.costs[name] = cost + more + 1

    def say(self, name):
        task = {"name": name, "debug": {"msg": SAY}}
        if self.chance(0.12):
            task["when"] = self.random.choice(["p is defined", "p is not defined", "inventory_hostname == 'b'"])
        if self.chance(0.12):
            task["tags"] = self.random.choice(["t", "u"])
        if self.chance(0.1):
            task |= {"changed_when": True, "notify": "handler"}
        return task

    def play(self, budget):
        play = {"hosts": ",".join(self.hosts), "gather_facts": False, "vars": {"yes_": True, "tag": "t"}}
        play["name"] = "p={{ p | default('-') }} r={{ r | default('-') }}"
        if len(self.hosts) > 1 and self.chance(0.4):
            play["serial"] = 1
        play["roles"], cost = self.some(self.entry, self.random.randint(0, 6), budget * 2 // 3)
        for section, most in (("pre_tasks", 1), ("tasks", 5), ("post_tasks", 1)):
            play[section], more = self.some(self.role_task, self.random.randint(most // 2, most), budget - cost)
            cost += more
        return play

    def some(self, write, count, budget):
        uses, cost = [], 0
        for _ in range(count):
            # Only a role that is written already, so that none brings itself.
            names = [name for name, needs in self.costs.items() if needs <= budget - cost]
            if names:
                use, more = write(self.random.choice(names + names[:1]))
                uses.append(use)
                cost += more
        return uses, cost

    def spelling(self, name):
        if not self.varies("spelling"):
            return name
        return self.random.choice([f"roles/{name}", f"{{{{ '{name}' }}}}", f"{{{{ playbook_dir }}}}/roles/{name}"])

    def variables(self):
        return {name: self.random.choice(self.values) for name in self.random.choice(["p", "p", "p", "pr", "rp", ""])}

    def keywords(self):
        keywords = {}
        if self.varies("vars"):
            keywords["vars"] = self.variables()
        if self.varies("tags"):
            keywords["tags"] = self.random.choice(self.tags)
        if self.varies("when"):
            keywords["when"] = self.random.choice(self.conditions)
        return keywords

    def entry(self, name):
        entry = self.keywords()
        if self.varies("parameters"):
            entry |= self.variables()
        if self.varies("keywords"):
            entry |= self.random.choice(OTHER_KEYWORDS)
        if not entry and self.chance(0.5):
            return self.spelling(name), self.costs[name]
        return {self.random.choice(["role", "role", "name"]): self.spelling(name), **entry}, self.costs[name]

    def role_task(self, name):
        options = {"name": self.spelling(name)}
        if self.chance(0.75):
            options["allow_duplicates"] = self.chance(0.1)
        if self.chance(0.15):
            options["public"] = self.chance(0.5)
        if self.varies("files"):
            choices = [{"tasks_from": "other"}, {"tasks_from": "other.yml"}, {"tasks_from": "main"}]
            options |= self.random.choice([*choices, {"vars_from": "other"}])
        task = self.keywords()
        if "parameters" in self.ways and self.chance(0.5):
            task["vars"] = self.variables()
        cost = self.costs[name]
        if self.only_imports or self.chance(0.5):
            task["import_role"] = options
        else:
            task["include_role"] = options
            if self.varies("keywords"):
                options["apply"] = self.keywords()
            if cost <= 2 and self.chance(0.25):
                task["loop"] = self.random.choices(self.values, k=2)
                cost *= 2
            cost += 1
        return self.wrapped(task, cost)

    def wrapped(self, task, cost):
        if self.chance(0.12):
            return {"block": [task], **self.keywords()}, cost
        if self.chance(0.1):
            name = f"t{len(self.files)}.yml"
            self.files[name] = [task]
            return {self.random.choice(["import_tasks", "include_tasks"]): name, **self.keywords()}, cost + 1
        return task, cost
