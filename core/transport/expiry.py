"""Recognises a host that demands a new password. Nobody may be led to choose one by what looks like a login."""

from __future__ import annotations

import re

# How Linux-PAM opens the change, in the order of its locales' names. sudo-rs passes on nothing else about it.
_CURRENT_PASSWORD = (
    "Cari şifrəniz", "Nastoyashta парола", "Contrasenya actual", "Současné heslo", "Nuværende adgangskode",
    "Geben Sie das aktuelle Passwort ein", "Aktuelles Passwort", "Aktuala pasvorto", "Contraseña actual",
    "Nykyinen salasana", "Mot de passe actuel", "ססמה נוכחית", "Jelenlegi jelszó", "Password attuale",
    "現在のパスワード", "Ағымдағы пароль", "현재 암호", "Nåværende passord", "Huidig wachtwoord", "Noverande passord",
    "ସାମ୍ପ୍ରତିକ ପ୍ରବେଶ ସଙ୍କେତ", "ਮੌਜੂਦਾ ਪਾਸਵਰਡ", "Obecne hasło", "Palavra-passe atual", "Atual senha", "Parolă curentă",
    "Текущий пароль", "Aktuálne heslo", "Nuvarande lösenord", "Mevcut parola", "Поточний пароль", "当前的密码",
    "目前密碼",
)  # fmt: skip
_IN_ENGLISH = re.compile(r"\b(?:current|old|new)\)? (?:\S+ )?password\b", re.IGNORECASE)
_ANNOUNCED = re.compile(
    r"password (?:is |has )?expired|required to change your password|^changing password for", re.I | re.MULTILINE
)

EXPIRED = "the password has expired, and the host wants a new one."
EXPIRED_HINT = "Change it on the host, then run again."


def demands_new_password(words: str) -> bool:
    """`words` are a prompt, after whatever the host said to lead up to it."""
    prompt = words.strip().rpartition("\n")[2]
    return bool(_ANNOUNCED.search(words) or _IN_ENGLISH.search(prompt)) or prompt.startswith(_CURRENT_PASSWORD)
