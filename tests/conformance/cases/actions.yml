- name: add-host-names-groups-and-variables
  args: -i hosts site.yml
  files:
    hosts: &one "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - add_host: "{{ item }}"
            loop:
              - {name: n1, hostname: n2, host: n3}
              - {hostname: n4, host: n5}
              - {host: n6, group: g1}
              - {name: n8, groupname: g2, groups: g3, group: g4}
              - {name: n9, groups: [g5, " g6", g5], group: g7}
              - {name: n10, groupname: "", groups: g8}
              - {name: n11, groups: "g9, g10,g9"}
              - {name: n14, groups: 0}
              - {name: "n15:2200", ansible_ssh_port: 1, colour: red}
              - {name: "[::1]:2201"}
              - {name: "n16:0"}
              - {name: "n[1:2]:22"}
            register: r
          - debug: {msg: "{{ r.results | map(attribute='add_host') }}"}
          - add_host: "{{ item }}"
            loop:
              - {name: null, hostname: n7}
              - {name: n12, groups: {g11: 1}}
              - {name: n13, groups: 5}
              - {groups: g12}
            ignore_errors: true
          - {add_host: "{{ more }} name=n17 colour=red", vars: {more: {colour: blue, size: 1}}, register: r, ignore_errors: true}
          - debug: {msg: "{{ r.add_host | default('failed') }}"}
          - {add_host: name=n18 stray, ignore_errors: true}
- name: package-service-and-dnf-choose-a-module
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\nb ansible_connection=local\n"
    library/dnf: &echo |
      #!/bin/sh
      # WANT_JSON
      printf '{"module": "%s", "args": %s}' "$(basename "$0" | sed s/AnsiballZ_//)" "$(cat "$1")"
    library/dnf5: |
      #!/bin/sh
      # WANT_JSON
      printf '{"five": true, "args": %s}' "$(cat "$1")"
    library/systemd: |
      #!/bin/sh
      # WANT_JSON
      printf '{"systemd": true, "args": %s}' "$(cat "$1")"
    library/service: *echo
    library/setup: |
      #!/bin/sh
      # WANT_JSON
      echo "{\"ansible_facts\": {\"ansible_pkg_mgr\": \"$FOUND\", \"ansible_service_mgr\": \"$FOUND\"}}"
    dnf.yml: |
      - {name: forget, meta: clear_facts}
      - {name: know, setup: null, environment: {FOUND: "{{ item.0 }}"}, when: item.0 != ''}
      - {name: dnf, dnf: "{{ item.2 }}", environment: {FOUND: "{{ item.1 }}"}, register: r, ignore_errors: true}
      - debug:
          msg: "{{ item }} {{ r.five is defined }} {{ r.args | default({}) | reject('match', '_') | sort }} {{ r.ansible_facts.pkg_mgr | default('') }}"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - include_tasks: dnf.yml
            loop:  # the known fact, what the host would say, and the arguments
              - ["", dnf5, {name: x}]
              - ["", dnf5, {use: yum}]
              - [dnf5, dnf, {use: yum}]
              - [dnf5, dnf5, {use_backend: yum4}]
              - [apt, dnf5, {use: yum}]
              - [dnf, dnf5, {use_backend: other}]
              - [dnf5, dnf, {use: null}]
              - ["", apt, {name: x}]
              - ["", dnf, {use: dnf, use_backend: dnf}]
          - {name: forget, meta: clear_facts}
          - {name: delegated, dnf: {name: x}, delegate_to: b, environment: {FOUND: dnf5}, register: r}
          - debug: {msg: "{{ r.five }} {{ r.ansible_facts.pkg_mgr | default('') }}"}
          - service: {name: x, use: "{{ item }}", args: a, arguments: a, pattern: p, runlevel: r, sleep: 1}
            loop: [auto, SystemD, service, unheard_of]
            environment: {FOUND: systemd}
            module_defaults: {systemd: {scope: user}}
            register: services
          - debug: {msg: "{{ item.systemd is defined }} {{ item.args | reject('match', '_') | sort }}"}
            loop: "{{ services.results }}"
            loop_control: {label: "{{ item.item }}"}
