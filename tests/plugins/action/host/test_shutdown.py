import pytest

from callboard.plugins.action.host.shutdown import System


@pytest.mark.parametrize(
    ("output", "restart", "boot"),
    [
        ("Linux\ndebian", "shutdown -r 2 'back soon'", "boot_id"),
        ("Welcome to AIX fans\nLinux\nalpine", "reboot", "boot_id"),
        ("Linux\nvoid", "shutdown -r +2 'back soon'", "boot_id"),
        ("FreeBSD\nfreebsd", "shutdown -r +130s 'back soon'", "kern.boottime"),
        ("Darwin\n", "shutdown -r +2 'back soon'", "who -b"),
        ("", "shutdown -r 2 'back soon'", "boot_id"),
    ],
)
def test_the_commands_suit_the_system(output, restart, boot):
    system = System.named(output)
    assert system.restart_command(130, "back soon") == restart
    assert boot in system.boot_command()
