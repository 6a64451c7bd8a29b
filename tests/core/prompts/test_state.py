"""The rules of asking, on the pure state machine. `Harness` plays the workers and the front end."""

import itertools

import pytest
from msgspec.structs import replace

from callboard.core.commands import Answer, Decline, UsePrevious
from callboard.core.events import QuestionAsked, QuestionClosed
from callboard.core.prompts.keyring import Keyring
from callboard.core.prompts.messages import Ask, Grant, LockStep, Refusal
from callboard.core.prompts.state import HostWaits, PromptState
from callboard.core.questions import Question, QuestionKind, Verdict


def sudo(host, user="amy"):
    return Question(QuestionKind.BECOME, host, user, method="sudo")


def ssh(host, address):
    return Question(QuestionKind.SSH_PASSWORD, host, "amy", address)


def vault(host, vault_id="default"):
    return Question(QuestionKind.VAULT, host, subject=vault_id)


class Harness:
    def __init__(self, **options):
        # A stand-in envelope is its own password.
        self.state = PromptState(
            Keyring(lambda envelope, password: envelope == password.encode()), **{"can_ask": True} | options
        )
        self.tickets = itertools.count(1)
        self.asks, self.replies, self.dialogs, self.closed, self.waiting = {}, {}, {}, [], set()

    @property
    def dialog(self):
        (only,) = self.dialogs.values()
        return only

    def step(self):
        while effects := self.state.advance():
            for effect in effects:
                if isinstance(effect, QuestionAsked):
                    self.dialogs[effect.id] = effect
                elif isinstance(effect, QuestionClosed):
                    del self.dialogs[effect.id]
                    self.closed.append(effect.how)
                elif isinstance(effect, HostWaits):
                    (self.waiting.add if effect.waiting else self.waiting.remove)(effect.host)
                elif isinstance(effect.reply, LockStep):
                    ask = self.asks[effect.ticket[1]]
                    self.state.submit(0, replace(ask, took_lock=effect.reply is LockStep.TAKE))
                else:
                    self.replies[self.asks[effect.ticket[1]].host] = (effect.ticket, effect.reply)

    def ask(self, *questions, **fields):
        for question in questions:
            ask = Ask(next(self.tickets), question.host, question, **fields)
            self.asks[ask.ticket] = ask
            self.state.submit(0, ask)
        self.step()

    def command(self, command):
        self.state.handle(command)
        self.step()

    def answer(self, value, for_all=True, title=""):
        (number,) = [number for number, dialog in self.dialogs.items() if title in dialog.title]
        self.command(Answer(number, value, for_all))

    def sent(self):
        return {host: reply.value for host, (_, reply) in self.replies.items() if isinstance(reply, Grant)}

    def refused(self):
        return {host: str(reply.error()) for host, (_, reply) in self.replies.items() if isinstance(reply, Refusal)}

    def report(self, verdict, *hosts):
        for host in hosts:
            self.state.close_ticket(self.replies.pop(host)[0], verdict)
            self.step()

    def accept(self, *hosts):
        self.report(Verdict.ACCEPTED, *hosts)

    def reject(self, *hosts):
        for host in hosts:
            ask = self.asks[self.replies[host][0][1]]
            self.report(Verdict.REJECTED, host)
            self.ask(ask.question, after_preset=ask.after_preset)

    def prove(self, question, value):
        self.ask(question)
        self.answer(value)
        self.accept(question.host)


@pytest.fixture
def harness():
    return Harness()


def test_equal_questions_share_a_dialog_and_the_answer_is_proven_on_one_host(harness):
    harness.ask(sudo("a"), sudo("b"))
    first = harness.dialog
    harness.ask(sudo("c"))
    assert (harness.dialog.id, harness.dialog.hosts) == (first.id, ("a", "b", "c"))
    assert (first.title, first.shareable, first.rejected) == ("sudo password for amy on a", True, False)
    assert harness.waiting == {"a", "b", "c"}
    harness.answer("right")
    harness.ask(sudo("d"))
    assert harness.sent() == {"a": "right"}
    assert harness.replies["a"][1].trial
    harness.accept("a")
    assert harness.sent() == dict.fromkeys("bcd", "right")
    assert not any(grant.trial for _, grant in harness.replies.values())
    assert not harness.dialogs and not harness.waiting


