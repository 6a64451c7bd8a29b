- name: what a link may replace
  args: -i localhost, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - shell: |
              mkdir -p out/empty out/empty2 out/full && cd out && touch a b plain plain2 full/x
              ln b twin; ln -s a to-a; ln -s a also-a; ln -s nowhere broken
          - file: "{{ item | combine({'path': 'out/' ~ item.path}) }}"
            ignore_errors: true
            loop:
              - {state: link, path: to-a}
              - {state: link, path: to-a, src: b}
              - {state: link, path: broken, follow: false}
              - {state: link, path: new}
              - {state: link, path: new, src: nowhere}
              - {state: link, path: new, src: nowhere, force: true, mode: "0600"}
              - {state: link, path: plain, src: a}
              - {state: link, path: plain, src: a, force: true}
              - {state: link, path: empty, src: a, force: true}
              - {state: link, path: full, src: a, force: true}
              - {state: hard, path: twin}
              - {state: hard, path: twin, src: out/b}
              - {state: hard, path: twin, src: out/a}
              - {state: hard, path: plain2}
              - {state: hard, path: plain2, src: out/a, force: true}
              - {state: hard, path: also-a, src: out/b}
              - {state: hard, path: empty2, src: out/a}
              - {state: hard, path: other, src: out/nowhere, force: true}

- name: directories, touch and absent
  args: -i localhost, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - shell: mkdir -p out/tree out/far out/old/sub && cd out && touch far/x plain && ln -s ../far tree/far
          - file: "{{ item | combine({'path': 'out/' ~ item.path}) }}"
            ignore_errors: true
            loop:
              - {state: directory, path: a/b/../c//d/, mode: "0710"}
              - {state: directory, path: plain}
              - {state: directory, path: plain/x}
              - {path: tree, recurse: true, mode: "u=rwX,go=", follow: false}
              - {path: tree, recurse: true, mode: "u=rwX,g=rX,o="}
              - {path: plain, recurse: true}
              - {path: missing}
              - {state: touch, path: plain, access_time: preserve, modification_time: preserve}
              - {state: touch, path: made, mode: "a=r,u+w-r"}
              - {state: touch, path: unmade, mode: bad}
              - {state: absent, path: old}
              - {state: absent, path: old}

- name: where a line goes
  args: -i localhost, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        vars:
          edits:
            - {line: x, insertafter: ^a}
            - {line: x, insertbefore: ^a, firstmatch: true}
            - {line: b, insertafter: ^a, firstmatch: true}
            - {line: c, insertafter: ^a, firstmatch: true}
            - {line: x, insertafter: ^c}
            - {line: x, insertafter: ""}
            - {line: x, insertbefore: EOF}
            - {line: x, insertafter: BOF}
            - {line: c}
            - {line: 'z\1', regexp: ^a(.), backrefs: true}
            - {line: x, regexp: ^q, backrefs: true}
            - {search_string: a, state: absent}
        tasks:
          - shell: mkdir -p out; for n in $(seq 0 11); do printf 'a1\nb\na2\nc' > out/$n; done
          - lineinfile: "{{ edits[item] | combine({'path': 'out/' ~ item}) }}"
            loop: "{{ range(12) | list }}"
            register: edited
          - debug: {msg: "{{ edited.results | map(attribute='msg') }}"}

- name: a command's times are in the task's time zone
  args: -i localhost, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - command: date '+%F %T'
            environment: {TZ: "{{ item }}"}
            loop: [EAST-11:30, WEST9, ""]
            register: dates
          - debug: {msg: "{{ item.start[:19] <= item.stdout <= item.end[:19] }}"}
            loop: "{{ dates.results }}"
            loop_control: {label: "{{ item.item }}"}
