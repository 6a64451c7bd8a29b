- name: Migrate the database
  command: "{{ shopctl }} migrate"
  when: inventory_hostname == 'db-01'

- name: Switch to the new release
  file:
    src: releases/{{ release }}
    dest: "{{ root }}/current"
    state: link
    force: true
  diff: false

- name: Restart before checking health
  meta: flush_handlers

- name: Wait until healthy
  command: "{{ shopctl }} health {{ root | quote }}"
  register: health
  until: health is succeeded
  retries: 3
  delay: 1
  changed_when: false

- name: Report
  debug:
    msg: shop {{ release }} is live, with {{ workers }} workers
