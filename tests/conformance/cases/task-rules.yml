# What a task sees at each of its stages, and how its arguments and result are made.

- name: empty-entry-in-when
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - {name: task, debug: {msg: runs}, when: [true, null]}
          - {name: still false, debug: {msg: runs}, when: [null, false]}
          - block: [{name: block, debug: {msg: runs}}]
            when: [null]
          - {import_tasks: more.yml, when: [null]}
          - {name: empty text, debug: {msg: runs}, when: [true, ""]}
          - {name: changed_when, debug: {msg: runs}, changed_when: [null]}
    more.yml: "- {name: import, debug: {msg: runs}}\n"

- name: connection-variables-come-after-loop-and-delegate
  args: -i hosts -c local site.yml
  files:
    hosts: "a\nb\nc\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        remote_user: deploy
        vars:
          user: "{{ ansible_user | default('nobody') }}"
        tasks:
          - name: loop
            debug: {msg: "{{ user }}"}
            loop: ["{{ user }}", "{{ ansible_host | default('no host') }}", "{{ ansible_connection | default('none') }}"]
          - {name: with, debug: {msg: "{{ user }}"}, with_items: "{{ [user] }}"}
          - {name: delegate, debug: {msg: "{{ user }}"}, delegate_to: "{{ 'b' if user == 'deploy' else 'c' }}"}
          - {name: when, debug: {msg: "{{ user }}"}, when: user == 'deploy'}
          - {name: label, debug: {msg: x}, loop: [1, 2], when: item == 1, loop_control: {label: "{{ user }}"}}

- name: vars-is-as-before-the-task
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\nb ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          names: [item, result, ansible_host, ansible_timeout, ansible_connection, ansible_delegated_vars, count]
          about_item: "is {{ item }}"
        tasks:
          - set_fact: {count: "{{ vars.count | default(0) + item }}", sum: "{{ sum | default(0) + item }}"}
            loop: [1, 2, 4]
          - debug: {msg: "{{ count }} {{ sum }}"}
          - debug: {msg: "{{ names | select('in', vars) }} {{ vars.about_item }} {{ lookup('vars', 'ansible_host') }}"}
            loop: [1, 2]
            register: result
            delegate_to: b
          - debug: {msg: "{{ lookup('template', 'names.j2', template_vars={'item': 1}) }}"}
    names.j2: "{{ names | select('in', vars) | join(' ') }}"

- name: the-last-source-of-an-argument-decides
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars:
          omitted: {msg: "{{ omit }}"}
          broken: {msg: "{{ missing }}"}
        module_defaults:
          debug: {msg: default}
          copy: {mode: "0600"}
          setup: {gather_subset: "{{ missing }}"}
        tasks:
          - {name: omit, debug: {msg: "{{ omit }}"}}
          - {name: omit over args, debug: {msg: "{{ omit }}"}, args: "{{ {'msg': 'args'} }}"}
          - {name: omit in args, debug: null, args: "{{ omitted }}"}
          - {name: omit in a template, debug: "{{ {'msg': omit} }}"}
          - {name: unused args, debug: {msg: own}, args: "{{ broken }}"}
          - {name: unused default, debug: {msg: own}, module_defaults: {debug: {msg: "{{ missing }}"}}}
          - {name: unused in a template, debug: {msg: own}, module_defaults: {debug: "{{ broken }}"}}
          - {name: used default, debug: null, module_defaults: {debug: "{{ broken }}"}}
          - {name: undefined defaults, debug: {msg: own}, module_defaults: {debug: "{{ missing }}"}}
          - {name: default of a picked module, gather_facts: {gather_subset: ["!all", "!min"]}}
          - copy: {content: "x\n", dest: "out/{{ item.name }}", mode: "{{ item.mode | default(omit) }}"}
            loop: [{name: plain}, {name: given, mode: "0640"}]

- name: facts-named-after-connections
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    library/tools.sh: |
      #!/bin/sh
      # WANT_JSON
      echo '{"ansible_facts": {"ansible_docker_version": 1, "ansible_podman_images": 1, "ansible_sudo_version": 1,
        "ansible_shell_name": 1, "ansible_su_path": 1, "ansible_sftp_server": 1, "ansible_ssh_host_key_count": 1,
        "ansible_ssh_version": 1, "ansible_become_tool": 1, "ansible_local_time": 1, "ansible_docker_extra_args": 1}}'
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {tools: null, register: tools}
          - debug: {msg: "{{ tools.ansible_facts | select('in', vars) | sort }}"}

- name: a-modules-own-results
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    library/skips.sh: |
      #!/bin/sh
      # WANT_JSON
      echo '{"changed": true, "results": [{"skipped": true}], "ansible_facts": {"stored": true}}'
    library/mixed.sh: |
      #!/bin/sh
      # WANT_JSON
      echo '{"results": [{"skipped": true}, "text"]}'
    library/lost.sh: |
      #!/bin/sh
      # WANT_JSON
      echo '{"results": [{"unreachable": true}]}'
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {skips: null, notify: handler}
          - debug: {msg: "{{ stored is defined }}"}
          - {skips: null, loop: [1]}
          - mixed:
          - lost:
        handlers: [{name: handler, debug: {msg: notified}}]

