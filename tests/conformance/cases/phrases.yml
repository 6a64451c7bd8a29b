# Messages are our own, but playbooks match on these parts of them.
- name: phrases-of-filters-tests-and-lookups
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
    site.yml: |
      - hosts: all
        gather_facts: false
        vars:
          phrases:
            - ["'x' | log", "can only be used on numbers"]
            - ["'x' | human_readable", "failed on bad input"]
            - ["[{}, []] | unique(case_sensitive=false)", "cannot fall back"]
            - ["'x' | urlsplit('y')", "unknown URL component"]
            - ["[] | rekey_on_member('k', duplicates='x')", "duplicates parameter to rekey_on_member has unknown value"]
            - ["'x' | rekey_on_member('k')", "not a valid list, set, or dict"]
            - ["[1] | rekey_on_member('k')", "not a valid dict"]
            - ["[{}] | rekey_on_member('k')", "was not found"]
            - ["[{'k': 1}, {'k': 1}] | rekey_on_member('k')", "is not unique"]
            - ["{} | combine({}, deep=true)", "only valid keyword arguments"]
            - ["{} | combine(1)", "expected dicts but got"]
            - ["'%Y' | strftime('x')", "Invalid value for epoch value"]
            - ["'aa' | regex_replace('a', 'b', mandatory_count=1)", "times, but matches"]
            - ["'x' | regex_escape('posix_extended')", "not yet implemented"]
            - ["'x' | regex_escape('y')", "Invalid regex type (y)"]
            - ["none | random", "random can only be used on"]
            - ["[1] | random(start=1)", "start and step can only be used"]
            - ["'x' | password_hash(salt_size='y')", "salt_size must be an integer"]
            - ["'x' | password_hash('y')", "not in the list of supported"]
            - ["'x' | to_uuid('y')", "Invalid value"]
            - ["'x' | comment('y')", "Invalid style"]
            - ["1 | subelements('k')", "must be a list of dicts"]
            - ["[] | subelements(1)", "must be a list or a string"]
            - ["[{}] | subelements('k')", "could not find"]
            - ["[{'k': 1}] | subelements('k')", "should point to a list"]
            - ["[{'k': 1}] | subelements('k.l')", "should point to a dictionary"]
            - ["1 | dict2items", "requires a dictionary"]
            - ["1 | items2dict", "requires a list"]
            - ["[1] | items2dict", "requires a list of dictionaries"]
            - ["[{}] | items2dict", "to contain the keys 'key' and 'value'"]
            - ["1 | path_join", "expects string or sequence"]
            - ["'x' | commonpath", "|commonpath expects"]
            - ["'' is version('1')", "version value cannot be empty"]
            - ["'1' is version('')", "to compare against cannot be empty"]
            - ["lookup('dict', 1)", "expects a dictionary"]
            - ["lookup('together')", "requires at least one element"]
            - ["lookup('vars', 1)", "must be 'str' not 'int'"]
            - ["lookup('varnames', 1)", "Invalid setting identifier"]
            - ["lookup('varnames', '(')", "Unable to use"]
            - ["lookup('csvfile', 'file=x')", "Search key is required"]
            - ["lookup('csvfile', 'k x=1')", "is not a valid option"]
            - ["lookup('sequence', 'x=1')", "unrecognized arguments"]
            - ["lookup('sequence', 'end=x')", "has an invalid value"]
            - ["lookup('sequence', 'start=1')", "must specify count or end"]
            - ["lookup('sequence', 'end=1 count=1')", "both count and end"]
            - ["lookup('sequence', 'start=9 end=1')", "make stride negative"]
            - ["lookup('sequence', 'end=1 format=x')", "bad formatting string"]
            - ["lookup('subelements', 1, 'k')", "first a dict or a list"]
            - ["lookup('subelements', [{}], 'k')", "could not find 'k' key"]
            - ["lookup('subelements', [{'k': 1}], 'k')", "should point to a list"]
            - ["lookup('subelements', [{'k': 1}], 'k.l')", "should point to a dictionary"]
        tasks:
          - debug: {var: "{{ item[0] }}"}
            loop: "{{ phrases }}"
            ignore_errors: true
            register: tried
          - debug: {msg: "{{ item.item[1] in item.msg }}"}
            loop: "{{ tried.results }}"
            loop_control: {label: "{{ item.item[0] }}"}

- name: phrases-of-modules
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - {command: "true", check_mode: true, register: dry}
          - {file: {path: none, state: file}, register: absent}
          - {file: {path: hosts, state: file, src: x}, register: src}
          - {file: {path: none, state: hard}, register: no_source}
          - {file: {path: none, state: hard, src: nothing}, register: lost_source}
          - {file: {path: none, state: touch, owner: "54321"}, check_mode: true, register: owner}
          - {lineinfile: {path: none, line: x}, register: line}
          - {lineinfile: {path: hosts, line: x, validate: y}, register: validate}
          - {slurp: {src: .}, register: directory}
          - {slurp: {src: hosts/x}, register: unread}
          - debug:
              msg:
                - "{{ [dry.msg, no_source.msg, lost_source.msg] }}"
                - "{{ 'cannot continue' in absent.msg }} {{ 'src option requires state to be' in src.msg }}"
                - "{{ 'failed to look up user with uid' in owner.warnings[0] }}"
                - "{{ 'Destination none does not exist !' in line.msg }} {{ 'must contain %s: y' in validate.msg }}"
                - "{{ 'is a directory and must be a file' in directory.msg }} {{ 'Unable to slurp' in unread.msg }}"
