# What a playbook prints on purpose reads as in Ansible, whatever else the value was used for.
- name: a-password-can-be-shown-after-a-module-used-it
  args: -i hosts site.yml
  files:
    hosts: &one "a ansible_connection=local\n"
    library/account.py: |
      from ansible.module_utils.basic import AnsibleModule

      AnsibleModule({"passphrase": {"no_log": True}}).exit_json(changed=False)
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - account: {passphrase: garden}
          - name: Make the garden database
            debug: {msg: "/srv/{{ item }}"}
            loop: [garden]
- name: passwords-from-files-and-variables-are-ordinary-words
  args: -i hosts site.yml --become-password-file become --vault-password-file vault
  files:
    hosts: "a ansible_connection=local ansible_become_password=meadow\n"
    become: "orchard\n"
    vault: "harbour\n"
    site.yml: |
      - name: The orchard play
        hosts: a
        gather_facts: false
        tasks:
          - {command: "true", become: true, become_user: "{{ lookup('pipe', 'id -un') }}"}
          - name: Visit the meadow and the harbour
            debug: {msg: "/home/{{ item }}"}
            loop: [meadow, orchard, harbour]
- name: a-template-error-under-no-log-names-the-variable-file
  args: -i hosts site.yml
  mentions: [group_vars/all.yml]
  files:
    hosts: *one
    group_vars/all.yml: "phrase: 'x{{y'\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {set_fact: {kept: "{{ phrase }}"}, no_log: true}
