- name: debug-assert-and-fail
  args: -i a, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        vars: {which: m, m: {k: 1}, partly: [1, "{{ nope }}"], checks: ["which == '{{ which }}'", "1 == 3"]}
        tasks:
          - debug:
          - debug: {var: "{{ which }}"}
          - debug: {var: partly}
          - debug: {var: omit}
          - debug: {msg: quiet, verbosity: "1"}
          - {debug: {var: m, msg: both}, register: both}
          - debug: {var: [m]}
          - debug: {mgs: typo}
          - {assert: {that: "{{ checks }}", msg: [two, lines]}, register: listed}
          - {assert: {that: [true, "'a' in ['a', 'b']"], success_msg: fine, quiet: true}, register: passed}
          - assert: {that: "'text'"}
          - assert: {that: true, fail_msg: 3}
          - {fail: , register: plain}
          - debug: {msg: "{{ [both.msg, listed.assertion, listed.evaluated_to, listed.msg, passed.msg, plain.msg] }}"}
- name: set-fact-and-set-stats
  args: -i a, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - {set_fact: {"{{ 'na' ~ 'me' }}": "yes", cacheable: "no"}, register: named}
          - set_fact: number=1
          - set_fact: {a-b: 1}
          - set_fact: {only: "{{ omit }}"}
          - set_fact: {x: 1, cacheable: maybe}
          - {set_stats: {data: {"n{{ number }}": 2}, per_host: "yes"}, register: stats}
          - set_stats: {data: text}
          - debug: {msg: "{{ [named.ansible_facts, number, x is defined, stats.ansible_stats] }}"}
- name: add-host-and-group-by-results
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
    group_vars/outer.yml: "inherited: 1"
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - {add_host: {host: "n:2222", groups: "x, y", v: "{{ item }}"}, loop: [1, 1, 2], register: added}
          - add_host: {name: m, groups: {x: 1}}
          - add_host: {groups: x}
          - {group_by: {key: two words, parents: outer}, loop: [1, 2], register: grouped}
          - group_by: {parents: outer}
          - meta: refresh_inventory
          - debug: {msg: "{{ [added.results[2].add_host, grouped.results[0].add_group, groups, inherited] }}"}
          - debug: {msg: "{{ [hostvars.n.v, hostvars.n.inventory_file, hostvars.n.group_names] }}"}
      - hosts: localhost
        gather_facts: false
        tasks:
          - group_by: {key: outer}
          - debug: {msg: "{{ [group_names, inherited, groups.all] }}"}
- name: include-vars-folders-and-options
  args: -i a, -c local site.yml
  files:
    vars/d/1.yml: "{a: 1, m: {x: 1}, lazy: '{{ a }}'}"
    vars/d/2.json: '{"a": 2}'
    vars/d/sub/3.yaml: "a: 3"
    vars/odd/x.txt: "t: 1"
    vars/more.yml: "m: {y: 2}"
    vars/list.yml: "[1]"
    roles/r/vars/main.yml: "from_main: 1"
    roles/r/vars/os/x.yml: "from_os: 1"
    roles/r/tasks/main.yml: |
      - include_vars: {dir: os, name: short}
      - include_vars: {dir: vars, name: whole}
      - debug: {msg: "{{ [short, whole] }}"}
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        roles: [r]
        tasks:
          - include_vars: {dir: vars/d}
          - {include_vars: {dir: vars/d, depth: 1, name: shallow}, register: listed}
          - include_vars: {dir: vars/d, files_matching: "^[12]", ignore_files: [json], name: picked}
          - include_vars: {file: more.yml, hash_behaviour: merge}
          - include_vars: {dir: vars/odd}
          - include_vars: {dir: vars/odd, ignore_unknown_extensions: true, name: nothing}
          - include_vars: {dir: vars/d, file: more.yml}
          - include_vars: list.yml
          - include_vars: missing.yml
          - debug: {msg: "{{ [a, m, lazy, shallow, picked, nothing, listed.ansible_included_var_files] }}"}
          - debug: {var: listed.ansible_facts.shallow.lazy}
          - {copy: {dest: "{{ playbook_dir }}/vars/more.yml", content: "m: edited"}}
          - include_vars: more.yml
          - debug: {var: m}
- name: include-vars-hides-a-vaulted-file
  args: -i a, -c local site.yml -v --vault-password-file password
  never_prints: [hunter22, inline33]
  files:
    password: pw
    secret.yml: |
      $ANSIBLE_VAULT;1.1;AES256
      61343137303762343030366235363765623661623136646634343637613539373662353161343133
      3764363165643864666661323739616533383831333335390a663466346433643235343162343863
      30363138373537383139376564303537343461356635616133366335333430383239663235633936
      6264643961333864390a303839386564356663666335333865623064363665363366336436636232
      6163
    inline.yml: |
      other: !vault |
        $ANSIBLE_VAULT;1.1;AES256
        61353764343362363935353463323731313139373461373533626464396561663862613539313238
        3638616564326266356162333638393135326266303761320a623862333235663831313966326533
        66383366633031343663306466646236316334353633323835643338303639666436346261363233
        3138653564303864610a363762333536303935316363343264626437303831373739343766336562
        3037
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - {include_vars: secret.yml, register: whole}
          - {include_vars: inline.yml, register: partly}
          - debug: {msg: "{{ [token, other, whole.ansible_facts.token, partly.ansible_facts.other] | map('length') }}"}
- name: validate-argument-spec
  args: -i a, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        vars: {port: "{{ 40 * 2 }}", colour: blue}
        tasks:
          - validate_argument_spec: {argument_spec: {port: {type: int, required: true}}}
          - validate_argument_spec:
              argument_spec: {needed: {required: true}, colour: {choices: [red]}, port: {type: int}}
              provided_arguments: {port: eighty, extra: 1}
            register: checked
            ignore_errors: true
          - debug: {var: checked.argument_errors}
