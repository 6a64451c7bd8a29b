"""A project for the launcher. Each of its programs leaves a file that ends in `.ran`."""

SITE = """
- hosts: web
  tasks:
    - {name: Install, ping: , tags: packages}
    - {name: Configure, ping: , tags: config}
    - {name: More, include_tasks: more.yml}
- hosts: db
  name: "{{ lookup('pipe', 'touch lookup.ran') }}"
  tasks:
    - {name: Configure, ping: , tags: config}
"""


def write_shop(project):
    (project.path / "hosts").unlink()
    project.write("site.yml", SITE)
    project.write("playbooks/restart.yml", "- hosts: \"{{ lookup('pipe', 'touch hosts.ran') }}\"\n  tasks: [ping: ]\n")
    project.write("production", "[web]\nweb-[1:3]\n[db]\ndb-1\n[all:vars]\nansible_connection=local\n")
    project.write("staging", "[web]\ntry-1 ansible_connection=local\n")
    project.write(
        "inventory.sh",
        """#!/bin/sh\ntouch script.ran\necho '{"web": ["cloud-1"], "_meta": {"hostvars": {}}}'\n""",
        0o755,
    )
    project.write("vault.sh", "#!/bin/sh\ntouch vault.ran\necho password\n", 0o755)
    project.write("ansible.cfg", "[defaults]\nvault_password_file = vault.sh\n")
    for path in ("vars_plugins/ours.py", "filter_plugins/ours.py", "msgspec.py"):
        project.write(path, "open('plugin.ran', 'w')\n")