def test_a_rejected_answer_is_asked_again_and_never_tried_again(harness):
    harness.ask(*map(sudo, "abc"))
    harness.answer("typo")
    harness.reject("a")
    assert (harness.dialog.title, harness.dialog.rejected, harness.dialog.caution) == (
        "sudo password for amy on a",
        True,
        "",
    )
    harness.answer("typo")
    assert harness.sent() == {}
    assert harness.dialog.rejected and "not sent again" in harness.dialog.caution
    harness.answer("another")
    harness.reject("a")
    assert "lock the account" in harness.dialog.caution
    harness.answer("right")
    assert harness.sent() == {"a": "right"}


def test_a_later_host_is_not_told_of_a_typo_that_was_given_up_on(harness):
    harness.ask(sudo("a"))
    harness.answer("typo")
    harness.reject("a")
    harness.command(Decline(harness.dialog.id))
    harness.ask(sudo("b"))
    assert (harness.dialog.title, harness.dialog.rejected) == ("sudo password for amy on b", False)


def test_an_empty_password_costs_no_attempt(harness):
    harness.ask(sudo("a"))
    harness.answer("")
    assert harness.sent() == {} and harness.dialog.hosts == ("a",)


def test_an_untried_answer_is_used_after_a_reconnect(harness):
    harness.ask(ssh("a", "a"))
    harness.answer("right")
    harness.report(Verdict.UNTRIED, "a")
    harness.ask(ssh("a", "a"))
    assert harness.sent() == {"a": "right"} and not harness.dialogs


def test_an_answer_for_one_host_goes_nowhere_else(harness):
    harness.ask(sudo("a"), sudo("b"))
    harness.answer("only-a", for_all=False)
    harness.accept("a")
    assert harness.sent() == {} and harness.dialog.title == "sudo password for amy on b"
    harness.answer("the-rest")
    harness.accept("b")
    harness.ask(sudo("a"), sudo("c"))
    assert harness.sent() == {"a": "only-a", "c": "the-rest"}


def test_a_proven_password_that_fails_is_held_back_until_released(harness):
    harness.prove(sudo("a"), "usual")
    harness.ask(sudo("odd"))
    harness.reject("odd")
    own = harness.dialog
    assert (own.rejected, own.shareable, own.offer_previous) == (True, False, False)
    assert "lock the account" in own.caution

    harness.ask(sudo("a"), sudo("b"), sudo("c"))
    assert harness.sent() == {"a": "usual"}
    harness.answer("special", title="on odd")
    harness.accept("a", "odd")
    assert harness.sent() == {}
    held = harness.dialog
    assert (held.hosts, held.rejected, held.offer_previous) == (("b", "c"), False, True)
    assert "worked on a but not on odd" in held.caution
    harness.command(UsePrevious(held.id))
    assert harness.sent() == {"b": "usual", "c": "usual"}


def test_hosts_that_rejected_one_password_share_the_next_one_at_a_time(harness):
    harness.prove(sudo("a"), "usual")
    harness.ask(*map(sudo, "xyz"))
    harness.reject("x", "y", "z")
    assert harness.dialog.hosts == ("x", "y", "z") and harness.dialog.shareable
    harness.answer("second")
    harness.accept("x")
    assert harness.sent() == {"y": "second"}
    harness.reject("y")
    assert harness.sent() == {}
    assert {dialog.hosts: dialog.offer_previous for dialog in harness.dialogs.values()} == {("y",): False, ("z",): True}


def test_a_jump_host_keeps_its_password_when_the_host_behind_it_has_another(harness):
    harness.prove(ssh("a", "jump"), "outer")
    harness.ask(ssh("a", "a"))
    harness.reject("a")
    harness.answer("inner")
    harness.accept("a")
    harness.ask(ssh("b", "jump"))
    assert harness.sent() == {"b": "outer"}


