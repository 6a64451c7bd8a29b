"""The broker, its clients and the lock together, with a thread for each host."""

import os
import pickle
import queue
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from callboard.core.commands import Answer, UsePrevious
from callboard.core.errors import CancelledError, UnansweredError
from callboard.core.events import QuestionAsked, QuestionClosed
from callboard.core.prompts import NobodyToAskError, PromptBroker
from callboard.core.prompts.client import PromptClient
from callboard.core.prompts.connection_lock import ConnectionLock, open_lock_file
from callboard.core.questions import Question, QuestionKind, Verdict
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.settings import Settings
from callboard.core.values import masking
from callboard.core.vault import encrypt
from support.cli import wait_until


class Rig:
    def __init__(self, *, can_ask=True, previous=None, **settings):
        self.events, self.lock_log, self.attempts = [], [], []
        self.operator = lambda asked: None
        if previous:
            previous.close()  # as at a run's end: it has then heard every verdict
        self.broker = PromptBroker(
            Settings(**settings), self.emit, can_ask=can_ask, on_waiting=lambda host, waits: None, previous=previous
        )
        self.lock = ConnectionLock(open_lock_file(), lambda *report: self.lock_log.append(report))
        self.client = PromptClient(self.request, lambda payload: self.broker.receive(0, payload, None), self.lock)
        self.threads = ThreadPoolExecutor(30)

    def emit(self, event):
        self.events.append(event)
        if isinstance(event, QuestionAsked) and (command := self.operator(event)):
            self.broker.handle(command)

    def request(self, payload, cancellation):
        replies = queue.SimpleQueue()
        with cancellation.on_cancel(lambda: replies.put(None)):
            self.broker.receive(0, pickle.loads(pickle.dumps(payload)), replies.put)
            reply = replies.get(timeout=60)
        cancellation.check()
        return pickle.loads(pickle.dumps(reply))

    def types(self, *answers):
        remaining, seen = list(answers), set()

        def operator(asked):
            if asked.id not in seen and remaining:
                seen.add(asked.id)
                return Answer(asked.id, remaining.pop(0))
            return None

        self.operator = operator

    def become(self, host, password, preset=None, cancellation=None):
        credentials = self.client.credentials(host, cancellation or Cancellation())
        while True:
            attempt = credentials.obtain(Question(QuestionKind.BECOME, host, "amy", method="sudo"), preset)
            self.attempts.append((host, attempt.value))
            attempt.report(Verdict.ACCEPTED if attempt.value == password else Verdict.REJECTED)
            if attempt.value == password:
                return

    def become_all(self, passwords):
        list(self.threads.map(self.become, passwords, passwords.values()))

    def close(self):
        self.broker.close()
        self.threads.shutdown()
        os.close(self.lock.descriptor)


@pytest.fixture
def make_rig():
    rigs = []
    yield lambda **options: rigs.append(Rig(**options)) or rigs[-1]
    for rig in rigs:
        rig.close()
    masking.forget()


def test_a_typo_is_one_attempt_and_only_trials_take_the_lock(make_rig):
    rig = make_rig()
    rig.types("a-typo", "right")
    rig.become_all({f"h{n}": "right" for n in range(20)})
    assert [value for _, value in rig.attempts] == ["a-typo"] + ["right"] * 20
    assert [state for state, _ in rig.lock_log] == ["waiting", "acquired", "released"] * 2
    assert masking.mask("a-typo, right") == "********, ********"
    assert "right" not in repr(rig.events)


@pytest.mark.parametrize("seed", range(15))
def test_any_mix_of_passwords_and_answers_ends_with_no_value_tried_twice(make_rig, seed):
    chance = random.Random(seed)
    passwords = {f"h{n}": chance.choice(["first", "first", "second", "third"]) for n in range(12)}
    rig = make_rig()

    def operator(asked):
        if asked.offer_previous and chance.random() < 0.3:
            return UsePrevious(asked.id)
        value = passwords[asked.question.host] if chance.random() < 0.7 else f"typo-{chance.randrange(3)}"
        return Answer(asked.id, value, for_all=chance.random() < 0.7)

    rig.operator = operator
    rig.become_all(passwords)
    assert len(set(rig.attempts)) == len(rig.attempts)
    assert set(passwords.items()) <= set(rig.attempts)


