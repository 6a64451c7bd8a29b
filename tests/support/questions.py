"""One table of questions for both renderers: every line that each shows, the keys pressed, and what they send."""

from dataclasses import dataclass

from callboard.core import events as e
from callboard.core.commands import Answer, Decline, ResolveHold, ResolveProposal, Stop, UsePrevious
from callboard.core.prompts import wording
from callboard.core.questions import Question
from callboard.core.questions import QuestionKind as Kind
from support.terminal import CTRL_R, ENTER, ESCAPE, TAB

TASK = e.TaskInfo(5, "Check config", "command")


@dataclass
class Case:
    name: str
    events: list  # none for the offer to stop, which Ctrl-C brings up
    plain: list[str]
    on_screen: list[str]  # none for a held host, whose keys are the board's
    keys: str
    commands: list
    ends_with_enter: bool = False  # in plain mode


def asked(question, number=1, **fields):
    return e.QuestionAsked(number, question, wording.title(question), **fields)


def cases(name, events, plain, on_screen, **answers):
    return [Case(f"{name}-{how}", events, plain, on_screen, *answer) for how, answer in answers.items()]


def host_key(number, host):
    question = Question(Kind.HOST_KEY, host, subject=f"{host}.lan", method="ED25519", fingerprint=f"SHA256:{number}")
    return asked(question, number, hosts=(host,))


SUDO = Question(Kind.BECOME, "db-01", "deploy", method="sudo")
STEP = Question(Kind.STEP, words="Perform task: hello", hidden=False, choices=("yes", "no", "continue"))
PREVIEWS = (
    e.Preview(("web-01", "web-02"), ({"before": "off\n", "after": "on\n"},)),
    e.Preview(("db-01",), note="This task has no check mode.", arguments=({"cmd": "rm -r old", "chdir": "/srv"},)),
    e.Preview(("db-02",)),
)

