- name: failed-when-has-the-last-word
  args: &run -i hosts site.yml
  files:
    hosts: &one "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - {name: over spent retries, raw: "true", until: false, retries: 1, delay: 0, failed_when: false, register: r}
          - {name: over an item that raised, debug: {msg: "{{ item.x }}"}, loop: [{x: 1}, {}], failed_when: false, register: l}
          - {name: but not over an error before the action, debug: {msg: "{{ nope }}"}, failed_when: false}
          - {name: nor one raised by it, copy: {src: absent, dest: out/x}, failed_when: false, retries: 2, delay: 0}
          - {name: suppressed, command: "false", failed_when: false, register: s}
          - debug: {msg: "{{ [r.failed, l.failed, s.exception is defined, s.failed_when_suppressed_exception is defined] }}"}
- name: max-fail-percentage-overlooks-a-block-with-always
  args: *run
  files:
    hosts: &three "a\nb\nc\n[all:vars]\nansible_connection=local\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        max_fail_percentage: 10
        tasks:
          - block: [{fail: , when: inventory_hostname == 'a'}]
            always: [{name: always, debug: }]
          - {name: goes on, debug: }
          - block: [{fail: , when: inventory_hostname == 'b'}]
            rescue: [{name: fails again, fail: }]
          - {name: not reached, debug: }
- name: any-errors-fatal-rescues-every-host-but-leaves-the-others-failed
  args: *run
  files:
    hosts: *three
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - block: [{fail: , when: inventory_hostname == 'a', any_errors_fatal: true}]
            rescue: [{name: rescue, debug: {var: ansible_play_hosts}}]
          - {name: after, debug: }
      - {name: later, hosts: all, gather_facts: false, tasks: [debug: ]}
- name: delegation-is-settled-before-when-and-fills-in-connection-variables
  args: *run
  files:
    hosts: "a ansible_user=ua\nb ansible_host=hb ansible_user=ub ansible_port=22\n[all:vars]\nansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {debug: {msg: "{{ [ansible_host, ansible_user, ansible_port, ansible_delegated_vars.b.ansible_host] }}"}, delegate_to: b}
          - {debug: {msg: "{{ ansible_host }}"}, delegate_to: not-in-the-inventory}
          - {debug: , become_user: "{{ nope }}", when: false}
          - {debug: , delegate_to: "{{ nope }}", when: false}
- name: keywords-are-settled-before-the-task-runs
  args: *run
  files:
    hosts: *one
    site.yml: |
      - hosts: a
        gather_facts: false
        serial: "{{ omit }}"
        tasks:
          - {raw: touch out/ran, register: r, ignore_errors: "{{ r.rc == 1 }}"}
          - {debug: , changed_when: item == 2, notify: "h{{ item }}", loop: [1, 2]}
          - {fail: , ignore_errors: true, changed_when: true, notify: h3}
        handlers: [{name: h1, debug: }, {name: h2, debug: }, {name: h3, debug: }]
- name: a-rescue-sees-the-rendered-task-and-takes-a-missing-include
  args: *run
  files:
    hosts: *one
    site.yml: |
      - hosts: a
        gather_facts: false
        vars: {n: 3}
        tasks:
          - block: [{name: "step {{ n }}", fail: {msg: "{{ n }}"}}]
            rescue: [debug: {msg: "{{ [ansible_failed_task.name, ansible_failed_task.args] }}"}]
          - block: [{include_tasks: absent.yml, ignore_errors: true}, {name: not reached, debug: }]
            rescue: [{name: rescued, debug: }]
- name: handlers-of-one-name-and-role-prefixed-topics
  args: *run
  files:
    hosts: *one
    roles/r/tasks/main.yml: "[]\n"
    roles/r/handlers/main.yml: "- {name: twice, debug: {msg: role}}\n- {name: hears, debug: , listen: topic}\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        roles: [r]
        tasks: [{debug: , changed_when: true, notify: [twice, "r : topic", inside]}]
        handlers:
          - {name: twice, debug: {msg: first}}
          - {name: twice, debug: {msg: second}}
          - {block: [{name: inside, debug: }], always: [{name: never, debug: }]}
- name: included-roles-are-named-but-private
  args: [-i hosts site.yml]
  files:
    hosts: *one
    roles/r/defaults/main.yml: "d: 1\n"
    roles/r/tasks/main.yml: "- debug: {var: ansible_role_names}\n- meta: end_role\n- {name: not reached, debug: }\n"
    list.yml: "[{z: 1}, {z: 2}]\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        vars_files: [list.yml]
        tasks:
          - include_role: {name: r}
          - debug: {msg: "{{ [d is defined, z] }}"}
- name: environment-waits-for-facts-key-by-key
  args: *run
  files:
    hosts: *one
    site.yml: |
      - hosts: a
        gather_subset: ["!all", "!min", env]
        environment: {EARLY: set, LATE: "{{ ansible_env.TZ }}"}
        tasks:
          - debug: {msg: "{{ [ansible_env.EARLY, ansible_env.LATE is defined] }}"}
          - {shell: echo $LATE $A $B > out/env, environment: [{A: true}, {B: null}]}
