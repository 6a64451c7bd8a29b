# Each host is a folder on this machine, and shopctl.sh plays the software that runs there.
ansible_connection: local
ansible_python_interpreter: "{{ ansible_playbook_python }}"
root: hosts/{{ inventory_hostname }}
shopctl: sh shopctl.sh {{ inventory_hostname }}

mirror: eu.packages.example.org
fallback_mirror: us.packages.example.org
packages: [libvips42, libpq5, ca-certificates]
workers: 8
compression: zstd
