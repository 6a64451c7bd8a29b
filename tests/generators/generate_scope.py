"""Many names, each set at random rungs of the precedence ladder, and all of them read from everywhere.

A value names the place that set it. Each name is set on a few rungs only, so that the low ones show too.
"""

import itertools

INVENTORY_RUNGS = ["inventory", "inventory directory", "playbook directory"]
PLAY_RUNGS = ["import_playbook", "play", "vars_prompt", "vars_files", "block", "task", "include_vars", "set_fact", "-e"]
ROLE_RUNGS = ["defaults", "vars", "parameter", "given"]
REUSE_RUNGS = ["import_tasks", "include_tasks", "import_role", "include_role", "apply"]
PLAIN_NAMES = [f"n{number}" for number in range(48)]
MAGIC_NAMES = ["item", "role_name", "ansible_role_name", "ansible_parent_role_names", "ansible_play_hosts_all"]
MAGIC_NAMES += ["ansible_play_role_names", "ansible_play_batch", "group_names", "ansible_forks"]
ONLY_READ = ["role_path", "ansible_parent_role_paths", "ansible_loop_var", "role_names", "stage"]
NAMES = PLAIN_NAMES + MAGIC_NAMES + ONLY_READ
READ_ALL = "{{ dict(names | zip([" + ", ".join(NAMES) + "] | map('default', '-'))) }}"
# Ansible gives these two in no fixed order.
READ_ROLES = "{{ ansible_role_names | sort }} {{ ansible_dependent_role_names | sort }}"
READ_HOSTVARS = "{{ dict(names | zip(names | map('extract', hostvars.HOST) | map('default', '-'))) }}"
ROLE_COUNT = 4
TASK_RUNS = 22  # on all hosts together: Ansible is slow


def generate(random):
    return _Writer(random).case()


