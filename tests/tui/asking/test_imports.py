import subprocess
import sys

PROGRAM = """
import importlib, pkgutil, sys
from callboard.tui import asking
from callboard.tui.terminal import asker

for module in pkgutil.iter_modules(asking.__path__):
    importlib.import_module(f"{asking.__name__}.{module.name}")
print(sorted(sys.modules.keys() & {"textual", "rich", "prompt_toolkit", "callboard.tui.asking.questions"}))
"""


def test_neither_the_forms_nor_an_idle_asker_import_a_terminal_library():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert done.stdout == "['callboard.tui.asking.questions']\n"
