"""The rules of asking, on the pure state machine. `Office` plays the workers and the front end."""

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


class Office:
    def __init__(self, **options):
        # A stand-in envelope is its own password.
        self.desk = PromptState(
            Keyring(lambda envelope, password: envelope == password.encode()), **{"can_ask": True} | options
        )
        self.tickets = itertools.count(1)
        self.asks, self.replies, self.dialogs, self.closed, self.waiting = {}, {}, {}, [], set()

    @property
    def dialog(self):
        (only,) = self.dialogs.values()
        return only

    def step(self):
        while effects := self.desk.advance():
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
                    self.desk.submit(0, replace(ask, took_lock=effect.reply is LockStep.TAKE))
                else:
                    self.replies[self.asks[effect.ticket[1]].host] = (effect.ticket, effect.reply)

    def ask(self, *questions, **fields):
        for question in questions:
            ask = Ask(next(self.tickets), question.host, question, **fields)
            self.asks[ask.ticket] = ask
            self.desk.submit(0, ask)
        self.step()

    def command(self, command):
        self.desk.handle(command)
        self.step()

    def answer(self, value, for_all=True, title=""):
        (number,) = [number for number, dialog in self.dialogs.items() if title in dialog.title]
        self.command(Answer(number, value, for_all))

    def sent(self):
        return {host: reply.value for host, (_, reply) in self.replies.items() if isinstance(reply, Grant)}

    def refused(self):
        return {host: str(reply.error()) for host, (_, reply) in self.replies.items() if isinstance(reply, Refusal)}

    def settle(self, verdict, *hosts):
        for host in hosts:
            self.desk.settle(self.replies.pop(host)[0], verdict)
            self.step()

    def accept(self, *hosts):
        self.settle(Verdict.ACCEPTED, *hosts)

    def reject(self, *hosts):
        for host in hosts:
            ask = self.asks[self.replies[host][0][1]]
            self.settle(Verdict.REJECTED, host)
            self.ask(ask.question, after_preset=ask.after_preset)

    def prove(self, question, value):
        self.ask(question)
        self.answer(value)
        self.accept(question.host)


@pytest.fixture
def office():
    return Office()


def test_equal_questions_share_a_dialog_and_the_answer_is_proven_on_one_host(office):
    office.ask(sudo("a"), sudo("b"))
    first = office.dialog
    office.ask(sudo("c"))
    assert (office.dialog.id, office.dialog.hosts) == (first.id, ("a", "b", "c"))
    assert (first.title, first.shareable, first.rejected) == ("sudo password for amy on a", True, False)
    assert office.waiting == {"a", "b", "c"}
    office.answer("right")
    office.ask(sudo("d"))
    assert office.sent() == {"a": "right"}
    assert office.replies["a"][1].trial
    office.accept("a")
    assert office.sent() == dict.fromkeys("bcd", "right")
    assert not any(grant.trial for _, grant in office.replies.values())
    assert not office.dialogs and not office.waiting


def test_a_rejected_answer_is_asked_again_and_never_tried_again(office):
    office.ask(*map(sudo, "abc"))
    office.answer("typo")
    office.reject("a")
    assert (office.dialog.title, office.dialog.rejected, office.dialog.caution) == (
        "sudo password for amy on a",
        True,
        "",
    )
    office.answer("typo")
    assert office.sent() == {}
    assert office.dialog.rejected and "not sent again" in office.dialog.caution
    office.answer("another")
    office.reject("a")
    assert "lock the account" in office.dialog.caution
    office.answer("right")
    assert office.sent() == {"a": "right"}


def test_a_later_host_is_not_told_of_a_typo_that_was_given_up_on(office):
    office.ask(sudo("a"))
    office.answer("typo")
    office.reject("a")
    office.command(Decline(office.dialog.id))
    office.ask(sudo("b"))
    assert (office.dialog.title, office.dialog.rejected) == ("sudo password for amy on b", False)


def test_an_empty_password_costs_no_attempt(office):
    office.ask(sudo("a"))
    office.answer("")
    assert office.sent() == {} and office.dialog.hosts == ("a",)


def test_an_untried_answer_is_used_after_a_reconnect(office):
    office.ask(ssh("a", "a"))
    office.answer("right")
    office.settle(Verdict.UNTRIED, "a")
    office.ask(ssh("a", "a"))
    assert office.sent() == {"a": "right"} and not office.dialogs