def test_hosts_on_one_address_are_still_held_back(harness):
    harness.prove(ssh("a", "127.0.0.1"), "usual")
    harness.ask(ssh("b", "127.0.0.1"))
    harness.reject("b")
    harness.ask(ssh("c", "127.0.0.1"))
    assert harness.sent() == {}


def test_no_secret_crosses_to_another_kind_or_login(harness):
    harness.prove(sudo("a"), "for-sudo")
    harness.ask(vault("v"), envelope=b"for-vault")
    harness.answer("for-vault")
    del harness.replies["v"]
    harness.ask(
        ssh("a", "a"),
        sudo("b", user="bob"),
        replace(sudo("c"), method="su"),
        Question(QuestionKind.HOST_PROMPT, "d", "amy", words="sudo password for amy on a"),
        Question(QuestionKind.PASSPHRASE, "e", subject="/key"),
    )
    assert harness.sent() == {}
    assert [dialog.title for dialog in harness.dialogs.values()] == [
        "ssh password for amy on a",
        "sudo password for bob on b",
        "su password for amy on c",
        "question from d",
        "passphrase for /key",
    ]


def test_a_passphrase_serves_every_host_that_uses_the_key(harness):
    harness.ask(*(Question(QuestionKind.PASSPHRASE, host, subject="/key") for host in "ab"))
    assert not harness.dialog.shareable
    harness.answer("typo")
    harness.reject("a")
    assert harness.dialog.rejected and not harness.dialog.caution
    harness.answer("right", for_all=False)
    (first,) = harness.sent()
    harness.accept(first)
    assert list(harness.sent().values()) == ["right"]


def test_one_time_codes_are_neither_merged_nor_reused(harness):
    code = Question(QuestionKind.HOST_PROMPT, "a", words="Code:")
    harness.ask(code, replace(code, host="b"))
    harness.answer("111111", title="from a")
    assert harness.sent() == {"a": "111111"}
    harness.command(Decline(harness.dialog.id))
    harness.reject("a")
    assert harness.dialog.rejected
    harness.answer("222222")
    harness.accept("a")
    harness.ask(code)
    assert harness.sent() == {} and not harness.dialog.rejected


def test_declining_fails_only_those_that_wait(harness):
    harness.ask(sudo("a"), sudo("b"), sudo("c", user="bob"))
    harness.command(Decline(min(harness.dialogs)))
    assert harness.refused() == dict.fromkeys("ab", "No password for sudo: the question was declined.")
    harness.ask(sudo("d"))
    assert [dialog.hosts for dialog in harness.dialogs.values()] == [("c",), ("d",)]


def test_a_dead_worker_takes_its_questions_and_its_trial_with_it(harness):
    harness.ask(sudo("a"))
    late = Answer(harness.dialog.id, "late")
    harness.state.forget_worker(0)
    harness.step()
    assert (harness.dialogs, harness.closed, harness.waiting) == ({}, ["withdrawn"], set())
    harness.command(late)
    harness.ask(sudo("b"))
    harness.answer("right")
    harness.state.forget_worker(0)
    harness.ask(sudo("c"))
    assert harness.sent() == {"b": "right", "c": "right"} and harness.replies["c"][1].trial


def test_the_holder_of_the_lock_never_waits_for_a_host_that_waits_for_the_lock():
    state = Harness().state
    state.passwords.give(QuestionKind.SSH_PASSWORD, "given")
    state.submit(0, Ask(1, "a", ssh("a", "a")))
    assert [effect.reply for effect in state.advance()] == [LockStep.TAKE]
    state.submit(1, Ask(2, "b", ssh("b", "b"), trials=(1,)))
    assert [(effect.ticket, effect.reply) for effect in state.advance()] == [((1, 2), Grant("given", trial=True))]
    state.close_ticket((1, 2), Verdict.REJECTED)
    state.submit(0, Ask(1, "a", ssh("a", "a"), took_lock=True))
    assert [effect.reply for effect in state.advance()] == [LockStep.DROP]


