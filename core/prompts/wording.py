"""What a dialog says, and what a task's error says when there was no answer."""

from __future__ import annotations

from ..questions import Question, QuestionKind
from .messages import Refusal
from .passwords import Pool

_FAILURES_BEFORE_CAUTION = 2  # the usual lock-out policy allows three
_LOCK_OUT = "Another wrong attempt could lock the account."
_SUPPLIED_BY = {
    QuestionKind.BECOME: "Supply it with --become-password-file or the variable ansible_become_password.",
    QuestionKind.SSH_PASSWORD: "Supply it with --connection-password-file or the variable ansible_password.",
    QuestionKind.PASSPHRASE: "Load the key into ssh-agent, or name one without a passphrase with --private-key.",
    QuestionKind.HOST_PROMPT: "Run on a terminal, or log in with a key (--private-key).",
    QuestionKind.HOST_KEY: "Add the key to known_hosts, or set the variable ansible_host_key_checking to false.",
    QuestionKind.VAULT: "Supply it with --vault-password-file or --vault-id.",
    QuestionKind.VARIABLE: "Supply it with --extra-vars.",
    QuestionKind.PAUSE: "Give the pause `seconds` or `minutes`, or skip the task.",
    QuestionKind.STEP: "Leave out --step.",
}


def title(question: Question) -> str:
    subject = question.subject
    login = f"for {question.user or 'your login'} on"
    match question.kind:
        case QuestionKind.BECOME:
            return f"{question.method or 'become'} password {login} {question.host or 'every host'}"
        case QuestionKind.SSH_PASSWORD:
            return f"{question.method or 'ssh'} password {login} {_asker(question) or 'every host'}"
        case QuestionKind.PASSPHRASE:
            return f"{question.method or 'passphrase'} for {subject}"
        case QuestionKind.HOST_PROMPT:
            return f"question from {_asker(question)}"
        case QuestionKind.HOST_KEY:
            return f"fingerprint of {_asker(question)}"
        case QuestionKind.VAULT:
            return "vault password" if subject in ("", "default") else f"vault password for {subject}"
        case QuestionKind.VARIABLE:
            return f"value for {subject}"
        case QuestionKind.PAUSE:
            return "pause"
        case QuestionKind.STEP:
            return "step"


def caution(question: Question, pool: Pool) -> str:
    if pool.repeated:
        return "That answer was tried here before, so it was not sent again."
    if question.kind is QuestionKind.PASSPHRASE:
        return "Another wrong PIN could lock the token." if question.method and pool.failures else ""
    secret = pool.held_back
    if secret:
        return (
            f"The previous password worked on {secret.accepted_by} but not on {secret.rejected_by}, "
            f"so it is held back. {_LOCK_OUT}"
        )
    if pool.side is not None or pool.failures >= _FAILURES_BEFORE_CAUTION:
        return _LOCK_OUT
    return ""


def declined(question: Question) -> Refusal:
    return Refusal(f"{_lack(question)}: the question was declined.", declined=True)


def ended(question: Question) -> Refusal:
    return Refusal(f"{_lack(question)}: the run is stopping.")


def unaskable(question: Question, pool: Pool | None, *, forbidden: bool, rejected: bool, drop_in: bool) -> Refusal:
    why = "--no-prompt forbids asking" if forbidden else "there is no terminal to ask on"
    if drop_in:
        why = "in the place of Ansible's commands, callboard asks only before the run"
    name = _secret_name(question)
    last = pool.secrets[-1] if pool and pool.secrets else None
    if last and last.rejected_by and last.rejected_by != question.host:
        cause = f"Incorrect {name}: it was rejected on {last.rejected_by}, so it was not tried here, and {why}."
    elif rejected:
        cause = f"Incorrect {name}: it was rejected, and {why}."
    elif name:
        cause = f"Missing {name}: {why}."
    else:
        cause = f"{_lack(question)}: {why}."
    return Refusal(cause, _SUPPLIED_BY[question.kind], nobody=not forbidden)


def _asker(question: Question) -> str:
    """The address that asks may be a jump host's, so it is never passed off as the inventory host."""
    if question.subject in ("", question.host) or not question.host:
        return question.host or question.subject
    return f"{question.subject}, to reach {question.host}"


def _lack(question: Question) -> str:
    """These stay on the board, so they avoid the words of the titles, which mean that a dialog is open."""
    match question.kind:
        case QuestionKind.BECOME:
            return f"No password for {question.method or 'become'}"
        case QuestionKind.SSH_PASSWORD:
            return "No password for the login"
        case QuestionKind.PASSPHRASE:
            return f"The key {question.subject} stays locked"
        case QuestionKind.VAULT:
            return "The vault stays locked"
        case QuestionKind.HOST_KEY:
            return f"Host key verification failed for {question.subject or question.host} ({question.fingerprint})"
        case QuestionKind.HOST_PROMPT:
            return f"No answer to {question.words.strip()!r} from {question.subject or question.host}"
        case QuestionKind.VARIABLE:
            return f"The vars_prompt variable '{question.subject}' is not set"
        case QuestionKind.PAUSE | QuestionKind.STEP:
            return f"No answer to the {question.kind}"


def _secret_name(question: Question) -> str:
    """Empty if the answer is no password. For become, the words are Ansible's, which playbooks match on."""
    if question.kind is QuestionKind.BECOME:
        return f"{question.method or 'become'} password"
    if question.kind is QuestionKind.SSH_PASSWORD:
        return f"{question.method or 'ssh'} password"
    if question.kind in (QuestionKind.PASSPHRASE, QuestionKind.VAULT):
        return title(question)
    return ""