def test_an_answer_for_one_host_goes_nowhere_else(office):
    office.ask(sudo("a"), sudo("b"))
    office.answer("only-a", for_all=False)
    office.accept("a")
    assert office.sent() == {} and office.dialog.title == "sudo password for amy on b"
    office.answer("the-rest")
    office.accept("b")
    office.ask(sudo("a"), sudo("c"))
    assert office.sent() == {"a": "only-a", "c": "the-rest"}


def test_a_proven_password_that_fails_is_held_back_until_released(office):
    office.prove(sudo("a"), "usual")
    office.ask(sudo("odd"))
    office.reject("odd")
    own = office.dialog
    assert (own.rejected, own.shareable, own.offer_previous) == (True, False, False)
    assert "lock the account" in own.caution

    office.ask(sudo("a"), sudo("b"), sudo("c"))
    assert office.sent() == {"a": "usual"}
    office.answer("special", title="on odd")
    office.accept("a", "odd")
    assert office.sent() == {}
    held = office.dialog
    assert (held.hosts, held.rejected, held.offer_previous) == (("b", "c"), False, True)
    assert "worked on a but not on odd" in held.caution
    office.command(UsePrevious(held.id))
    assert office.sent() == {"b": "usual", "c": "usual"}


def test_hosts_that_rejected_one_password_share_the_next_one_at_a_time(office):
    office.prove(sudo("a"), "usual")
    office.ask(*map(sudo, "xyz"))
    office.reject("x", "y", "z")
    assert office.dialog.hosts == ("x", "y", "z") and office.dialog.shareable
    office.answer("second")
    office.accept("x")
    assert office.sent() == {"y": "second"}
    office.reject("y")
    assert office.sent() == {}
    assert {dialog.hosts: dialog.offer_previous for dialog in office.dialogs.values()} == {("y",): False, ("z",): True}


def test_a_jump_host_keeps_its_password_when_the_host_behind_it_has_another(office):
    office.prove(ssh("a", "jump"), "outer")
    office.ask(ssh("a", "a"))
    office.reject("a")
    office.answer("inner")
    office.accept("a")
    office.ask(ssh("b", "jump"))
    assert office.sent() == {"b": "outer"}


def test_hosts_on_one_address_are_still_held_back(office):
    office.prove(ssh("a", "127.0.0.1"), "usual")
    office.ask(ssh("b", "127.0.0.1"))
    office.reject("b")
    office.ask(ssh("c", "127.0.0.1"))
    assert office.sent() == {}


def test_no_secret_crosses_to_another_kind_or_login(office):
    office.prove(sudo("a"), "for-sudo")
    office.ask(vault("v"), envelope=b"for-vault")
    office.answer("for-vault")
    del office.replies["v"]
    office.ask(
        ssh("a", "a"),
        sudo("b", user="bob"),
        replace(sudo("c"), method="su"),
        Question(QuestionKind.HOST_PROMPT, "d", "amy", words="sudo password for amy on a"),
        Question(QuestionKind.PASSPHRASE, "e", subject="/key"),
    )
    assert office.sent() == {}
    assert [dialog.title for dialog in office.dialogs.values()] == [
        "ssh password for amy on a",
        "sudo password for bob on b",
        "su password for amy on c",
        "question from d",
        "passphrase for /key",
    ]


def test_a_passphrase_serves_every_host_that_uses_the_key(office):
    office.ask(*(Question(QuestionKind.PASSPHRASE, host, subject="/key") for host in "ab"))
    assert not office.dialog.shareable
    office.answer("typo")
    office.reject("a")
    assert office.dialog.rejected and not office.dialog.caution
    office.answer("right", for_all=False)
    (first,) = office.sent()
    office.accept(first)
    assert list(office.sent().values()) == ["right"]


def test_one_time_codes_are_neither_merged_nor_reused(office):
    code = Question(QuestionKind.HOST_PROMPT, "a", words="Code:")
    office.ask(code, replace(code, host="b"))
    office.answer("111111", title="from a")
    assert office.sent() == {"a": "111111"}
    office.command(Decline(office.dialog.id))
    office.reject("a")
    assert office.dialog.rejected
    office.answer("222222")
    office.accept("a")
    office.ask(code)
    assert office.sent() == {} and not office.dialog.rejected


def test_declining_fails_only_those_that_wait(office):
    office.ask(sudo("a"), sudo("b"), sudo("c", user="bob"))
    office.command(Decline(min(office.dialogs)))
    assert office.refused() == dict.fromkeys("ab", "No password for sudo: the question was declined.")
    office.ask(sudo("d"))
    assert [dialog.hosts for dialog in office.dialogs.values()] == [("c",), ("d",)]


