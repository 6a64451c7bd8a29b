- name: clear-host-errors-resumes-after-the-innermost-block
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - {name: top level, fail: {}, when: inventory_hostname == 'top'}
          - block:
              - block:
                  - {name: nested, fail: {}, when: inventory_hostname == 'nested'}
                  - {name: rest of the inner block, debug: {}}
              - {name: rest of the outer block, debug: {}}
          - include_tasks: file.yml
          - {name: connect, raw: "true", when: inventory_hostname == 'lost'}
          - {name: once, debug: {msg: "{{ ansible_play_hosts }}"}, run_once: true}
          - meta: clear_host_errors
          - {name: after, debug: {}}
    file.yml: |
      - {name: included, fail: {}, when: inventory_hostname == 'included'}
      - {name: same run of tasks, debug: {}}
      - block: [{name: next block, debug: {}}]
    hosts: &five |
      top
      nested
      included
      lost
      well
      [all:vars]
      ansible_host=127.0.0.1
      ansible_port=1
- name: a-host-lost-in-an-earlier-play-is-cleared-for-one-play-only
  args: -i hosts site.yml
  files:
    site.yml: |
      - {hosts: all, gather_facts: false, tasks: [{raw: "true", when: inventory_hostname == 'lost'}]}
      - {hosts: all, gather_facts: false, tasks: [{meta: clear_host_errors}, {name: cleared, debug: {}}]}
      - {hosts: "lost,well", gather_facts: false, strategy: free, tasks: [{meta: clear_host_errors}, {name: free, debug: {}}]}
      - {hosts: all, gather_facts: false, tasks: [{name: later, debug: {}}]}
    hosts: *five
- name: what-makes-a-failure-fatal-is-read-as-written
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: "*1"
        gather_facts: false
        any_errors_fatal: true
        tasks:
          - {fail: {}, when: "'a' in inventory_hostname", ignore_errors: "{{ false }}"}
          - {name: not stopped, debug: {}}
      - hosts: "*2"
        gather_facts: false
        any_errors_fatal: true
        tasks:
          - block: [{raw: "true", when: "'a' in inventory_hostname", ignore_unreachable: true}]
            rescue: [{name: stopped by an ignored host, debug: {}}, {meta: clear_host_errors}]
      - hosts: "*3"
        gather_facts: false
        tasks:
          - {fail: {}, when: "'a' in inventory_hostname", any_errors_fatal: "{{ false }}"}
          - {name: never, debug: {}}
    hosts: &pairs |
      a[1:5]
      b[1:5]
      [all:vars]
      ansible_host=127.0.0.1
      ansible_port=1
- name: flushes-that-are-broken-off
  args: -i hosts site.yml
  files:
    site.yml: |
      - name: the next flush starts where this one failed
        hosts: a1
        gather_facts: false
        tasks:
          - block: [{debug: {}, changed_when: true, notify: [second, third]}, {meta: flush_handlers}]
            rescue: [{debug: {}, changed_when: true, notify: first}]
          - meta: flush_handlers
          - {name: between flushes, debug: {}}
        handlers: [{name: first, debug: {}}, {name: second, fail: {}}, {name: third, debug: {}}]
      - name: an included handler has no rescue and no always
        hosts: "*2"
        gather_facts: false
        tasks: [{debug: {}, changed_when: true, notify: include}]
        handlers: [{name: include, include_tasks: handler.yml}]
      - name: a handler that fails in a rescue counts as rescued
        hosts: "*3"
        gather_facts: false
        tasks:
          - {debug: {}, changed_when: true, notify: handler}
          - block: [{fail: {}, when: "'a' in inventory_hostname"}]
            rescue: [{meta: flush_handlers}]
          - debug: {var: ansible_play_hosts}
        handlers: [{name: handler, fail: {}, when: "'a' in inventory_hostname"}]
      - name: refresh_inventory drops the rest
        hosts: a4
        gather_facts: false
        tasks: [{debug: {}, changed_when: true, notify: [refresh, dropped]}]
        handlers: [{name: refresh, meta: refresh_inventory}, {name: dropped, debug: {}}]
      - {hosts: all, gather_facts: false, tasks: [{debug: {var: ansible_play_hosts}, run_once: true}]}
    handler.yml: |
      - block: [{fail: {}, when: "'a' in inventory_hostname"}]
        rescue: [{name: rescue, debug: {}}]
        always: [{name: always, debug: {}}]
    hosts: *pairs
