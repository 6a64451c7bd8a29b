"""Ways to run as another user."""

PLUGINS = {
    "sudo": "sudo:Sudo",
    "su": "su:Su",
    **dict.fromkeys(("doas", "community.general.doas"), "doas:Doas"),
    "runas": "unsupported:Windows",
}