- name: delegates-address-and-older-names
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local address=127.0.0.5
      usual ansible_connection=local ansible_host=127.0.0.2 ansible_user=old
      older ansible_connection=local ansible_ssh_host=127.0.0.3
      older_ssh ansible_ssh_host=127.0.0.1 ansible_port=1
      templated ansible_connection=local address=127.0.0.4
    host_vars/templated.yml: "ansible_host: '{{address}}'\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - &show
            debug: {msg: "{{ ansible_host }} {{ ansible_user | default('-') }} {{ ansible_ssh_user | default('-') }}"}
            delegate_to: "{{ item }}"
            loop: [usual, older, older_ssh, templated]
          - set_fact: {ansible_ssh_host: 127.0.0.7, ansible_ssh_user: new}
            delegate_to: usual
            delegate_facts: true
          - *show

- name: empty-delegate
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars: {nobody: null}
        tasks:
          - {copy: {content: x, dest: out/none}, delegate_to: "{{none}}"}
          - {debug: {msg: x}, delegate_to: "{{nobody}}", when: false}
          - {debug: {msg: x}, delegate_to: null}
          - {debug: {msg: x}, delegate_to: "{{omit}}"}

- name: action-is-named-before-the-loop
  args: [-i hosts linear.yml, -i hosts free.yml]
  files:
    hosts: "a ansible_connection=local\n"
    linear.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {action: "{{ item | default('ping') }}", loop: [debug], no_log: true}
          - {action: "{{ item }}", loop: [ping], ignore_errors: true}
          - debug: {msg: never}
    free.yml: |
      - hosts: a
        gather_facts: false
        strategy: free
        tasks:
          - {name: each, action: "{{ item }}", loop: [ping]}

- name: playbook-vars-root-bottom
  args: -i inventory/hosts top/site.yml
  env: {ANSIBLE_PLAYBOOK_VARS_ROOT: bottom}
  files: &roots
    inventory/hosts: "a ansible_connection=local\nb ansible_connection=local\n"
    inventory/group_vars/all.yml: |
      seen: "{{ last }} {{ query('varnames', '^in_') | sort | join(' ') }} {{ hostvars.b.last }}"
    top/group_vars/all.yml: "{last: top, in_top: 1}\n"
    top/more/group_vars/all.yml: "{last: more, in_more: 1}\n"
    top/more/host_vars/b.yml: "ansible_host: 127.0.0.2\n"
    top/roles/parent/group_vars/all.yml: "{last: parent, in_parent: 1}\n"
    top/roles/child/group_vars/all.yml: "{last: child, in_child: 1}\n"
    top/roles/child/tasks/host_vars/a.yml: "{last: tasks, in_tasks: 1}\n"
    top/roles/parent/meta/main.yml: "dependencies: [child]\n"
    top/roles/child/tasks/main.yml: |
      - {name: "role {{ last }}", debug: {var: seen}}
    top/more/tasks.yml: |
      - {name: "include {{ last }}", debug: {var: seen}, delegate_to: b}
      - {meta: end_host, when: last == 'more'}
    top/site.yml: |
      - hosts: a
        gather_facts: false
        roles: [parent]
        tasks:
          - debug: {var: seen}
          - include_tasks: more/tasks.yml
          - debug: {msg: never}

- name: playbook-vars-root-all
  args: -i inventory/hosts top/site.yml
  env: {ANSIBLE_PLAYBOOK_VARS_ROOT: all}
  files: *roots

- name: nested-include-prefers-the-roles-tasks
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: "- {hosts: a, gather_facts: false, roles: [db]}\n"
    roles/db/tasks/main.yml: "- include_tasks: debian/prepare.yml\n"
    roles/db/tasks/debian/prepare.yml: |
      - include_tasks: install.yml
      - import_tasks: install.yml
      - include_tasks: check.yml
      - debug: {msg: "{{ lookup('template', 'parts/whole.j2') }}"}
      - template: {src: parts/whole.j2, dest: out/whole}
    roles/db/tasks/install.yml: "- debug: {msg: common}\n"
    roles/db/tasks/debian/install.yml: "- debug: {msg: debian}\n"
    roles/db/tasks/debian/check.yml: "- debug: {msg: debian}\n"
    check.yml: "- debug: {msg: playbook}\n"
    roles/db/templates/parts/whole.j2: "{% include 'part.j2' %}"
    roles/db/templates/parts/part.j2: neighbour
    roles/db/templates/part.j2: role

- name: included-template-stays-encrypted
  args: -i hosts site.yml --vault-password-file password
  files:
    hosts: "a ansible_connection=local\n"
    password: x
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - debug: {msg: "{{ lookup('template', 'outer.j2')[:14] }} {{ lookup('template', 'vaulted.j2') | length }}"}
    outer.j2: "{% include 'vaulted.j2' %}"
    vaulted.j2: |
      $ANSIBLE_VAULT;1.1;AES256
      37356235343639663562323365613439303663346264303330633137623638343765666438376138
      3637336335386539336235613933343735333866643366630a333264353466646338336664663666
      33313631646264646232323836336564643030633561623934633566313230306632383634653163
      6333303662363837650a616463306465656534376431646232313836303661386232663733353435
      3564