CASES = [
    *cases(
        "become",
        [asked(SUDO, hosts=("db-01",), shareable=True)],
        [
            "For every host with that login.",
            "[Enter] answer  [Tab] for whom  [Esc] decline",
            "sudo password for deploy on db-01:",
        ],
        [
            "sudo password for deploy on db-01",
            "● every host with that login  ○ db-01 only",
            "Enter answer  Tab for whom  Esc decline",
        ],
        answered=(f"a{CTRL_R}b{ENTER}", [Answer(1, "ab")]),
        for_one=(f"a{TAB}b{ENTER}", [Answer(1, "ab", for_all=False)]),
        declined=(f"a{ESCAPE}", [Decline(1)]),
    ),
    *cases(
        "rejected",
        [asked(SUDO, hosts=("db-01", "db-02"), rejected=True, caution="It may lock.", offer_previous=True)],
        [
            "2 hosts waiting: db-01, db-02",
            "The last answer was rejected.",
            "It may lock.",
            "[Enter] answer  [Ctrl-R] send the earlier one  [Esc] decline",
            "sudo password for deploy on db-01:",
        ],
        [
            "sudo password for deploy on db-01",
            "2 hosts waiting: db-01, db-02",
            "✗ The last answer was rejected.",
            "! It may lock.",
            "Enter answer  Ctrl-R send the earlier one  Esc decline",
        ],
        resent=(CTRL_R, [UsePrevious(1)]),
    ),
    *cases(
        "ssh",
        [asked(Question(Kind.SSH_PASSWORD, "db-01", "deploy", "bastion"), hosts=("db-01",))],
        ["[Enter] answer  [Esc] decline", "ssh password for deploy on bastion, to reach db-01:"],
        ["ssh password for deploy on bastion, to reach db-01", "Enter answer  Esc decline"],
        answered=(f"x{ENTER}", [Answer(1, "x")]),
    ),
    *cases(
        "passphrase",
        [asked(Question(Kind.PASSPHRASE, "a", subject="id_rsa"), hosts=("a",))],
        ["1 host waiting: a", "[Enter] answer  [Esc] decline", "passphrase for id_rsa:"],
        ["passphrase for id_rsa", "1 host waiting: a", "Enter answer  Esc decline"],
        answered=(f"x{ENTER}", [Answer(1, "x")]),
    ),
    *cases(
        "code",
        [asked(Question(Kind.HOST_PROMPT, "db-01", words="Welcome\n\x1b[2JCode:"))],
        ["db-01 says: Welcome", "db-01 says: Code:", "[Enter] answer  [Esc] decline", "question from db-01:"],
        ["question from db-01", "db-01 says:", "│ Welcome", "│ Code:", "Enter answer  Esc decline"],
        answered=(f"42{ENTER}", [Answer(1, "42")]),
    ),
    *cases(
        "vault",
        [asked(Question(Kind.VAULT, subject="prod"))],
        ["[Enter] answer  [Esc] decline", "vault password for prod:"],
        ["vault password for prod", "The password is demo.", "Enter answer  Esc decline"],
        answered=(f"x{ENTER}", [Answer(1, "x")]),
    ),
    *cases(
        "variable",
        [asked(Question(Kind.VARIABLE, subject="tag", words="Release", hidden=False, default="2.4"))],
        ["[Enter] answer (empty takes the default)  [Esc] decline", "Release [2.4]:"],
        ["value for tag", "Release", "2.4", "Enter answer (empty takes the default)  Esc decline"],
        empty=(ENTER, [Answer(1, "")]),
    ),
    *cases(
        "private",
        [asked(Question(Kind.VARIABLE, subject="pin", words="PIN", confirm=True, default="1234"))],
        ["[Enter] answer (empty takes the default)  [Esc] decline", "PIN:"],
        ["value for pin", "PIN", "Enter answer (empty takes the default)  Esc decline"],
        confirmed=(f"1{ENTER}2{ENTER}3{ENTER}3{ENTER}", [Answer(1, "3")]),
    ),
    *cases(
        "pause",
        [asked(Question(Kind.PAUSE, subject="Look first", hidden=False))],
        ["[Look first]", "[Enter] continue  [Esc] abort", "Press enter to continue:"],
        ["pause  Look first", "Press enter to continue", "Enter continue  Esc abort"],
        aborted=(ESCAPE, [Decline(1)]),
    ),
    *cases(
        "countdown",
        [asked(Question(Kind.PAUSE, subject="Warm up", words="Caches fill", seconds=90))],
        ["[Warm up]", "Caches fill", "01:30 to go  [Enter] continue now  [Esc] abort"],
        ["pause  Warm up", "Caches fill", "─" * 30 + "  01:30 to go", "Enter continue now  Esc abort"],
        cut_short=(f"c{ENTER}", [Answer(1, "")]),
    ),
    *cases(
        "step",
        [asked(STEP)],
        ["Perform task: hello (N)o/(y)es/(c)ontinue:"],
        ["step", "Perform task: hello", "y run it  n/Enter skip it  c run it and all the rest  Esc decline"],
        yes=("y", [Answer(1, "yes")], True),
        rest=("c", [Answer(1, "continue")], True),
        default=(ENTER, [Answer(1, "no")]),
    ),
    *cases(
        "host_keys",
        [host_key(1, "a"), host_key(2, "b")],
        [
            "New ED25519 key, fingerprint of a.lan, to reach a: SHA256:1",
            "New ED25519 key, fingerprint of b.lan, to reach b: SHA256:2",
            "Accept a key only if its fingerprint is the one that you expect.",
            "[y] accept a  [a] accept all 2  [n] decline a  [Esc] decline all",
        ],
        [
            "2 new host keys  a (a.lan)  ED25519",
            "Accept a key only if its fingerprint is the one that you expect.",
            "▌a (a.lan)  SHA256:1",
            "b (b.lan)  SHA256:2",
            "y accept a  a accept all 2  n decline a  Esc decline all",
        ],
        accepted=(f"{ENTER}a", [Answer(1, "yes"), Answer(2, "yes")]),
        declined=(ESCAPE, [Decline(1), Decline(2)]),
    ),
    *cases(
        "proposal",
        [e.ChangeProposed(1, TASK.id, PREVIEWS)],
        [
            "Apply this change?  Check config",
            "2 hosts: web-01, web-02",
            *("--- before", "+++ after", "@@ -1 +1 @@", "-off", "+on"),
            "1 host: db-01",
            *("This task has no check mode.", "$ rm -r old", "chdir: /srv"),
            "1 host: db-02",
            "It would change, and gives no diff.",
            "[a] apply  [s] skip  [h] choose hosts  [r] apply all the rest:",
        ],
        [
            "Apply this change?  Check config",
            "◆ 2 hosts  web-01, web-02",
            *("@@ line 1", "-off", "+on"),
            "◆ 1 host  db-01",
            *("This task has no check mode.", "$ rm -r old", "chdir: /srv"),
            "◆ 1 host  db-02",
            "It would change, and gives no diff.",
            "a apply  s skip  h choose hosts  r apply all the rest  ↑↓ scroll",
        ],
        applied=(f"{ESCAPE}na", [ResolveProposal(1, apply=True)]),
        skipped=(f"{ENTER}ys", [ResolveProposal(1, apply=False)]),
        the_rest=("ray", [ResolveProposal(1, apply=True, and_the_rest=True)]),
        not_the_rest=("rnya", [ResolveProposal(1, apply=True)]),
    ),
    *cases(
        "held",
        [e.HostHeld("db-02", TASK.id, e.Status.FAILED, {"msg": "It broke.", "stderr": "why\n"}, "cmd: nginx -t\n")],
        [
            "db-02 is held at 'Check config': failed",
            "It broke.",
            "why",
            "[r] retry  [s] skip  [x] fail  [a] arguments  [v] variables  [e] edit:",
        ],
        [],
        retried=("r", [ResolveHold("db-02", "retry")]),
        skipped=("s", [ResolveHold("db-02", "skip")]),
        failed=("x", [ResolveHold("db-02", "fail")]),
    ),
    *cases(
        "stop",
        [],
        [
            "Stop the run?",
            "You get the recap either way.",
            "[y/Enter] stop after the running tasks  [Ctrl-C] stop now  [n/Esc] keep going:",
        ],
        [
            "Stop the run?",
            "It has 12 tasks running. You get the recap either way.",
            "y/Enter stop after the running tasks  Ctrl-C stop now  n/Esc keep going",
        ],
        taken=(ENTER, [Stop()]),
        refused=("n", []),
    ),
]
