"""Ways to run as another user."""

PLUGINS = {"sudo": "sudo:Sudo", "su": "su:Su", "doas": "doas:Doas", "community.general.doas": "doas:Doas"}
