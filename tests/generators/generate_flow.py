"""Control flow: which hosts run which tasks, handlers, batches and plays, once some of them fail."""

HANDLERS = ("h1", "h2", "h3")
TOPIC = "topic"
PER_HOST_METAS = ("flush_handlers",) * 5 + ("end_host", "end_host", "noop", "reset_connection")
BATCH_METAS = ("clear_host_errors",) * 4 + ("end_play", "end_batch", "clear_facts", "refresh_inventory")
WHO_IS_LEFT = "{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}"
WHAT_FAILED = "{{ ansible_failed_task.name | default('') }}"


def generate(random):
    return _Writer(random).case()


class _Writer:
    def __init__(self, random):
        self.random = random
        self.hosts = list("abcd"[: random.choice((2, 3, 3, 3, 4))])
        self.files = {}
        self.count = 0
        self.budget = 0
        self.free = False
        self.fatal = 0  # the chance of any_errors_fatal on a task or block

    def case(self):
        plays = [self.play(size) for size in self.random.choice(([11], [11], [7, 4], [4, 7]))]
        # Only `raw` connects, and it finds a closed port.
        inventory = "".join(f"{host} ansible_host=127.0.0.1 ansible_port=1\n" for host in self.hosts)
        # With more forks, the order in which Ansible runs the includes of different hosts is a race.
        args = ["-i hosts", "-f 1", "site.yml"] + ["--force-handlers"] * self.chance(0.05)
        if self.chance(0.8):  # it shows who is left, but also settles the exit code anew
            tasks = [{"debug": {"msg": WHO_IS_LEFT}}]
            plays.append({"name": "last", "hosts": "all", "gather_facts": False, "tasks": tasks})
        return {"args": args, "files": {"site.yml": plays, "hosts": inventory} | self.files}

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def some_hosts(self):
        size = self.random.choice((1, 1, 1, 1, 2, 2, len(self.hosts)))
        return f"inventory_hostname in '{''.join(sorted(self.random.sample(self.hosts, size)))}'"

    def sometimes(self, **options):
        """Each option is a probability and a value."""
        return {key: value for key, (probability, value) in options.items() if self.chance(probability)}

    def play(self, size):
        choice = self.random.choice
        # Under `free`, whatever one host does to another is a race, so those plays have none of it.
        self.free = self.chance(0.15)
        self.fatal = choice((0, 0, 0.2))
        self.budget = size
        files_before = len(self.files)
        play = {"name": self.name("play"), "hosts": "all", "gather_facts": False}
        play |= self.sometimes(
            hosts=(0.15, ",".join(self.random.sample(self.hosts, len(self.hosts) - 1))),
            serial=(0.25, choice((1, 2, 2, "50%", [1, 2]))),
            order=(0.08, choice(("reverse_sorted", "reverse_inventory"))),
            force_handlers=(0.2, True),
            any_errors_fatal=(0.2, True),
            max_fail_percentage=(0.2, choice((0, 30, 49, 50, 70))),
            ignore_unreachable=(0.04, True),
        )
        if self.free:
            play["strategy"] = choice(("free", "free", "host_pinned"))
        if self.chance(0.2):
            play["pre_tasks"] = self.tasks(1)
        if self.chance(0.12):
            play["roles"] = [self.role(1)]
        play["tasks"] = []
        while self.budget > 0:
            play["tasks"].append(self.task(0))
        if self.chance(0.25):
            play["post_tasks"] = self.tasks(2)
        play["handlers"] = [self.handler(name) for name in HANDLERS]
        if not any("listen" in handler for handler in play["handlers"]):
            play["handlers"][-1]["listen"] = TOPIC
        if self.free and "include_" in str([play, list(self.files.values())[files_before:]]):
            play["serial"] = 1  # or Ansible prints `included:` under the banner of whichever task is the latest
        return play

    def tasks(self, depth, **place):
        return [self.task(depth, **place) for _ in range(self.random.choice((1, 2, 2, 3)) if self.budget > 0 else 1)]

    def task(self, depth, **place):
        kinds = {self.probe: 10, self.meta: 3, self.unreachable: 0.8}
        if depth < 3 and self.budget > 1:
            kinds |= {self.block: 5, self.include: 2}
        (kind,) = self.random.choices(list(kinds), list(kinds.values()))
        if kind in (self.block, self.include):
            return kind(depth + 1, **place)
        self.budget -= 1
        return kind(**place)

    def steering(self):
        return self.sometimes(
            when=(0.12, self.some_hosts()),
            ignore_errors=(0.06, True),
            run_once=(0 if self.free else 0.07, True),
            any_errors_fatal=(self.fatal, self.chance(0.85)),
        )

    def probe(self, rescuing=False, failure=0.25, notice=0.35, **place):
        message = ("" if self.free else WHO_IS_LEFT) + (WHAT_FAILED if rescuing else "")
        task = {"name": self.name("t"), "debug": {"msg": message}} | self.steering()
        if self.chance(failure):
            task["failed_when"] = self.some_hosts()
        if self.chance(notice):
            task["changed_when"] = self.chance(0.6) or self.some_hosts()
            task["notify"] = self.random.sample((*HANDLERS, TOPIC), self.random.choice((1, 1, 2)))
        return task

    def unreachable(self, **place):
        task = {"name": self.name("u"), "raw": "true"} | self.steering() | {"when": self.some_hosts()}
        return task | self.sometimes(ignore_unreachable=(0.2, True))

    def meta(self, in_role=False, in_handler=False, **place):
        actions = PER_HOST_METAS + (() if self.free else BATCH_METAS) + ("end_role",) * 5 * in_role
        action = self.random.choice([name for name in actions if not (in_handler and name == "flush_handlers")])
        conditional = 0.8 if action.startswith("end_") else 0.15
        task = {"name": self.name("m"), "meta": action}
        return task | self.sometimes(when=(conditional, self.some_hosts()), run_once=(0 if self.free else 0.03, True))

    def block(self, depth, **place):
        block = {"block": self.tasks(depth, **place | {"failure": 0.45})}
        if self.chance(0.6):
            block["rescue"] = self.tasks(depth, **place | {"rescuing": True, "failure": 0.25})
        if self.chance(0.45):
            block["always"] = self.tasks(depth, **place | {"failure": 0.15})
        return block | self.steering()

    def include(self, depth, **place):
        task = {"name": self.name("i")} | self.steering()
        kind = self.random.choice(("tasks",) * 4 + ("by host", "import", "include_role", "import_role"))
        if not kind.startswith("import"):
            task.pop("any_errors_fatal", None)  # not a keyword of dynamic includes
        if kind.endswith("_role") and not place.get("in_handler"):
            return task | {kind: {"name": self.role(depth, **place)}}
        path = self.tasks_file(depth, **place)
        if kind == "import":
            return task | {"import_tasks": path}
        if kind == "by host":
            other = "missing.yml" if self.chance(0.3) else self.tasks_file(depth, **place)
            path = f"{{{{ '{other}' if {self.some_hosts()} else '{path}' }}}}"
        return task | {"include_tasks": path} | self.sometimes(loop=(0.12, [1, 2]))

    def tasks_file(self, depth, **place):
        path = self.name("file") + ".yml"
        self.files[path] = self.tasks(depth, **place | {"in_role": False})
        return path

    def role(self, depth, **place):
        name = self.name("role")
        self.files[f"roles/{name}/tasks/main.yml"] = self.tasks(depth, **place | {"in_role": True})
        if not self.free and self.chance(0.4):  # the first host to include a role adds its handlers for all
            handler = self.probe(failure=0.15) | {"listen": TOPIC}
            self.files[f"roles/{name}/handlers/main.yml"] = [handler | self.sometimes(name=(0.4, "h2"))]
        return name

    def handler(self, name):
        if self.chance(0.1):
            self.budget = 3
            handler = {"include_tasks": self.tasks_file(2, in_handler=True)}
        elif self.chance(0.05):
            handler = self.meta(in_handler=True)
        elif self.chance(0.04):
            handler = self.unreachable()
        else:
            handler = self.probe(failure=0.18, notice=0.3)
        return handler | {"name": name} | self.sometimes(listen=(0.35, TOPIC))