- name: copy-and-unarchive-through-the-users-modules
  args: -i hosts site.yml
  files:
    hosts: *one
    library/copy: *echo
    library/unarchive: *echo
    library/uri: *echo
    files/same.txt: "same\n"
    files/pack.tar.gz: "not read\n"
    out/same.txt: "same\n"
    out/other.conf: "other\n"
    out/inner/keep: ""
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - copy: "{{ item }}"
            loop:
              - {src: same.txt, dest: out/other.conf}
              - {src: same.txt, dest: out/other.conf, force: false}
              - {src: same.txt, dest: out/inner, mode: preserve}
              - {src: same.txt, dest: out/new/}
              - {src: same.txt, dest: out, mode: "0600"}
              - {content: x, dest: out/inner}
              - {content: x, dest: out/inner/}
              - {content: x, src: same.txt, dest: out/}
              - {content: x}
              - {src: "", content: null}
            register: copies
            ignore_errors: true
          - unarchive: "{{ item }}"
            loop:
              - {src: pack.tar.gz, dest: out, decrypt: false}
              - {src: there.tar, dest: out, copy: false}
              - {src: pack.tar.gz, dest: out, copy: true}
              - {src: there.tar, dest: out, remote_src: true, creates: out/absent}
              - {src: absent.tar, dest: absent, creates: out/same.txt}
              - {src: pack.tar.gz, dest: out/same.txt}
              - {src: absent.tar, dest: out}
              - {copy: true, remote_src: true}
              - {dest: out}
            register: archives
            ignore_errors: true
          - uri: "{{ item }}"
            loop:
              - {src: same.txt}
              - {src: there.txt, remote_src: true}
              - {src: same.txt, body_format: form-multipart, body: {f: {filename: absent}}}
              - {body_format: form-multipart, body: {f: {filename: same.txt}, g: {filename: absent, content: x}, h: text}}
              - {body_format: form-multipart, body: text}
            register: requests
            ignore_errors: true
          - debug:
              msg: |-
                {% for r in copies.results + archives.results + requests.results %}
                {{ r.args | default({}) | reject('match', '_ansible') | sort }} {{ r.args.remote_src | default('') }}
                {%- if r.args.dest is defined %} {{ r.args.dest }}{% endif %};
                {% endfor %}
          - debug: {msg: "{{ copies.results[5:] | map(attribute='msg') }}"}
          - debug: {msg: "{{ copies.results[:4] | map(attribute='args.src', default='') | map('splitext') | map('last') }}"}
          - debug: {msg: "{{ requests.results[3].args.body.f.filename is match('/.*/same.txt') }} {{ requests.results[3].args.body.g }}"}
- name: gathered-facts-and-directories-of-variables
  args: -i hosts site.yml
  files:
    hosts: *one
    library/good: "#!/bin/sh\n# WANT_JSON\necho '{\"changed\": true, \"other\": 1, \"ansible_facts\": {\"x\": [1]}}'\n"
    library/idle: "#!/bin/sh\n# WANT_JSON\necho '{\"skipped\": true, \"ansible_facts\": {\"y\": 1}}'\n"
    library/bad: "#!/bin/sh\n# WANT_JSON\necho '{\"failed\": true, \"skipped\": true, \"msg\": \"no\"}'\n"
    roles/r/vars/d/one.yml: "where: role\n"
    vars/elsewhere/one.yml: "where: working directory\n"
    tasks/d/one.yml: "where: beside the tasks\n"
    tasks/load.yml: &load |
      - {include_vars: {dir: "{{ item }}"}, loop: [d, vars/d, vars/elsewhere, elsewhere, ./vars/d], register: r, ignore_errors: true}
      - debug: {msg: "{{ r.results | map(attribute='ansible_facts') }}"}
    roles/r/tasks/main.yml: *load
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {gather_facts: {parallel: false}, vars: {ansible_facts_modules: [good, idle]}, register: some}
          - {gather_facts: {parallel: false}, vars: {ansible_facts_modules: [idle]}, register: nothing}
          - {gather_facts: {parallel: false}, vars: {ansible_facts_modules: [good, idle, bad]}, register: broken, ignore_errors: true}
          - debug:
              msg: >-
                {{ item.changed }} {{ item.other is defined }} {{ item.ansible_facts | select('in', 'xy') | list }}
                {{ item.skipped_modules | default({}) | list }} {{ item.failed_modules | default({}) | list }}
            loop: "{{ [some, nothing, broken] }}"
            loop_control: {label: result}
          - include_tasks: tasks/load.yml
          - include_role: {name: r}
- name: copy-leaves-the-top-directory-alone
  args: -i hosts site.yml
  files:
    hosts: *one
    files/full/a: "a\n"
    files/full/sub/b: "b\n"
    files/flat/a: "a\n"
    out/existing/full/sub/old: ""
    out/linked/flat/target: "old\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - shell: mkdir -p files/empty files/nest/inner; ln -s target out/linked/flat/a
          - copy: "{{ item }}"
            loop:
              - {src: empty, dest: out/one}
              - {src: empty/, dest: out/two/}
              - {src: nest, dest: out/three, directory_mode: "0700"}
              - {src: full, dest: out/existing, directory_mode: "0700"}
              - {src: flat, dest: out/new, directory_mode: "0700"}
              - {src: flat, dest: out/linked, follow: true}
            register: r
          - debug: {msg: "{{ r.results | map(attribute='dest') | map('relpath', playbook_dir) }}"}
- name: a-tilde-in-dest-is-the-accounts-home  # in check mode, so that nothing is written there
  args: -i hosts site.yml --check
  files:
    hosts: *one
    files/same: "same\n"
    files/tree/callboard-case: "same\n"
    out/callboard-case: "same\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        environment: {HOME: "{{ playbook_dir }}/out"}
        tasks:
          - copy: {src: same, dest: ~/callboard-case}
          - copy: {src: tree/, dest: "~"}
          - template: {src: files/same, dest: ~/callboard-case}
          - {name: by the variable, copy: {src: same, dest: $HOME/callboard-case}}
          - {name: by the module alone, copy: {src: files/same, dest: ~/callboard-case, remote_src: true}}
          - {unarchive: {src: same, dest: absent, creates: ~/callboard-case}, ignore_errors: true}
