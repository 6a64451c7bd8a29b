- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: roles/greet/tasks/main.yml
      loop: ["{{ inventory_hostname }}"]
    - include_role: {name: greet}
      loop: ["{{ inventory_hostname }}"]