def test_a_password_variable_goes_straight_to_its_host_until_rejected(make_rig):
    rig = make_rig()
    rig.become("a", "preset", preset="preset")
    assert (rig.events, rig.lock_log) == ([], [])
    rig.types("typed")
    rig.become("b", "typed", preset="preset")
    rig.become("b", "typed", preset="preset")
    assert rig.attempts == [("a", "preset"), ("b", "preset"), ("b", "typed"), ("b", "typed")]
    assert rig.events[0].rejected


def test_one_connection_proves_a_jump_hosts_password_and_its_own_under_one_hold(make_rig):
    rig = make_rig()
    rig.types("outer", "inner")
    credentials = rig.client.credentials("a", Cancellation())
    attempts = [credentials.obtain(Question(QuestionKind.SSH_PASSWORD, "a", user, user)) for user in ("jump", "amy")]
    assert [attempt.value for attempt in attempts] == ["outer", "inner"]
    attempts[0].report(Verdict.ACCEPTED)
    attempts[0].report(Verdict.REJECTED)
    assert rig.lock_log[-1] == ("acquired", "a")
    attempts[1].report(Verdict.ACCEPTED)
    assert [state for state, _ in rig.lock_log] == ["waiting", "acquired", "released"]


def test_a_cancelled_task_withdraws_its_question(make_rig):
    rig, cancellation = make_rig(), Cancellation()
    task = rig.threads.submit(rig.become, "a", "right", cancellation=cancellation)
    wait_until(lambda: rig.events)
    cancellation.cancel("timed out")
    with pytest.raises(CancelledError):
        task.result(60)
    assert wait_until(lambda: rig.events[1:])[0].how == "withdrawn"


def test_closing_fails_present_and_future_askers(make_rig):
    rig = make_rig()
    task = rig.threads.submit(rig.become, "a", "right")
    wait_until(lambda: rig.events)
    rig.broker.close()
    assert isinstance(rig.events[-1], QuestionClosed)
    for ask in (lambda: task.result(60), lambda: rig.broker.ask(Question(QuestionKind.STEP))):
        with pytest.raises(UnansweredError, match="stopping"):
            ask()


def test_a_countdown_answers_itself(make_rig):
    rig = make_rig()
    assert rig.broker.ask(Question(QuestionKind.PAUSE, seconds=0.05)) == ""
    assert rig.events[-1].how == "expired"


def test_a_real_vault_is_checked_before_anyone_gets_the_password(make_rig):
    rig = make_rig()
    rig.types("wrong", "right")
    envelope = encrypt(b"data", b"right", "prod")
    assert rig.client.ask_vault("prod", envelope) == rig.broker.ask_vault("prod", envelope) == b"right"
    assert [event.rejected for event in rig.events if isinstance(event, QuestionAsked)] == [False, True]


def test_an_empty_answer_to_capital_k_takes_the_ssh_password_and_a_rerun_does_not_ask(make_rig):
    rig = make_rig(ask_pass=True, ask_become_pass=True)
    rig.types("for-both", "")
    rig.broker.prepare()
    rig.become("a", "for-both")
    assert ("acquired", "a") in rig.lock_log
    again = make_rig(ask_become_pass=True, previous=rig.broker)
    again.broker.prepare()
    again.become("b", "for-both")
    assert (again.events, again.lock_log) == ([], [])


def test_a_password_file_is_proven_under_the_lock(make_rig, tmp_path):
    (tmp_path / "password").write_text("from-file\n")
    rig = make_rig(can_ask=False, become_password_file=str(tmp_path / "password"))
    rig.broker.read_password_files()
    rig.become_all(dict.fromkeys("abc", "from-file"))
    assert [state for state, _ in rig.lock_log].count("acquired") == 1


def test_nobody_to_ask_is_told_apart_from_no_prompt(make_rig):
    question = Question(QuestionKind.VARIABLE, subject="name")
    with pytest.raises(NobodyToAskError):
        make_rig(can_ask=False).broker.ask(question)
    with pytest.raises(UnansweredError) as caught:
        make_rig(can_ask=False, no_prompt=True).broker.ask(question)
    assert not isinstance(caught.value, NobodyToAskError)


def test_a_fault_in_a_listener_leaves_nobody_waiting(make_rig):
    rig = make_rig()
    rig.operator = lambda asked: 1 / 0
    with pytest.raises(UnansweredError, match="internal error"):
        rig.become("a", "right")
