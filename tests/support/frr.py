"""Debian's FRR as a router. With `vtysh` as a login shell, it passes for Cisco IOS."""

import os

from support.privileges import unavailable


def add_router_user(machine, password):
    if not os.path.exists("/usr/lib/frr/zebra"):
        unavailable("needs frr")
    user = machine.add_user("router", password, shell="/usr/bin/vtysh")
    machine.run(f"""
        usermod -aG frrvty,frr {user} && install -d -o frr -g frr /run/frr
        /usr/lib/frr/zebra -d -P 0 >/dev/null 2>&1
    """)
    return user
