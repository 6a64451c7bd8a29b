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
