"""What the operator is asked: the words, the keys, and the commands that each key gives.

The screen's dialogs and the plain terminal both render these forms, so nothing here draws or reads a key.
"""
