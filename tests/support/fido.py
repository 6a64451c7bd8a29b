"""A FIDO token for a real ssh, in software. This file is also the program that stands in for ssh-sk-helper."""

import base64
import hashlib
import struct
import sys

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
TYPE = b"sk-ssh-ed25519@openssh.com"
APPLICATION = b"ssh:"
PRESENT_AND_VERIFIED = b"\x05"
ERROR, SIGN, WRONG_PASSPHRASE = 0, 1, 43


def strings(*values):
    return b"".join(struct.pack(">I", len(value)) + value for value in values)


def make_token(directory, pin):
    """Returns the key file, and the program for SSH_SK_HELPER."""
    public = strings(TYPE, KEY.public_key().public_bytes_raw(), APPLICATION)
    private = bytes(8) + public + PRESENT_AND_VERIFIED + strings(b"handle", b"", b"token")
    private += bytes(range(1, 1 + -len(private) % 8))
    body = b"openssh-key-v1\0" + strings(b"none", b"none", b"") + struct.pack(">I", 1) + strings(public, private)
    key, helper = directory / "token", directory / "helper"
    label = "OPENSSH PRIVATE KEY"
    key.write_text(f"-----BEGIN {label}-----\n{base64.encodebytes(body).decode()}-----END {label}-----\n")
    key.chmod(0o600)
    key.with_suffix(".pub").write_text(f"{TYPE.decode()} {base64.b64encode(public).decode()}\n")
    helper.write_text(f"#!/bin/sh\nexec {sys.executable} -I {__file__} {pin}\n")
    helper.chmod(0o755)
    return key, helper


def serve(right_pin):
    def read_string():
        return read(int.from_bytes(read(4)))

    read = sys.stdin.buffer.read
    version = read(14)[4:5]  # between the length, and the request's type and log settings
    _key, _provider, data, _algorithm = (read_string() for _ in range(4))
    read(4)
    if read_string() == right_pin.encode():
        flags_and_counter = PRESENT_AND_VERIFIED + struct.pack(">I", 1)
        signed = hashlib.sha256(APPLICATION).digest() + flags_and_counter + hashlib.sha256(data).digest()
        reply = struct.pack(">I", SIGN) + strings(strings(TYPE, KEY.sign(signed)) + flags_and_counter)
    else:
        reply = struct.pack(">II", ERROR, WRONG_PASSPHRASE)
    sys.stdout.buffer.write(strings(version + reply))


if __name__ == "__main__":
    serve(sys.argv[1])
