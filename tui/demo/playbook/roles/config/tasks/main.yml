- name: Render the configuration
  template:
    src: shop.toml.j2
    dest: "{{ root }}/shop.toml"
    mode: "0644"
  notify: Restart shop

- name: Store database credentials
  copy:
    content: "shop:{{ database_password }}\n"
    dest: "{{ root }}/credentials"
    mode: "0600"
  no_log: true
  when: "'db' in group_names"

- name: Check the configuration
  command: "{{ shopctl }} check {{ (root ~ '/shop.toml') | quote }}"
  changed_when: false