- name: a-task-that-runs-once-stops-every-host
  args: [-i hosts pause.yml, -i hosts lost.yml, -i hosts rescued.yml]
  files:
    hosts: *three
    pause.yml: "- {hosts: all, gather_facts: false, tasks: [pause: {seconds: x}, debug: ]}\n"
    lost.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - {ping: , run_once: true, vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}}
          - {name: not reached, debug: }
    rescued.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - block: [{fail: , run_once: true}]
            rescue: [{name: rescue, debug: {var: ansible_play_hosts}}]
          - {name: after, debug: }
      - {name: later, hosts: all, gather_facts: false, tasks: [debug: ]}

- name: ending-the-last-batch-forgives-a-missing-include
  args: -i hosts -f 1 site.yml
  files:
    site.yml: |
      - name: play1
        hosts: all
        gather_facts: false
        serial: 1
        tasks:
        - block:
          - block:
            - name: i3
              ignore_errors: true
              run_once: true
              include_tasks: '{{ ''missing.yml'' if inventory_hostname in ''abcd'' else ''file4.yml'' }}'
              loop:
              - 1
              - 2
            always:
            - block:
              - name: m8
                meta: end_batch
                when: inventory_hostname in 'a'
              - name: m9
                meta: end_host
                when: inventory_hostname in 'd'
              - name: t10
                debug:
                  msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
              any_errors_fatal: true
            - name: t12
              debug:
                msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
          - name: m14
            meta: clear_host_errors
          any_errors_fatal: true
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1
      d ansible_host=127.0.0.1 ansible_port=1

- name: end-host-forgives-what-any-errors-fatal-failed
  args: -i hosts -f 1 site.yml
  files:
    site.yml: |
      - name: play19
        hosts: all
        gather_facts: false
        any_errors_fatal: true
        tasks:
        - block:
          - block:
            - name: t20
              debug:
                msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
              failed_when: inventory_hostname in 'b'
              changed_when: true
              notify:
              - h3
            - name: u21
              raw: 'true'
              when: inventory_hostname in 'abc'
            rescue:
            - name: t23
              debug:
                msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}{{ ansible_failed_task.name | default('''') }}'
              failed_when: inventory_hostname in 'a'
              changed_when: true
              notify:
              - topic
            - name: t24
              debug:
                msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}{{ ansible_failed_task.name | default('''') }}'
            always:
            - name: m25
              meta: end_host
              when: inventory_hostname in 'abc'
          - name: t27
            debug:
              msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
            when: inventory_hostname in 'c'
        post_tasks:
        - name: t29
          debug:
            msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
          ignore_errors: true
        handlers:
        - name: h2
          debug:
            msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
          changed_when: true
          notify:
          - topic
          listen: topic
        - name: h3
          debug:
            msg: '{{ ansible_play_hosts | join }} {{ ansible_play_batch | join }} {{ ansible_play_hosts_all | join }}'
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1

- name: a-failed-host-lost-in-its-always-counts-once
  args: -i hosts -f 1 site.yml
  files:
    site.yml: |
      - name: play1
        hosts: all
        gather_facts: false
        serial: 2
        max_fail_percentage: 50
        tasks:
        - block:
          - name: i11
            import_tasks: file12.yml
          always:
          - name: u18
            raw: 'true'
            ignore_errors: true
      - name: last
        hosts: all
        gather_facts: false
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
    file12.yml: |
      - name: t14
        debug: {}
        failed_when: inventory_hostname in 'b'
        changed_when: inventory_hostname in 'b'
        notify:
        - h1

- name: an-undone-handler-keeps-later-batches-together
  args: -i hosts site.yml
  files:
    hosts: |
      h[1:5] ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        serial: [1, 2, 2]
        tasks:
          - {debug: {}, changed_when: true, notify: again, when: "inventory_hostname in ['h2', 'h4']"}
        post_tasks:
          - {debug: {msg: once}, run_once: true}
        handlers:
          - {name: again, debug: {}, changed_when: true, notify: again}

- name: the-last-flush-serves-a-failed-host-before-errors-are-cleared-again
  args: -i hosts site.yml
  files:
    hosts: |
      h[1:4] ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        force_handlers: true
        tasks:
          - {debug: {}, failed_when: "inventory_hostname == 'h4'"}
          - {debug: {}, changed_when: "inventory_hostname == 'h2'", notify: again}
          - block:
              - meta: clear_host_errors
              - {raw: "true", run_once: true}
          - block:
              - debug: {msg: resumed}
        handlers:
          - {name: again, debug: {}, changed_when: true, notify: again}

- name: a-failed-host-that-is-lost-in-a-forced-handler-counts-twice
  args: -i hosts site.yml --force-handlers
  files:
    hosts: |
      h[1:3] ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: h1,h2
        gather_facts: false
        tasks:
          - {debug: {}, changed_when: true, notify: connect}
          - {debug: {}, failed_when: "inventory_hostname == 'h1'"}
        handlers:
          - {name: connect, raw: "true"}
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: the next play}

- name: a-failed-host-that-is-lost-in-a-flush-of-its-always-counts-twice
  args: -i hosts site.yml
  files:
    hosts: |
      h[1:2] ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: h1
        gather_facts: false
        tasks:
          - block:
              - {debug: {}, changed_when: true, notify: connect}
              - fail:
            always:
              - meta: flush_handlers
        handlers:
          - {name: connect, raw: "true"}
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: the next play}
