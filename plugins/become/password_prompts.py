"""Recognises PAM's prompt for a password, which is in the host's language.

Its shape is not enough: a request for a one-time code, or for a new password, looks the same and must not get the
password. To make su speak English would change the environment of what it runs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

# What Linux-PAM and shadow print for "Password", in the order of their locales' names.
_TRANSLATIONS = (
    "كلمة السر", "গুপ্তশব্দ", "Şifrə", "Парола", "পাসওয়ার্ড", "Šifra", "Contrasenya", "Heslo",
    "Adgangskode", "Passwort", "Συνθηματικό", "Password", "Pasvorto", "Contraseña", "Parool",
    "Pasahitza", "Salasana", "Mot de passe", "Focal faire", "Contrasinal", "પાસવર્ડ", "ססמה", "סיסמה",
    "शब्दकूट", "Jelszó", "Contrasigno", "Sandi", "Kata sandi", "パスワード", "პაროლი", "Пароль",
    "ពាក្យសម្ងាត់", "ಗುಪ್ತಪದ", "암호", "അടയാളവാക്ക്", "गुप्तशब्द", "Passord", "पासवर्ड", "Wachtwoord",
    "ପ୍ରବେଶ ସଙ୍କେତ", "ਪਾਸਵਰਡ",
    "Hasło", "Palavra-passe", "Senha", "Parolă", "රහස්පදය", "Лозинка", "Lozinka", "Lösenord",
    "கடவுச்சொல்", "సంకేతపదము", "Kontrasenyas", "Parola", "Mật khẩu", "密码", "密碼", "Iphasiwedi",
)  # fmt: skip
# Synonyms, and languages that those two lack.
_OTHER_WORDS = ("Geslo", "Kennwort", "Parole", "Slaptažodis", "รหัสผ่าน", "口令", "비밀번호")
# What directories and Kerberos ask, and SSSD where a code follows.
_OTHER_MODULES = (
    "LDAP Password", "UNIX Password", "Kerberos Password", "AD Password", "Domain Password", "Enter Password",
    "Enter your Password", "Enter your LDAP Password", "Enter login(LDAP) Password", "First Factor",
)  # fmt: skip
_COLONS = (":", "：", "៖")
_OWNER_BEFORE = re.compile(r"^\S+'s ")
_OWNER_AFTER = re.compile(r" for \S+$")


def is_password_prompt(line: str, extra_words: Iterable[str]) -> bool:
    """Whether the line is a word for "password" and a colon. It may name the password's owner."""
    if not line.endswith(_COLONS):
        return False
    label = line[:-1].rstrip().lower()
    readings = {label, _OWNER_BEFORE.sub("", label)}
    readings |= {_OWNER_AFTER.sub("", reading) for reading in readings}
    return any(word.lower() in readings for word in (*_TRANSLATIONS, *_OTHER_WORDS, *_OTHER_MODULES, *extra_words))
