- name: Get the release
  block:
    - name: Download the release
      command: "{{ shopctl }} download {{ mirror }} {{ release }}"
  rescue:
    - name: Download from the fallback mirror
      command: "{{ shopctl }} download {{ fallback_mirror }} {{ release }}"

- name: Create the release folder
  file:
    path: "{{ root }}/releases/{{ release }}"
    state: directory
    mode: "0755"
  diff: false

- name: Build static assets
  command: "{{ shopctl }} build"
  when: "'web' in group_names"
