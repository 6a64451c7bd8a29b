- name: configured-tags-and-verbosity-add-to-the-flags
  args: [-i hosts site.yml, "-i hosts site.yml -t two --skip-tags 'three, none' -v"]
  files:
    hosts: &one "a ansible_connection=local\n"
    ansible.cfg: "[defaults]\nverbosity = 1\n[tags]\nrun = one, three\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {name: one, debug: {msg: "{{ [ansible_run_tags | sort, ansible_verbosity] }}"}, tags: one}
          - {name: two, debug: , tags: two}
          - {name: three, debug: , tags: three}
          - {name: untagged, debug: }
- name: paths-are-relative-to-the-config-file
  args: site.yml
  env: {ANSIBLE_CONFIG: conf}
  files:
    conf/ansible.cfg: "[defaults]\ninventory = one, ../two ; both\nroles_path = absent:vendor\n"
    conf/one: *one
    two: "b ansible_connection=local\n"
    conf/vendor/r/tasks/main.yml: "- debug: {msg: '{{ ansible_config_file | relpath(playbook_dir) }}'}\n"
    site.yml: "- {hosts: all, gather_facts: false, roles: [r]}\n"
- name: a-boolean-that-is-not-one-is-false
  args: -i hosts site.yml
  files:
    hosts: *one
    ansible.cfg: "[defaults]\ndisplay_skipped_hosts = True # please\n[diff]\nalways = YES\n"
    site.yml: "- {hosts: a, gather_facts: false, tasks: [debug: var=ansible_diff_mode, {debug: , when: false}]}\n"
- name: an-invalid-setting
  args: -i hosts site.yml
  mentions: [ansible.cfg]
  files:
    hosts: *one
    ansible.cfg: "[defaults]\nforks = 3 # few\n"
    site.yml: &play "- {hosts: a, gather_facts: false, tasks: [debug: var=ansible_check_mode]}\n"
- name: flags-may-be-shortened-and-each-playbook-has-a-recap
  args: [-i hosts site.yml site.yml --chec --extra x=1, -i hosts site.yml --syntax, site.yml -k --conn-pass-file x]
  files:
    hosts: *one
    site.yml: *play