class _Writer:
    """Methods that write tasks take a budget of task runs, and return what they wrote with its cost."""

    def __init__(self, random):
        self.random = random
        self.files = {}
        self.numbers = itertools.count(1)
        self.merges = self.chance(0.12)
        self.hosts = ["a", "b"] if self.chance(0.3) else ["a"]
        self.role_costs = {}
        self.rungs = {name: self.some_rungs() for name in PLAIN_NAMES}
        self.rungs |= {name: self.some_rungs() if self.chance(0.2) else [] for name in MAGIC_NAMES}

    def chance(self, probability):
        return self.random.random() < probability

    def some_rungs(self):
        rungs = INVENTORY_RUNGS + PLAY_RUNGS + ROLE_RUNGS * 3 + REUSE_RUNGS * 2
        return self.random.sample(rungs, self.random.randint(2, 5))

    def values(self, rung, place=""):
        label = f"{rung} {place or next(self.numbers)}"
        names = [name for name, rungs in self.rungs.items() if rung in rungs and self.chance(0.6)]
        if rung in ("include_tasks", "include_role", "parameter"):
            # Ansible crashes if one of these makes it text, and a role below then includes another.
            names = [name for name in names if name != "ansible_parent_role_names"]
        return {name: self.value(name, label) for name in names}

    def value(self, name, label):
        if name not in PLAIN_NAMES:
            return label
        if self.merges:
            return {"last": label, label: 1}
        earlier = PLAIN_NAMES[: PLAIN_NAMES.index(name)]
        if earlier and self.chance(0.03):
            return f"{label} of {self.read_one(earlier)}"
        return label

    def read_one(self, names=PLAIN_NAMES):
        return "{{ " + self.random.choice(names) + (".last" if self.merges else "") + " | default('-') }}"

    def with_vars(self, entry, rung):
        return entry | {"vars": self.values(rung)} if self.chance(0.75) else entry

    def case(self):
        args = ["-i inventory/hosts.yml", "site.yml", "-e @extra.yml"]
        self.files["extra.yml"] = self.values("-e") | {"names": NAMES, "everything": READ_ALL}
        self.write_inventory()
        budget = TASK_RUNS // len(self.hosts)
        for number in reversed(range(ROLE_COUNT)):
            self.write_role(f"r{number}", budget * (ROLE_COUNT - number) // (ROLE_COUNT + 2))
        plays = [self.play(budget)]
        if self.chance(0.25):
            plays.append(self.play(3))
        for name in ("inner.yml", "outer.yml"):
            if self.chance(0.2):
                self.files[name] = plays
                plays = [self.with_vars({"import_playbook": name}, "import_playbook")]
        self.files["site.yml"] = plays
        env = {"ANSIBLE_HASH_BEHAVIOUR": "merge"} if self.merges else {}
        if self.chance(0.15):
            env["ANSIBLE_PRIVATE_ROLE_VARS"] = self.random.choice(["true", "true", "false"])
        return {"args": args, "env": env, "files": self.files}

    def write_inventory(self):
        hosts = {host: self.values("inventory", host) | {"ansible_connection": "local"} for host in "ab"}
        child = {"hosts": {"a": None}, "vars": self.values("inventory", "child")}
        parent = {"children": {"child": child}, "hosts": hosts, "vars": self.values("inventory", "parent")}
        everyone = {"children": {"parent": parent}, "vars": self.values("inventory", "all")}
        self.files["inventory/hosts.yml"] = {"all": everyone}
        for directory, rung in (("inventory/", "inventory directory"), ("", "playbook directory")):
            for owner in ("group_vars/all", "group_vars/parent", "group_vars/child", "host_vars/a", "host_vars/b"):
                if self.chance(0.4):
                    self.files[f"{directory}{owner}.yml"] = self.values(rung, owner)

    def write_role(self, name, budget):
        dependencies, cost = self.role_entries(self.random.choice([0, 0, 1, 1, 2]), budget - 1)
        tasks, own_cost = self.tasks(max(budget - cost, 1), depth=1)
        self.files[f"roles/{name}/meta/main.yml"] = {"dependencies": dependencies, "allow_duplicates": self.chance(0.5)}
        self.files[f"roles/{name}/tasks/main.yml"] = tasks
        self.files[f"roles/{name}/handlers/main.yml"] = [self.handler()] if self.chance(0.25) else []
        for part in ("defaults", "vars"):
            for stem in ("main", "other"):
                self.files[f"roles/{name}/{part}/{stem}.yml"] = self.values(part, f"{name}/{stem}")
        self.role_costs[name] = cost + own_cost

    def affordable_role(self, budget):
        """Only one that is written already, so that none brings itself."""
        names = [name for name, cost in self.role_costs.items() if cost <= budget]
        return self.random.choice(names + names[-1:]) if names else None

    def role_entries(self, count, budget):
        entries, cost = [], 0
        for _ in range(count):
            if name := self.affordable_role(budget - cost):
                parameters = self.values("parameter") if self.chance(0.7) else {}
                entries.append(self.with_vars({"role": name, **parameters}, "given"))
                cost += self.role_costs[name]
        return entries, cost

    def play(self, budget):
        name = f"play {next(self.numbers)} {{{{ everything }}}}"
        play = {"name": name, "hosts": ",".join(self.hosts), "gather_facts": False}
        play["vars"] = self.values("play") | {"stage": "one"}
        if len(self.hosts) > 1 and self.chance(0.5):
            play["serial"] = 1
        if self.chance(0.1):
            prompted = [name for name in self.values("vars_prompt") if name in PLAIN_NAMES]
            play["vars_prompt"] = [{"name": name, "default": "vars_prompt", "private": False} for name in prompted]
        play["vars_files"] = [self.vars_file() for _ in range(self.random.randint(0, 2))]
        play["roles"], cost = self.role_entries(self.random.randint(0, 2), budget * 2 // 3)
        play["pre_tasks"] = [self.probe()] if self.chance(0.5) else []
        play["tasks"], _ = self.tasks(budget - cost, depth=0)
        play["post_tasks"] = [self.probe() | {"changed_when": True, "notify": "the end"}]
        play["handlers"] = [self.handler()]
        return play

    def vars_file(self):
        stem = f"vars/f{next(self.numbers)}"
        if self.chance(0.5):
            self.files[f"{stem}.yml"] = self.values("vars_files")
            return f"{stem}.yml"
        # Whether a name is set, as the file's name sees it, chooses the file.
        for ending in ("True", "False"):
            self.files[f"{stem}-{ending}.yml"] = self.values("vars_files") | {"stage": f"{stem}-{ending}"}
        return stem + "-{{ " + self.random.choice(PLAIN_NAMES) + " is defined }}.yml"

    def handler(self):
        return self.with_vars({"name": f"handler {next(self.numbers)}", "listen": "the end", **self.debug()}, "task")

    def debug(self):
        message = {"all": "{{ everything }}"}
        if self.chance(0.15):
            message["roles"] = READ_ROLES
        if self.chance(0.1):
            message["hostvars"] = READ_HOSTVARS.replace("HOST", self.random.choice("ab"))
        return {"debug": {"msg": message}}

    def probe(self):
        name = f"probe {next(self.numbers)}" + (f" {self.read_one()}" if self.chance(0.3) else "")
        task = {"name": name, **self.debug()}
        if self.chance(0.3):
            task["vars"] = self.values("task")
        if self.chance(0.1):
            task["delegate_to"] = "b"
        if self.chance(0.1):
            task |= self.loop(1)
        return task

    def loop(self, count):
        items = [f"item {next(self.numbers)} {self.read_one()}" for _ in range(count)]
        if self.chance(0.5):
            return {"loop": items}
        return {"loop": items, "loop_control": {"loop_var": self.random.choice(PLAIN_NAMES)}}

    def tasks(self, budget, depth):
        tasks, cost = [], 0
        kinds = [self.block, self.tasks_file, self.tasks_file, self.role_task, self.role_task, self.role_task]
        kinds += [self.assignment, self.assignment]
        while budget - cost > 1 and depth < 4 and len(tasks) < 4:
            task, more = self.random.choice(kinds)(budget - cost - 1, depth + 1)
            tasks.append(task)
            cost += more
            if depth and self.chance(0.4):
                break
        tasks.insert(self.random.choice([0, len(tasks), len(tasks)]), self.probe())
        return tasks, cost + 1

    def block(self, budget, depth):
        tasks, cost = self.tasks(budget, depth)
        return self.with_vars({"block": tasks}, "block"), cost

    def tasks_file(self, budget, depth):
        name = f"t{next(self.numbers)}.yml"
        if self.chance(0.4):
            self.files[name], cost = self.tasks(budget, depth)
            return self.with_vars({"import_tasks": name}, "import_tasks"), cost
        self.files[name], cost = self.tasks(budget - 1, depth)
        return self.include("include_tasks", {"file": name}, cost, budget)

    def role_task(self, budget, depth):
        name = self.affordable_role(budget)
        if name is None:
            return self.tasks_file(budget, depth)
        options = {"name": name}
        for option in ("vars_from", "defaults_from"):
            if self.chance(0.15):
                options[option] = "other"
        if self.chance(0.4):
            options["public"] = self.chance(0.7)
        if self.chance(0.4):
            return self.with_vars({"import_role": options}, "import_role"), self.role_costs[name]
        return self.include("include_role", options, self.role_costs[name], budget)

    def include(self, action, options, cost, budget):
        if self.chance(0.3):
            options["apply"] = {"vars": self.values("apply")}
        task = self.with_vars({action: options}, action)
        count = 2 if cost * 2 < budget and self.chance(0.4) else 1
        if count > 1 or self.chance(0.25):
            task |= self.loop(count)
        if self.chance(0.15):
            task["when"] = self.random.choice([*PLAIN_NAMES[:3], "ansible_parent_role_names"]) + " is defined"
        return task, cost * count + 1

    def assignment(self, budget, depth):
        if self.chance(0.4):
            name = f"vars/i{next(self.numbers)}.yml"
            self.files[name] = self.values("include_vars")
            task = {"include_vars": name}
        else:
            task = {"set_fact": self.values("set_fact") | {"stage": "two", "cacheable": self.chance(0.2)}}
        if self.chance(0.25):
            task |= {"delegate_to": "b", "delegate_facts": self.chance(0.6)}
        if self.chance(0.15):
            task["run_once"] = True
        return task, 1
