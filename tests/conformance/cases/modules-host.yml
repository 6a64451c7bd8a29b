- name: copied-folders
  args: -i hosts site.yml
  files:
    hosts: &one "a ansible_connection=local\n"
    files/tree/one: "1\n"
    files/tree/sub/two: "2\n"
    out/there/sub/two: "2\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {name: with its name, copy: {src: tree, dest: out/named, mode: "0600", directory_mode: "0750"}}
          - {name: folders that exist get the mode too, copy: {src: tree/, dest: out/there, directory_mode: "0700"}}
          - {name: again, copy: {src: tree/, dest: out/there, directory_mode: "0700"}, register: r}
          - debug: {msg: ["{{ r.dest }}", "{{ r.keys() | sort }}"]}
          - {name: on the host, copy: {src: out/there/one, dest: out/named/, remote_src: true, mode: preserve}}
          - {name: a folder on the host, copy: {src: out/there/sub, dest: out/named/, remote_src: true}}
- name: content-of-other-types-and-loop-arguments
  args: -i hosts site.yml
  files:
    hosts: *one
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - name: content
            copy: {content: "{{ item.value }}", dest: "out/{{ item.key }}"}
            loop: "{{ {'map': {'b': 'é', 'a': [1, none]}, 'number': 1.5, 'flag': true, 'empty': ''} | dict2items }}"
            loop_control: {label: "{{ item.key }}"}
          - {name: stat, stat: {path: "out/{{ item }}", get_mime: false}, loop: [map], register: r}
          - debug: {msg: "{{ r.results[0].invocation.module_args.path }}"}
          - {name: a number as the line, lineinfile: {path: out/empty, line: 5}}
          - {name: no such program, command: no-such-program x, register: r, ignore_errors: true}
          - debug: {msg: ["{{ r.rc }}", "{{ r.msg }}", "{{ r.cmd }}", "{{ r.stdout_lines }}"]}
- name: assembled-on-the-controller
  args: -i hosts site.yml
  files:
    hosts: *one
    files/parts/1: "no newline"
    files/parts/2: ""
    files/parts/3: "last"
    files/parts/.hidden: "hidden\n"
    out/keep: ""
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {name: all, assemble: {src: parts, dest: out/all, remote_src: false}}
          - {name: some, assemble: {src: parts, dest: out/some, remote_src: false, ignore_hidden: true, delimiter: '#\t--'}}
          - {name: chosen, assemble: {src: parts, dest: out/chosen, remote_src: false, regexp: "[13]", mode: "0600"}}
          - {name: again, assemble: {src: parts, dest: out/chosen, remote_src: false, regexp: "[13]"}}
          - {name: dry, assemble: {src: parts, dest: out/dry, remote_src: false}, check_mode: true}
          - {name: dry on the host, assemble: {src: files/parts, dest: out/dry}, check_mode: true}
