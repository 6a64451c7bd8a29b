- name: which-vars-files-are-read
  args: -i hosts -c local site.yml
  files:
    hosts: "[bare]\nh\n[directory]\nh\n[yml]\nh\n[yaml]\nh\n[named]\nh\n"
    ansible.cfg: "[defaults]\nhash_behaviour = merge\n"
    group_vars/bare: "read: {bare: 1}"
    group_vars/bare.yml: "read: {bare.yml: 1}"
    group_vars/yml.yml: "read: {yml.yml: 1}"
    group_vars/yml.yaml: "read: {yml.yaml: 1}"
    group_vars/yaml.yaml: "read: {yaml.yaml: 1}"
    group_vars/yaml.json: '{"read": {"yaml.json": 1}}'
    group_vars/named.yml/inside.yml: "read: {named.yml/inside.yml: 1}"
    group_vars/directory.yml: "read: {directory.yml: 1}"
    group_vars/directory/B.yml: "read: {B.yml: 1}"
    group_vars/directory/a: "read: {a: 1}"
    group_vars/directory/a.json: '{"read": {"a.json": 1}}'
    group_vars/directory/b/z.yaml: "read: {b/z.yaml: 1}"
    group_vars/directory/b/deep/y: "read: {b/deep/y: 1}"
    group_vars/directory/b-c.yml: "read: {b-c.yml: 1}"
    group_vars/directory/b.yml: "read: {b.yml: 1}"
    group_vars/directory/c.d/x.yml: "read: {c.d/x.yml: 1}"
    group_vars/directory/c.yml/x.yml: "read: {c.yml/x.yml: 1}"
    group_vars/directory/d.txt: "read: {d.txt: 1}"
    group_vars/directory/d.YML: "read: {d.YML: 1}"
    group_vars/directory/d.txt.yml: "read: {d.txt.yml: 1}"
    group_vars/directory/d.: "read: {d.: 1}"
    group_vars/directory/e~: "read: {e~: 1}"
    group_vars/directory/f~/x.yml: "read: {f~/x.yml: 1}"
    group_vars/directory/.g.yml: "read: {.g.yml: 1}"
    group_vars/directory/.h/x.yml: "read: {.h/x.yml: 1}"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ read | list }}"}
- name: where-files-are-looked-for
  args: ["-i h, -c local site.yml", "-i h, -c local roles/app/tasks/play.yml"]
  env: {PLACE: files}
  files:
    # Each file holds its own path. A name lies in two places, or in one that only some tasks search.
    roles/base/files/a: roles/base/files/a
    roles/base/a: roles/base/a
    roles/base/b: roles/base/b
    roles/app/files/b: roles/app/files/b
    roles/app/c: roles/app/c
    roles/base/tasks/files/c: roles/base/tasks/files/c
    roles/app/tasks/files/c: roles/app/tasks/files/c
    roles/app/tasks/d: roles/app/tasks/d
    roles/app/tasks/sub/e: roles/app/tasks/sub/e
    files/e: files/e
    tasks/files/f: tasks/files/f
    tasks/f: tasks/f
    tasks/g: tasks/g
    files/g: files/g
    files/h: files/h
    h: h
    roles/app/files/files/i: roles/app/files/files/i
    roles/app/files/i: roles/app/files/i
    files/j: files/j
    roles/app/templates/k: roles/app/templates/k
    roles/app/k: roles/app/k
    templates/templates/l: templates/templates/l
    templates/l: templates/l
    roles/app/files/m: roles/app/files/m
    probe.yml: &probe |
      - debug:
          msg: >-
            {% for name in ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'files/i', 'files/j', '../files/j', '$PLACE/j', 'm']
            %}{{ name }}={{ lookup('file', name, errors='ignore') }} {% endfor
            %}{{ lookup('template', 'k', errors='ignore') }} {{ lookup('template', 'templates/l', errors='ignore') }}
      - {copy: {src: d, dest: out/copied}, ignore_errors: true}
      - {template: {src: d, dest: out/rendered}, ignore_errors: true}
      - debug: {msg: "{{ lookup('first_found', 'd', errors='ignore') }} {{ lookup('fileglob', 'd') }}"}
    tasks/main.yml: *probe
    roles/other/files/f: roles/other/files/f
    roles/other/tasks/sub/deep.yml: *probe
    tasks/sub/deep.yml: *probe
    roles/app/tasks/outside.yml: |
      - include_tasks: "{{ playbook_dir }}/roles/other/tasks/sub/deep.yml"
      - include_tasks: "{{ playbook_dir }}/tasks/sub/deep.yml"
      - debug: {msg: "{{ lookup('file', playbook_dir ~ '/$PLACE/j', errors='ignore') }}"}
    roles/base/tasks/main.yml: *probe
    roles/app/tasks/main.yml: *probe
    roles/app/tasks/sub/deep.yml: *probe
    roles/app/meta/main.yml: "dependencies: [base]"
    roles/app/tasks/play.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - include_tasks: sub/deep.yml
    roles/app/tasks/nested.yml: "- include_tasks: sub/deep.yml"
    site.yml: |
      - hosts: all
        gather_facts: false
        roles: [app]
        tasks:
          - include_role: {name: app, tasks_from: sub/deep}
          - include_role: {name: app, tasks_from: nested}
          - include_tasks: roles/app/tasks/sub/deep.yml
          - include_role: {name: app, tasks_from: outside}
          - include_tasks: tasks/sub/deep.yml
          - include_tasks: tasks/main.yml
          - import_tasks: tasks/main.yml
          - import_tasks: probe.yml
