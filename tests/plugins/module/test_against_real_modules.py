"""Each native module and ansible-core's get the same arguments and the same tree, and must agree.

Set EXAMPLES to try more than the quick default, and HOST_PYTHON to run the agent on another Python.
"""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from callboard.core.plugin_loader.search import core_version
from callboard.plugins.action.host.copy import Copy
from callboard.plugins.module import command, files, native, probes
from support.modules import Context, build, snapshot, without_stamp
from support.target import local_target

pytestmark = pytest.mark.skipif(native.real_module("file") is None, reason="needs ansible-core")


# The native modules follow 2.19. Where a later version has changed its mind, the comparison is left out.
LATER_VERSION = not (core_version() or "").startswith("2.19.")


def examples(count):
    return settings(
        max_examples=int(os.environ.get("EXAMPLES", count)),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def one(*values):
    return st.sampled_from(values)


def arguments(required, rare=None, **optional):
    """An option of `rare` is given to about one example in four."""
    extra = st.tuples(one(False, False, True), st.fixed_dictionaries({}, optional=rare or {}))
    return st.builds(lambda a, b: a | (b[1] if b[0] else {}), st.fixed_dictionaries(required, optional=optional), extra)


FLAG = one(True, False, "yes", "no")
SELDOM = one(False, False, False, True)
CLAUSE = st.builds(
    "{}{}{}".format,
    one("", "u", "g", "o", "a", "ug", "go"),
    one(*"+-="),
    one("", "r", "rw", "x", "rwX", "s", "t", "u", "g", "r-w", "x+X", "o=r"),
)
MODE = one(0o600, 0o755, "0644", "640", "4755", "01777", "bad") | st.lists(CLAUSE, min_size=1, max_size=3).map(",".join)
OWNERS = {
    "owner": one(str(os.getuid()), "nobody", "1234", "no-such-user") if os.getuid() == 0 else one(str(os.getuid())),
    "group": one(str(os.getgid()), "daemon", "no-such-group") if os.getuid() == 0 else one(str(os.getgid())),
}
AROUND = {
    "other": (b"other\n", 0o640),
    "folder": (("dir",), 0o755),
    "folder/inner": (b"inner\n", 0o600),
    "folder/sub": (("dir",), 0o700),
    "folder/out": (("link", "../other"), None),
}
TEXT = st.builds(
    lambda lines, ending, last: (ending.join(lines) + ending * last).encode(),
    st.lists(one("a=1", "a=2", "b=1", "# a=1", "[part]", "", "é"), max_size=5),
    one("\n", "\n", "\r\n"),
    one(1, 1, 0),
)
NOT_A_FILE = one(None, ("dir",), ("link", "other"), ("link", "folder"), ("link", "nowhere"), ("hard", "other"))


def trees(subject):
    modes = one(0o644, 0o600, 0o755, 0o2750)
    return st.builds(lambda what, mode: AROUND | ({} if what is None else {"it": (what, mode)}), subject, modes)


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    base = tmp_path_factory.mktemp("compare").resolve()
    root = base / "root"

    def placed(value):
        if isinstance(value, list):
            return [placed(each) for each in value]
        return value.replace("@", str(root)) if isinstance(value, str) else value

    def compare(ours, theirs, tree, args, check=False, diff=False, ignore=()):
        outcomes = []
        for run in (ours, theirs):
            build(root, tree)
            given = {key: placed(value) for key, value in args.items()}
            context = Context(target, root, given, check=check, diff=diff, environment={"PLACE": str(root)})
            outcomes.append((comparable(run(context, given), ignore), snapshot(root)))
        our_result, real_result = outcomes[0][0], outcomes[1][0]
        if "msg" in our_result and "msg" in real_result:
            assert mean_the_same(our_result.pop("msg"), real_result.pop("msg"))
        if "details" in our_result and "details" in real_result:  # both name the clause of a mode that is wrong
            assert f"'{real_result.pop('details').rpartition(': ')[2]}'" in our_result.pop("details")
        assert outcomes[0][0] == outcomes[1][0]
        assert outcomes[0][1] == outcomes[1][1]

    target = local_target(base, python=os.environ.get("HOST_PYTHON", sys.executable))
    return compare


# Our messages are our own. These phrases are in both, since playbooks match on them.
SHARED_PHRASES = (
    "already exists as a",
    "does not exist",
    "failed to look up group",
    "failed to look up user",
    "failed to validate",
    "File not found",
    "is a directory",
    "is absent",
    "is not empty",
    "line is required",
    "not found",
    "refusing to convert",
    "recurse option requires state",
    "src is required",
    "src option requires state",
    "Unable to change directory",
    "validate must contain %s",
    "would be created",
    "would have run",
)
# For the rest, a mark of the real message, and one of ours for the same cause.
SAME_CAUSE = (
    ("Task failed", ""),  # the real module crashed
    ("is directory, cannot", "is a directory, where"),
    ("is link, cannot", "is a link, where"),
    ("octal or symbolic", "neither octal"),
    ("obtaining timestamp", "a time in the format"),
    ("Error while updating", "Could not set the times"),
    ("could not touch", "Could not create"),
    ("issue creating", "Could not create the directory"),
    ("Error creating", "Could not create the directory"),
    ("Error while linking", "Could not link"),
    ("Error while replacing", "Could not link"),
    ("Cannot link", "refusing to convert"),
    ("rmtree failed", "Could not remove the directory"),
    ("one of line", "which lines to remove"),
    ("Failed to get information", "Could not look at"),
)


def mean_the_same(ours, theirs):
    if ours == theirs.replace("ownership, perms or SE linux context", "owner, group or mode"):
        return True
    if any(phrase in ours and phrase in theirs for phrase in SHARED_PHRASES):
        return True
    return any(their_mark in theirs and our_mark in ours for their_mark, our_mark in SAME_CAUSE)


def comparable(result, ignore):
    dropped = {
        "invocation",
        "exception",
        "ansible_facts",
        "warnings",
        "stdout_lines",
        "stderr_lines",
        "reason",
        *ignore,
    }
    result = {"changed": False} | {key: value for key, value in result.items() if key not in dropped}
    return steady(result, ignore)


def steady(value, ignore):
    if isinstance(value, dict):
        return {key: steady(each, ignore) for key, each in value.items() if key not in ignore}
    if isinstance(value, list):
        return [steady(each, ignore) for each in value]
    if isinstance(value, float) and value > 1_600_000_000:
        return "recent"
    return without_stamp(value) if isinstance(value, str) else value


def real(name):
    return native.real_module(name).run


TIME = one("now", "preserve", "200102030405.06", "yesterday")


@examples(100)
@given(
    tree=trees(NOT_A_FILE | one(b"text\n")),
    args=st.one_of(
        arguments(
            {"path": one("@/it", "@/it", "$PLACE/it", "@/it/a/b", "@/folder", "@/it/")},
            OWNERS | {"recurse": FLAG, "modification_time": TIME, "access_time": TIME},
            state=one("absent", "directory", "file", "touch"),
            mode=MODE,
            follow=FLAG,
        ),
        arguments(
            {
                "dest": one("@/it", "@/it", "@/folder"),
                "state": one("link", "hard"),
                "src": one("@/other", "@/folder/inner", "@/folder", "@/nowhere"),
            },
            OWNERS | {"mode": MODE},
            force=FLAG,
            follow=FLAG,
        ),
        arguments({"path": one("@/folder", "@/it"), "recurse": one(True), "mode": MODE}, OWNERS, follow=FLAG),
    ),
    check=SELDOM,
    diff=st.booleans(),
)
def test_file(compare, tree, args, check, diff):
    # Where a hard link replaces a symbolic one, the real module sets the attributes of the old link's target.
    assume(not (args.get("state") == "hard" and tree.get("it", [()])[0][:1] == ("link",)))
    assume(not (LATER_VERSION and args.get("path", "").startswith("@/it/")))
    # It also leaves a temporary file behind when it links a file to itself.
    assume((args.get("state"), args.get("dest"), args.get("src")) != ("hard", "@/folder", "@/folder/inner"))
    compare(files.FILE.run, real("file"), tree, args, check, diff)


PLACE = one("EOF", "BOF", r"^\[part", "^b=", "^a", "nothing")
LINE = one("a=1", "a=3", "b=1", "", "c=é", "a=1\n")
LINE_RARE = OWNERS | {"mode": MODE, "backup": FLAG, "validate": one("grep -q a=1 %s", "true %s", "true")}
LINE_PATH = {"path": one("@/it", "@/it", "@/it", "@/it", "@/new/it")}
SEARCH = one(
    {}, {"regexp": "^a="}, {"regexp": "=1$"}, {"regexp": "^z"}, {"search_string": "a=1"}, {"search_string": "z"}
)


@examples(40)
@given(
    tree=trees(one(None, b"text", ("link", "other"), ("link", "folder"), ("link", "nowhere"), ("dir",))),
    args=arguments(
        {"path": one("@/it"), "state": one("link"), "force": FLAG, "follow": FLAG},
        OWNERS | {"modification_time": TIME},
        src=one("other", "folder", "@/other", "nowhere"),
        mode=one("0711"),
    ),
    check=SELDOM,
)
def test_symbolic_links(compare, tree, args, check):
    compare(files.FILE.run, real("file"), tree, args, check, diff=True)


@examples(40)
@given(what=one(b"", ("dir",)), start=st.integers(0, 0o7777), clauses=st.lists(CLAUSE, min_size=1, max_size=3))
def test_symbolic_modes(compare, what, start, clauses):
    compare(files.FILE.run, real("file"), {"it": (what, start)}, {"path": "@/it", "mode": ",".join(clauses)})


@examples(100)
@given(
    text=TEXT,
    line=one("a=1", "b=1", "", "a=1\n"),
    search=st.just({}) | SEARCH,
    place=st.dictionaries(one("insertafter", "insertbefore"), PLACE, max_size=1),
    first=st.booleans(),
)
def test_where_lineinfile_puts_a_line(compare, text, line, search, place, first):
    assume(not (LATER_VERSION and b"\r" in text))
    args = {"path": "@/it", "line": line, "firstmatch": first, **search, **place}
    compare(files.LINEINFILE.run, real("lineinfile"), {"it": (text, None)}, args)


@examples(60)
@given(
    tree=trees(TEXT | NOT_A_FILE),
    args=st.one_of(
        arguments(LINE_PATH | {"line": LINE}, LINE_RARE, insertafter=PLACE, firstmatch=FLAG, create=FLAG),
        arguments(LINE_PATH | {"line": LINE}, LINE_RARE, insertbefore=PLACE, firstmatch=FLAG, create=FLAG),
        arguments(LINE_PATH | {"state": one("absent")}, LINE_RARE, line=LINE),
        arguments(
            LINE_PATH | {"backrefs": one(True), "regexp": one("^(a)=(.)", "(z)"), "line": one(r"\1=9", "a=1")},
            firstmatch=FLAG,
        ),
    ),
    search=SEARCH,
    check=SELDOM,
    diff=st.booleans(),
)
def test_lineinfile(compare, tree, args, search, check, diff):
    assume(not (LATER_VERSION and "\\r" in repr(tree)))
    compare(files.LINEINFILE.run, real("lineinfile"), tree, args if "regexp" in args else search | args, check, diff)


@examples(30)
@given(
    tree=trees(NOT_A_FILE | one(b"", b"text\n", b"#!/bin/sh\n", "é".encode() * 9, b"\0\1\2", b'{"a": 1}')),
    args=arguments(
        {"path": one("@/it", "@/it", "@/it/x", "/dev/null", "/proc/version", "@/it/")},
        {"get_checksum": FLAG, "get_mime": FLAG, "get_attributes": FLAG, "checksum_algorithm": one("md5", "sha256")},
        follow=FLAG,
    ),
)
def test_stat(compare, tree, args):
    def on_the_same_files(context, args):
        ours, theirs = files.STAT.run(context, args), real("stat")(context, args)
        added = theirs.get("stat", {}).keys() - ours.get("stat", {}).keys() if LATER_VERSION else ()
        assert comparable(ours, ["atime"]) == comparable(theirs, ["atime", *added])
        return {}

    compare(on_the_same_files, lambda *_: {}, tree, args)


@pytest.mark.parametrize("letters", ["suSDdAtT", "d", "P"])
def test_inode_flags(tmp_path, letters):
    if not shutil.which("chattr") or subprocess.run(["chattr", "+" + letters, tmp_path], check=False).returncode:
        pytest.skip("these flags cannot be set here")
    context = Context(local_target(), tmp_path)
    ours = files.STAT.run(context, {"path": str(tmp_path)})["stat"]
    theirs = real("stat")(context, {"path": str(tmp_path)})["stat"]
    assert set(letters) <= set(ours["attr_flags"])
    assert (ours["attr_flags"], ours["attributes"]) == (theirs["attr_flags"], theirs["attributes"])


@examples(10)
@given(tree=trees(NOT_A_FILE | st.binary(max_size=20)), name=one("src", "path"))
def test_slurp(compare, tree, name):
    compare(files.SLURP.run, real("slurp"), tree, {name: "@/it"})


@pytest.mark.parametrize("args", [{}, {"data": "hello"}, {"data": 3}])
def test_ping(compare, args):
    compare(probes.PING.run, real("ping"), {}, args)


@examples(50)
@given(
    tree=trees(one(None, b"")),
    what=st.one_of(
        # The real module fails now and then if a command does not read its input.
        st.fixed_dictionaries({"cmd": one("cat", "wc -c"), "stdin": one("in", "two\nlines\n", "", 5)}),
        st.fixed_dictionaries(
            {
                "_raw_params": one(
                    "cat",
                    "echo $PLACE '~' \"a  b\" $UNSET",
                    "printf 'a\\r\\n\\n'",
                    "false",
                    "no-such-program",
                    "ls it",
                    "touch made",
                    "./other",
                    "sh -c 'kill $$'",
                )
            },
            optional={"_uses_shell": st.booleans()},
        ),
        st.fixed_dictionaries(
            {"argv": one(["echo", "${PLACE}", 1, "~/x"], "echo,a b")}, optional={"expand_argument_vars": FLAG}
        ),
        st.fixed_dictionaries(
            {"cmd": one("echo $0; pwd >&2"), "_uses_shell": one(True)}, optional={"executable": one("/bin/bash")}
        ),
    ),
    args=arguments(
        {"chdir": one("@", "@", "@/folder", "@/nowhere")},
        {"creates": one("it", "@/i*", "@/nowhere"), "removes": one("it", "$PLACE/ot?er")},
        stdin_add_newline=FLAG,
        strip_empty_ends=FLAG,
    ),
    check=SELDOM,
)
def test_command(compare, tree, what, args, check):
    compare(command.COMMAND.run, real("command"), tree, what | args, check, ignore=("start", "end", "delta"))


COPY_RARE = OWNERS | {
    "backup": FLAG,
    "force": FLAG,
    "directory_mode": one("0700"),
    "validate": one("true %s", "false %s"),
}
COPY_TREES = trees(NOT_A_FILE | one(b"other\n", b"text\n"))
DESTINATION = one("@/it", "@/it", "@/it", "@/it/", "@/folder", "@/new/sub/", "@/new/file")
COPY_MODE = one("preserve", "0600", 0o755, "u+x", "g=u,o=")


def is_link_lost(tree, args):
    """The real module replaces a link by an empty file before it validates. We leave the link alone."""
    return args.get("validate") == "false %s" and tree.get("it", [()])[0][:1] == ("link",)


@examples(60)
@given(
    tree=COPY_TREES,
    args=arguments(
        {"src": one("@/other", "@/other", "@/folder/out", "@/nowhere"), "dest": DESTINATION, "remote_src": one(True)},
        COPY_RARE,
        mode=COPY_MODE,
        follow=FLAG,
    ),
    check=SELDOM,
)
def test_copy_on_the_host(compare, tree, args, check):
    # The real module empties a link that is copied onto itself.
    assume(
        args["src"] != "@/folder/out" or not (args["dest"] == "@/folder" or ("link", "folder") in tree.get("it", ()))
    )
    assume(not is_link_lost(tree, args))
    # Before it validates, the real module gives the mode and the owner to the source itself.
    if args.keys() & {"mode", "owner", "group"}:
        args.pop("validate", None)
    compare(files.COPY.run, real("copy"), tree, args, check)


@examples(40)
@given(
    tree=COPY_TREES,
    args=arguments({"src": one("@/other"), "dest": DESTINATION}, COPY_RARE, mode=COPY_MODE, follow=FLAG),
    check=SELDOM,
    diff=st.booleans(),
)
def test_copy_from_the_controller(compare, tree, args, check, diff):
    """The one round trip against the long way: the real stat, then the real copy or the real file."""

    if "no-such" in str(args):  # the failure would name a temporary file
        args.pop("validate", None)

    assume(not is_link_lost(tree, args))

    def the_long_way(context, args):
        context.run_module = lambda name, args: real(name.rpartition(".")[2])(context, args)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(native, "is_native", lambda context, name: False)
            return Copy().run(context)

    compare(lambda context, args: Copy().run(context), the_long_way, tree, args, check, diff, ignore=("src",))