def test_a_host_key_is_remembered_by_its_fingerprint(harness):
    key = Question(QuestionKind.HOST_KEY, "a", subject="10.0.0.1", fingerprint="SHA256:one")
    harness.ask(key, replace(key, host="alias"))
    assert harness.dialog.title == "fingerprint of 10.0.0.1, to reach a"
    harness.answer("yes")
    harness.ask(replace(key, host="again"), replace(key, host="changed", fingerprint="SHA256:two"))
    assert harness.sent() == dict.fromkeys(["a", "alias", "again"], "yes")
    harness.answer("no")
    assert "Host key verification failed" in harness.refused()["changed"]


def test_vault_passwords_are_checked_at_once_and_kept(harness):
    harness.ask(vault("a"), vault("b"), envelope=b"one")
    harness.ask(vault("c"), envelope=b"two")
    harness.ask(vault("d", "prod"), envelope=b"three")
    assert [dialog.title for dialog in harness.dialogs.values()] == ["vault password", "vault password for prod"]
    harness.answer("three", title="prod")
    harness.answer("wrong")
    assert harness.dialog.rejected
    harness.answer("one ")
    assert (harness.dialog.hosts, harness.dialog.rejected) == (("c",), False)
    harness.ask(vault("e"), envelope=b"one")
    assert harness.sent() == {"a": "one", "b": "one", "d": "three", "e": "one"}


def test_a_vault_password_typed_ahead_is_called_rejected_when_it_fails(harness):
    harness.ask(vault(""))
    harness.answer("typo")
    harness.ask(vault("a"), envelope=b"right")
    assert harness.dialog.rejected


def test_a_flag_is_proven_first_and_with_nobody_to_ask_a_typo_is_one_attempt():
    harness = Harness(can_ask=False)
    harness.state.passwords.give(QuestionKind.BECOME, "typo")
    harness.ask(sudo("a"), sudo("b"), sudo("c", user="bob"))
    assert harness.sent() == {"a": "typo"}
    harness.reject("a")
    refused = harness.refused()
    assert set(refused) == {"a", "b", "c"}
    assert all("Incorrect sudo password" in text and "--become-password-file" in text for text in refused.values())
    assert "rejected on a, so it was not tried here" in refused["b"]


def test_a_rejected_variable_is_not_followed_by_the_flag(harness):
    harness.state.passwords.give(QuestionKind.BECOME, "flag")
    harness.ask(sudo("a"), after_preset=True)
    assert harness.sent() == {} and harness.dialog.rejected


@pytest.mark.parametrize(
    ("question", "remedy"),
    [
        (sudo("a"), "ansible_become_password"),
        (ssh("a", "a"), "--connection-password-file"),
        (vault("a"), "--vault-password-file"),
        (Question(QuestionKind.PASSPHRASE, "a", subject="/key"), "ssh-agent"),
        (Question(QuestionKind.HOST_KEY, "a", fingerprint="SHA256:x"), "known_hosts"),
        (Question(QuestionKind.VARIABLE, "a", subject="name"), "--extra-vars"),
    ],
)
def test_no_prompt_names_what_supplies_the_answer(question, remedy):
    harness = Harness(no_prompt=True)
    harness.ask(question)
    assert "--no-prompt" in harness.refused()["a"] and remedy in harness.refused()["a"]
    assert not harness.dialogs and not harness.replies["a"][1].nobody


def test_defaults_and_choices(harness):
    harness.ask(Question(QuestionKind.VARIABLE, "a", subject="name", default="usual"))
    harness.answer("")
    harness.ask(Question(QuestionKind.STEP, "b", choices=("yes", "no")))
    harness.answer("maybe")
    harness.answer("no")
    assert harness.sent() == {"a": "usual", "b": "no"}


def test_another_run_keeps_only_what_was_proven(harness):
    harness.prove(sudo("a"), "proven")
    harness.ask(sudo("b", user="bob"))
    harness.answer("unproven")
    again = Harness()
    again.state.passwords = harness.state.passwords.proven_only()
    again.ask(sudo("c"), sudo("b", user="bob"))
    assert again.sent() == {"c": "proven"}
