"""Which of several files with one name is found.

A playbook is a tree of imported playbooks, roles, includes, imports and handlers. At places in the tree it asks for a
file, of which there are copies in the directories around. Each copy holds its own path.
"""

from dataclasses import dataclass, replace
from itertools import count
from posixpath import basename, dirname, join, normpath

PLAYBOOK_DIRECTORIES = ("", "", "plays", "plays/more", "plays/tasks")
SUBDIRECTORIES = ("", "", "a", "a", "b", "a/b", "tasks")
DEEPEST = 4


@dataclass(frozen=True)
class Place:
    """Where a list of tasks stands. Paths are from the working directory."""

    basedir: str
    home: str  # always searched for tasks: the playbook's directory, or the role's `tasks` or `handlers`
    directory: str  # of its own file
    finds_neighbours: bool = True  # false in a file that `tasks_from` names in a subdirectory
    role: str | None = None
    around: tuple[str, ...] = ()  # the directories of the playbooks, roles and files that lead here
    written: tuple[str, ...] = ()  # the directories in the names of the includes that lead here, nearest first
    handler: bool = False
    depth: int = 0


def generate(random):
    return Project(random).case()


class Project:
    def __init__(self, random):
        self.random = random
        self.files = {"hosts": "one ansible_connection=local ansible_pipelining=true\n"}
        self.numbers = count(1)
        self.branches_left = random.randint(3, 6)
        self.modules_left = int(random.random() < 0.4)  # one costs Ansible as much as twenty other tasks

    def case(self):
        top = self.random.choice(PLAYBOOK_DIRECTORIES)
        path = join(top, "site.yml")
        if self.chance(0.4):
            name = join(self.random.choice(("", "sub", "tasks")), "imported.yml")
            self.files[path] = [{"import_playbook": name}]
            self.playbook(join(top, name), top)
        else:
            self.playbook(path, top)
        return {"args": ["-i hosts", path], "files": self.files}

    def playbook(self, path, top):
        basedir = dirname(path)
        place = Place(basedir, home=basedir, directory=basedir, around=("", top, basedir))
        if self.chance(0.4):  # Ansible searches further from a directory that looks like a role
            marker = self.random.choice(("tasks/main.yml", "meta/main.yml", "tasks/main.yaml"))
            self.files[join(self.random.choice((basedir, dirname(basedir))), marker)] = "---\n"
        name = self.data_file(place, "vars", vars_content, surely_in=basedir)
        play = {"hosts": "one", "gather_facts": False, "vars_files": [name]}
        if self.chance(0.4):
            play["roles"] = [self.role(place)]
        play["tasks"] = [{"debug": {"var": "found"}}, *self.tasks(place)]
        if self.chance(0.25):
            play["handlers"] = self.handlers(place, play["tasks"])
        self.files[path] = [play]

    def tasks(self, place):
        tasks = [self.find_tasks(place) for _ in range(self.random.choice((0, 1, 1, 2) if place.depth else (0, 1)))]
        if self.chance(0.5):
            tasks.append(self.lookups(place))
        if place.depth and self.chance(0.4):
            tasks += self.action(place)
        for wish in (0.9 if place.depth else 1, 0.2 if place.depth else 0.6):
            if self.branches_left and place.depth < DEEPEST and self.chance(wish):
                self.branches_left -= 1
                tasks.append(self.branch(place))
        return tasks or [self.find_tasks(place)]

    def branch(self, place):
        if place.handler or self.chance(0.65):
            return self.nested_file(place)
        entry = self.random.choice(("main.yml", "main.yml", "other.yml", "a/other.yml"))
        arguments = {"name": self.role(place, entry), "tasks_from": entry}
        return {self.random.choice(("include_role", "import_role")): arguments}

    def nested_file(self, place):
        subdirectory = self.random.choice(SUBDIRECTORIES)
        start = self.sure_directory(place)
        path = join(start, subdirectory, self.name("nested", ".yml"))
        name = join(subdirectory, basename(path))
        if self.chance(0.15):
            name = "{{ playbook_dir }}/" + "../" * len(parts(place.basedir)) + path
        inside = replace(
            place,
            directory=dirname(path),
            finds_neighbours=True,
            around=(*place.around, dirname(path)),
            written=(subdirectory, *place.written),
            depth=place.depth + 1,
        )
        self.files[path] = self.tasks(inside)
        if self.chance(0.35):
            return {"import_tasks": name}
        if self.chance(0.2):
            return self.looped("include_tasks", name)
        return {"include_tasks": name}

    def role(self, outer, entry="main.yml"):
        name = self.name("role")
        path = join(outer.basedir, self.random.choice(("roles", "roles", "")), name)
        file = join(path, "tasks", entry)
        place = replace(
            outer,
            home=join(path, "tasks"),
            directory=dirname(file),
            finds_neighbours="/" not in entry,
            role=path,
            around=(*outer.around, path, join(path, "tasks"), dirname(file)),
            depth=outer.depth + 1,
        )
        if self.branches_left and self.chance(0.25):
            self.branches_left -= 1
            self.files[join(path, "meta/main.yml")] = {"dependencies": [self.role(place)]}
        self.files[file] = self.tasks(place)
        if self.chance(0.25):
            home = join(path, "handlers")
            place = replace(place, home=home, directory=home, finds_neighbours=True, around=(*place.around, home))
            self.files[join(home, "main.yml")] = self.handlers(place, self.files[file])
        if self.chance(0.15):
            other = join(self.random.choice(outer.around), self.random.choice(("roles", "")), name, "tasks", entry)
            self.files.setdefault(other, tasks_content(other))
        return name

    def handlers(self, place, notifying_tasks):
        topic = self.name("topic")
        notifying_tasks.append({"debug": {"msg": topic}, "changed_when": True, "notify": topic})
        place = replace(place, handler=True, depth=max(place.depth, DEEPEST - 2))
        handler = self.nested_file(place) if self.chance(0.7) else self.find_tasks(place)
        if "import_tasks" in handler:  # an import cannot be notified
            handler = {"include_tasks": handler["import_tasks"]}
        return [{"name": topic, **handler}]

    def find_tasks(self, place):
        name = join(self.random.choice(("", "", "", "", "a", "tasks")), self.name("wanted", ".yml"))
        written = list(place.written)
        joined = [join(*reversed(written[: n + 1])) for n in range(len(written))]
        directories = self.near(place, ("tasks", "handlers", *written, *joined))
        directories += [join(directory, "tasks") for directory in directories]
        if self.chance(0.1) and place.home:
            name = join("..", name)
            directories = [directory for directory in directories if directory]
        self.scatter(name, directories, tasks_content, self.sure_directory(place, name))
        if self.chance(0.1):
            self.scatter(name, self.near(place, ("files",)), tasks_content, place.directory or place.home)
            return self.looped("include_tasks", name, "with_first_found")
        return {self.random.choice(("include_tasks", "import_tasks")): name}

    def lookups(self, place):
        file = self.data_file(place, "files", str)
        directory, pattern = dirname(file), basename(file).replace(".txt", ".*")
        expressions = [
            f"lookup('file', '{file}', errors='ignore')",
            f"lookup('template', '{self.template(place)}', errors='ignore')",
            f"query('first_found', ['absent', '{file}'], skip=true)",
            f"query('first_found', files='{basename(file)}', paths=['files', '{directory or 'a'}'], skip=true)",
            f"query('fileglob', '{join(directory, pattern)}')",
            "ansible_search_path",
        ]
        messages = [template_of(expression) for expression in expressions]
        return {"debug": {"msg": [*messages, including(file)]}}

    def action(self, place):
        """Tasks of which the first may fail, for want of its file."""
        result = self.name("result")
        choices = ["include_vars", "include_vars", "directory", "first_found", "script"]
        kind = self.random.choice(choices + ["copy", "template"] * 3 * self.modules_left)
        if kind in ("copy", "template"):
            self.modules_left -= 1
            source = self.template(place) if kind == "template" else self.data_file(place, "files", str)
            return [{kind: {"src": source, "dest": f"out/{result}"}, "ignore_errors": True}]
        if kind == "script":
            name = self.data_file(place, "files", lambda path: f"#!/bin/sh\necho {path}\n")
            task, shown = {"script": name}, f"{result}.stdout_lines"
        elif kind == "first_found":
            name = self.data_file(place, "vars", vars_content)
            task = self.looped("include_vars", name, "with_first_found")
            shown = f"{result}.results[0].ansible_facts"
        elif kind == "directory":
            name = self.data_file(place, "vars", vars_content, ending="/all.yml")
            task, shown = {"include_vars": {"dir": dirname(name)}}, f"{result}.ansible_facts"
        else:
            task, shown = {"include_vars": self.data_file(place, "vars", vars_content)}, f"{result}.ansible_facts"
        show = {"debug": {"msg": template_of(f"{shown} | default('none')")}}
        return [task | {"register": result, "ignore_errors": True}, show]

    def template(self, place):
        part = self.data_file(place, "templates", str, also=("a", "templates/a", "templates/templates"))
        return self.data_file(place, "templates", lambda path: f"{path} {including(part)}")

    def data_file(self, place, kind, content, *, surely_in=None, ending=None, also=()):
        ending = ending or (".yml" if kind == "vars" else ".txt")
        name = join(self.random.choice(("", "", "", "a", kind)), self.name(kind, ending))
        directories = self.near(place, (kind, *also))
        self.scatter(name, directories + [dirname(directory) for directory in directories], content, surely_in)
        return name

    def near(self, place, subdirectories):
        return [join(directory, below) for directory in place.around for below in ("", *subdirectories)]

    def scatter(self, name, directories, content, surely_in):
        share = self.random.choice((0.1, 0.25, 0.5))
        chosen = [directory for directory in sorted({normpath(each) for each in directories}) if self.chance(share)]
        for directory in chosen if surely_in is None else [*chosen, surely_in]:
            path = normpath(join(directory, name))
            if not path.startswith("../"):
                self.files[path] = content(path)

    def sure_directory(self, place, name=""):
        """One from which a tasks file is certain to be found, since a missing one would end the playbook."""
        may_be_beside = place.finds_neighbours and (place.directory or not name.startswith("../"))
        return place.directory if may_be_beside and self.chance(0.7) else place.home

    def looped(self, action, name, keyword="loop"):
        variable = self.name("item")  # for an include that reuses an outer one's, see docs/compatibility.md
        return {action: template_of(variable), keyword: [name], "loop_control": {"loop_var": variable}}

    def name(self, stem, ending=""):
        return f"{stem}{next(self.numbers)}{ending}"

    def chance(self, share):
        return self.random.random() < share


def template_of(expression):
    return "{{ " + expression + " }}"


def including(name):
    return "{% include '" + name + "' ignore missing %}."


def parts(directory):
    return directory.split("/") if directory else []


def tasks_content(path):
    return f"- debug: {{msg: {path}}}\n"


def vars_content(path):
    return f"found: {path}\n"
