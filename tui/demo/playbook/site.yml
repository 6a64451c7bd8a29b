- name: Deploy shop {{ release }}
  hosts: all
  gather_facts: false
  vars:
    release: 2.4.0
  roles:
    - base
    - release
    - config
    - service
  post_tasks:
    # So that `callboard demo --check` has a change that differs from its plan.
    - name: Play a colleague who edits a file after the dry run
      command: "{{ shopctl }} meddle {{ (root ~ '/shop.toml') | quote }}"
      check_mode: false
      changed_when: false
      when:
        - inventory_hostname == 'web-02'
        - ansible_check_mode
