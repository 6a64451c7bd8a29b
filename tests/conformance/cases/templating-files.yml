- name: template-action-results
  args: &run -i hosts site.yml --vault-password-file password
  files:
    hosts: &one "a ansible_connection=local\n"
    password: "pw\n"
    templates/names.j2: "{{ template_path }} {{ template_fullpath | basename }} {{ template_destpath }} {{ ansible_managed }}\n"
    templates/plain.j2: "a\r\nb\n\n"
    templates/list.j2: "{{ [1, 'a'] }}\n"
    templates/none.j2: "{{ none }}\n"
    templates/omit.j2: "{{ omit }}\n"
    templates/escapes.j2: "{{ 'a\\tb' }}\r\n{{ none }}{% if true %}\nc{% endif %}\n\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - template: {src: "{{ item }}.j2", dest: "out/{{ item }}", mode: "0644"}
            loop: [names, plain, list, none, omit, escapes]
          - template: {src: "{{ item }}.j2", dest: "out/{{ item }}.dos", mode: "0644", newline_sequence: "\r\n"}
            loop: [plain, escapes]
- name: first-found-searches-sub-folders-only-in-a-loop
  args: *run
  files:
    hosts: *one
    password: "pw\n"
    roles/r/x.yml: "place: role\n"
    roles/r/files/x.yml: "place: files\n"
    roles/r/vars/x.yml: "place: vars\n"
    roles/r/files/y.yml: "place: files\n"
    roles/r/tasks/main.yml: |
      - debug: {msg: "{{ [q('first_found', './x.yml'), q('first_found', 'y.yml', skip=true)] }}"}
      - debug: {msg: "{{ item }}"}
        with_first_found: "{{ ['zz', nope, './x.yml'] }}"
      - debug: {msg: "{{ item }}"}
        with_first_found: [{files: [x.yml], paths: "{{ nope }}"}]
      - include_vars: "{{ item }}"
        with_first_found: ["{{ nope }}.yml", x.yml]
      - debug: {var: place}
    site.yml: |
      - {hosts: a, gather_facts: false, roles: [r]}
- name: hostvars-vault-values-and-shadowed-globals
  args: *run
  files:
    hosts: "a ansible_connection=local\nb ansible_connection=local\n"
    password: "pw\n"
    group_vars/all.yml: |
      broken: "{{ nope }}"
      own: "{{ inventory_hostname }}!"
      ring: "{{ hostvars['b' if inventory_hostname == 'a' else 'a'].ring }}"
      secret: !vault |
        $ANSIBLE_VAULT;1.1;AES256
        31643035666334366138653032663836633339653461383562336165313138323533313662316239
        3939646239626436393666363934373236626464336137350a323266316334616536373633643632
        65313837393565363838666465366634653061653865343137613864616161366461323934373063
        3839336139363666310a316532313836623032623436316562633866663236393864623835386564
        3863
    filter_plugins/pick.py: |
      class FilterModule:
          def filters(self):
              return {"pick": lambda mapping, key: mapping[key]}
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - set_fact: {kept: {key: "{{ secret }}"}}
          - debug: {msg: "{{ [kept.key is vault_encrypted, kept | to_yaml, kept | to_json, hostvars.a.kept | to_nice_yaml] }}"}
          - debug: {msg: "{{ groups.all | map('extract', hostvars, 'own') }}"}
          - debug: {msg: "{{ groups.all | map('extract', hostvars, 'broken') | select('defined') }}"}
          - debug: {msg: "{{ hostvars | dict2items | map(attribute='value.own') }}"}
          - debug: {msg: "{{ hostvars.values() | selectattr('broken', 'undefined') | map(attribute='own') }}"}
          - debug: {msg: "{{ hostvars.b.keys() | select('match', 'own') }}"}
          - debug: {msg: "{{ hostvars.b | dict2items | length > 1 }}"}
          - debug: {msg: "{{ hostvars.b | combine({'z': 1}) | length > 1 }}"}
          - debug: {msg: "{{ [hostvars.b.get('own'), hostvars.b.get('zz', 1), hostvars.zz | default(2), 'b' in hostvars] }}"}
          - debug: {msg: "{{ ring }}"}
          - debug: {msg: "{{ mixed | pick('a') }} {{ mixed | pick('b') | default('-') }}"}
            vars: {mixed: {a: 1, b: "{{ nope }}"}}
          - debug: {msg: "{{ [namespace, dict, query, now] }}"}
            vars: {namespace: 1, dict: 2, query: 3, now: 4}
