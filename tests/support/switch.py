#!/usr/bin/python3
"""A login shell that plays a switch with an `enable` password, which FRR lacks. It notes each try in ~/tries."""

import getpass
import time
from pathlib import Path

PASSWORD = "enable-pw"

level = 1
while True:
    match input("switch#" if level == 15 else "switch>").strip():
        case "enable":
            given = getpass.getpass("Password: ")
            with open(Path.home() / "tries", "a") as file:
                print(given, file=file)
            if given == PASSWORD:
                level = 15
            else:
                print("% Access denied")
        case "disable":
            level = 1
        case "show privilege":
            print(f"Current privilege level is {level}")
        case "hang":
            (Path.home() / "hanging").touch()
            time.sleep(1000)
        case "exit":
            break