def test_a_dead_worker_takes_its_questions_and_its_trial_with_it(office):
    office.ask(sudo("a"))
    late = Answer(office.dialog.id, "late")
    office.desk.forget_worker(0)
    office.step()
    assert (office.dialogs, office.closed, office.waiting) == ({}, ["withdrawn"], set())
    office.command(late)
    office.ask(sudo("b"))
    office.answer("right")
    office.desk.forget_worker(0)
    office.ask(sudo("c"))
    assert office.sent() == {"b": "right", "c": "right"} and office.replies["c"][1].trial


def test_the_holder_of_the_lock_never_waits_for_a_host_that_waits_for_the_lock():
    desk = Office().desk
    desk.passwords.give(QuestionKind.SSH_PASSWORD, "given")
    desk.submit(0, Ask(1, "a", ssh("a", "a")))
    assert [effect.reply for effect in desk.advance()] == [LockStep.TAKE]
    desk.submit(1, Ask(2, "b", ssh("b", "b"), trials=(1,)))
    assert [(effect.ticket, effect.reply) for effect in desk.advance()] == [((1, 2), Grant("given", trial=True))]
    desk.settle((1, 2), Verdict.REJECTED)
    desk.submit(0, Ask(1, "a", ssh("a", "a"), took_lock=True))
    assert [effect.reply for effect in desk.advance()] == [LockStep.DROP]


def test_a_host_key_is_remembered_by_its_fingerprint(office):
    key = Question(QuestionKind.HOST_KEY, "a", subject="10.0.0.1", fingerprint="SHA256:one")
    office.ask(key, replace(key, host="alias"))
    assert office.dialog.title == "fingerprint of 10.0.0.1, to reach a"
    office.answer("yes")
    office.ask(replace(key, host="again"), replace(key, host="changed", fingerprint="SHA256:two"))
    assert office.sent() == dict.fromkeys(["a", "alias", "again"], "yes")
    office.answer("no")
    assert "Host key verification failed" in office.refused()["changed"]


def test_vault_passwords_are_checked_at_once_and_kept(office):
    office.ask(vault("a"), vault("b"), envelope=b"one")
    office.ask(vault("c"), envelope=b"two")
    office.ask(vault("d", "prod"), envelope=b"three")
    assert [dialog.title for dialog in office.dialogs.values()] == ["vault password", "vault password for prod"]
    office.answer("three", title="prod")
    office.answer("wrong")
    assert office.dialog.rejected
    office.answer("one ")
    assert (office.dialog.hosts, office.dialog.rejected) == (("c",), False)
    office.ask(vault("e"), envelope=b"one")
    assert office.sent() == {"a": "one", "b": "one", "d": "three", "e": "one"}


def test_a_vault_password_typed_ahead_is_called_rejected_when_it_fails(office):
    office.ask(vault(""))
    office.answer("typo")
    office.ask(vault("a"), envelope=b"right")
    assert office.dialog.rejected


def test_a_flag_is_proven_first_and_with_nobody_to_ask_a_typo_is_one_attempt():
    office = Office(can_ask=False)
    office.desk.passwords.give(QuestionKind.BECOME, "typo")
    office.ask(sudo("a"), sudo("b"), sudo("c", user="bob"))
    assert office.sent() == {"a": "typo"}
    office.reject("a")
    refused = office.refused()
    assert set(refused) == {"a", "b", "c"}
    assert all("Incorrect sudo password" in text and "--become-password-file" in text for text in refused.values())
    assert "rejected on a, so it was not tried here" in refused["b"]


def test_a_rejected_variable_is_not_followed_by_the_flag(office):
    office.desk.passwords.give(QuestionKind.BECOME, "flag")
    office.ask(sudo("a"), after_preset=True)
    assert office.sent() == {} and office.dialog.rejected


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
    office = Office(no_prompt=True)
    office.ask(question)
    assert "--no-prompt" in office.refused()["a"] and remedy in office.refused()["a"]
    assert not office.dialogs and not office.replies["a"][1].nobody


def test_defaults_and_choices(office):
    office.ask(Question(QuestionKind.VARIABLE, "a", subject="name", default="usual"))
    office.answer("")
    office.ask(Question(QuestionKind.STEP, "b", choices=("yes", "no")))
    office.answer("maybe")
    office.answer("no")
    assert office.sent() == {"a": "usual", "b": "no"}


def test_another_run_keeps_only_what_was_proven(office):
    office.prove(sudo("a"), "proven")
    office.ask(sudo("b", user="bob"))
    office.answer("unproven")
    again = Office()
    again.desk.passwords = office.desk.passwords.proven_only()
    again.ask(sudo("c"), sudo("b", user="bob"))
    assert again.sent() == {"c": "proven"}