- name: rescues-that-leave-a-host-failed
  args: -i hosts site.yml
  mentions: [missing-2.yml]
  files:
    site.yml: |
      - hosts: "*1"
        gather_facts: false
        tasks:
          - block: [{include_tasks: "missing-{{ item }}.yml", loop: [1, 2], when: "'a' in inventory_hostname"}]
            rescue: [{debug: {msg: "{{ ansible_failed_task is defined }}"}}]
      - hosts: "*2"
        gather_facts: false
        tasks:
          - block: [{fail: {}}]
            rescue: [{meta: end_host, when: "'b' in inventory_hostname"}, {block: [{meta: end_host}]}]
      - {hosts: all, gather_facts: false, tasks: [{debug: {var: ansible_play_hosts}, run_once: true}]}
    hosts: *pairs
- name: ending-a-play-clears-a-nested-failure
  args: -i hosts site.yml
  files:
    site.yml: |
      - {hosts: a1, gather_facts: false, tasks: [{block: [{block: [{fail: {}}], always: [{meta: end_host}]}]}]}
      - {hosts: a2, gather_facts: false, tasks: [{block: [{fail: {}}], always: [{block: [{meta: end_play}]}]}]}
      - {hosts: all, gather_facts: false, tasks: [{debug: {var: ansible_play_hosts}, run_once: true}]}
    hosts: *pairs
- name: names-and-host-lists-of-a-play
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: "{{ ['a', 'b'] }}"
        gather_facts: false
        check_mode: "{{ inventory_hostname == 'a' }}"
        vars: {whose: play}
        tasks:
          - set_fact: {whose: host}
          - {debug: {var: ansible_play_name}, changed_when: true, notify: topic}
        handlers:
          - {name: "of the {{ whose }}", debug: {}, listen: topic}
          - {name: "only for {{ inventory_hostname }}", debug: {}, listen: topic}
      - name: "{{ '' }}"
        hosts: all
        gather_facts: false
        order: reverse_sorted
        serial: 2
        tasks:
          - debug: {msg: "{{ ansible_play_hosts }} {{ ansible_play_batch }} {{ ansible_play_hosts_all }}"}
          - group_by: {key: chosen}
      - {name: "{{ undefined_here }}", hosts: all, gather_facts: false}
    hosts: |
      b ansible_connection=local
      a ansible_connection=local
      c ansible_connection=local

- name: max-fail-is-judged-after-meta-too
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        max_fail_percentage: 50
        tasks:
          - block:
              - {fail: {}, run_once: true}
            rescue:
              - meta: noop
              - debug: {msg: rescued}

- name: max-fail-lets-the-culprit-run-its-always
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        max_fail_percentage: 30
        tasks:
          - block:
              - {fail: {}, when: "inventory_hostname == 'b'", any_errors_fatal: true}
            always:
              - debug: {msg: one}
              - debug: {msg: two}

- name: max-fail-in-a-batch-with-an-earlier-failure
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1
      d ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - {fail: {}, when: inventory_hostname == 'a'}
      - hosts: all
        gather_facts: false
        serial: 2
        max_fail_percentage: 0
        tasks:
          - {fail: {}, when: inventory_hostname == 'b'}
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: later}

- name: max-fail-counts-a-missing-include-in-a-rescued-block
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
      c ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        max_fail_percentage: 30
        tasks:
          - block:
              - {include_tasks: missing.yml, when: inventory_hostname == 'a'}
              - debug: {msg: body}
            rescue:
              - debug: {msg: rescue}

- name: clear-errors-resumes-a-host-whose-forced-handler-failed
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        force_handlers: true
        pre_tasks:
          - {debug: {msg: x}, changed_when: true, notify: h}
        tasks:
          - meta: clear_host_errors
          - debug: {msg: on it goes}
        handlers:
          - {name: h, fail: {}, when: inventory_hostname == 'a'}
