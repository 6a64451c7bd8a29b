- name: Reach the host
  ping:

- name: Check free disk space
  command: "{{ shopctl }} disk"
  register: disk
  check_mode: false
  changed_when: false

- name: Require room for the release
  assert:
    that: disk.stdout.split() | first | int > 5
    quiet: true

- name: Install packages
  command: "{{ shopctl }} install {{ item }}"
  loop: "{{ packages }}"
  register: installed
  changed_when: "'Setting up' in installed.stdout | default('')"
