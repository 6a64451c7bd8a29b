- name: imports of module_utils
  args: -i a, -c local site.yml
  files:
    collections/ansible_collections/acme/kit/meta/runtime.yml: |
      plugin_routing:
        module_utils:
          short: {redirect: acme.kit.deep.leaf}
          long: {redirect: ansible_collections.acme.kit.plugins.module_utils.deep.leaf}
          twice: {redirect: acme.kit.short}
          shadowed: {redirect: acme.kit.deep.leaf}
          deep.moved: {redirect: acme.kit.deep.leaf}
          ageing: {deprecation: {removal_version: 9.0.0, warning_text: Old.}}
          gone: {tombstone: {removal_version: 1.0.0, warning_text: Gone.}}
          nowhere: {redirect: acme.kit.absent}
    collections/ansible_collections/acme/kit/plugins/module_utils/deep/leaf.py: "WORD = 'leaf'\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/shadowed.py: "WORD = 'file'\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/ageing.py: "WORD = 'ageing'\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/gone.py: "WORD = 'gone'\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/pack/__init__.py: "from .part import WORD\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/pack/part.py: "WORD = 'part'\n"
    collections/ansible_collections/acme/kit/plugins/module_utils/__init__.py: "WORD = 'top'\n"
    module_utils/both.py: "WORD = 'module'\n"
    module_utils/both/__init__.py: "WORD = 'package'\n"
    module_utils/plain.py: "WORD = 'plain'\n"
    library/uses_short.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.short import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_long.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.long import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_twice.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.twice import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_shadowed.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.shadowed import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_moved.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.deep.moved import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_ageing.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.ageing import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_gone.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.gone import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_nowhere.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.nowhere import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_star.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils.pack import *
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_member.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils import short; WORD = short.WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_absent.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils import absent
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_both.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible.module_utils.both import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_late.py: |
      from ansible.module_utils.basic import AnsibleModule
      def f():
        from ansible.module_utils.plain import WORD
        return WORD
      WORD = f()
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_unused.py: |
      from ansible.module_utils.basic import AnsibleModule
      def f():
        from ansible.module_utils.absent import WORD
      WORD = 'unused'
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_optional.py: |
      from ansible.module_utils.basic import AnsibleModule
      try:
        from ansible_collections.acme.kit.plugins.module_utils.absent import WORD
      except ImportError:
        WORD = 'optional'
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_optional_gone.py: |
      from ansible.module_utils.basic import AnsibleModule
      try:
        from ansible_collections.acme.kit.plugins.module_utils.gone import WORD
      except ImportError:
        WORD = 'optional'
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_quoted.py: |
      from ansible.module_utils.basic import AnsibleModule
      '''
      from ansible_collections.acme.kit.plugins.module_utils.gone import WORD
      '''
      WORD = 'in a string'
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_too_deep.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible.module_utils.plain.absent.deeper import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_top.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible_collections.acme.kit.plugins.module_utils import WORD
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_whole.py: |
      from ansible.module_utils.basic import AnsibleModule
      import ansible_collections.acme.kit.plugins.module_utils.pack
      import sys; WORD = getattr(sys.modules['ansible_collections.acme.kit.plugins.module_utils'], 'WORD', 'empty')
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_six.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible.module_utils.six.moves.urllib.parse import quote; WORD = quote('a b')
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_distro.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible.module_utils import distro; WORD = callable(distro.id)
      AnsibleModule({}).exit_json(word=WORD)
    library/uses_version.py: |
      from ansible.module_utils.basic import AnsibleModule
      from ansible import __version__; WORD = __version__[:2]
      AnsibleModule({}).exit_json(word=WORD)
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - {uses_short: , register: short}
          - {uses_long: , register: long}
          - {uses_twice: , register: twice}
          - {uses_shadowed: , register: shadowed}
          - {uses_moved: , register: moved}
          - {uses_ageing: , register: ageing}
          - {uses_gone: , register: gone}
          - {uses_nowhere: , register: nowhere}
          - {uses_star: , register: star}
          - {uses_member: , register: member}
          - {uses_absent: , register: absent}
          - {uses_both: , register: both}
          - {uses_late: , register: late}
          - {uses_unused: , register: unused}
          - {uses_optional: , register: optional}
          - {uses_optional_gone: , register: optional_gone}
          - {uses_quoted: , register: quoted}
          - {uses_too_deep: , register: too_deep}
          - {uses_top: , register: top}
          - {uses_whole: , register: whole}
          - {uses_six: , register: six}
          - {uses_distro: , register: distro}
          - {uses_version: , register: version}
          - debug: {msg: "{{ lookup('vars', item).word | default('failed') }}"}
            loop: [short, long, twice, shadowed, moved, ageing, gone, nowhere, star, member, absent, both,
                   late, unused, optional, optional_gone, quoted, too_deep, top, whole, six, distro, version]

- name: keys of a module's result
  args: -i a, -c local site.yml
  files:
    library/echo: |
      #!/bin/sh
      . "$1"
      printf '%s\n' "$text"
    library/told: |
      #!/bin/sh
      # WANT_JSON
      printf '{"text": "%s"}' "$(base64 <"$1" | tr -d '\n')"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - echo: {text: "{{ item | to_json }}"}
            loop:
              - {results: 3}
              - {results: {a: 1}}
              - {results: text}
              - {results: null}
              - {results: []}
              - {_ansible_odd: 1, add_host: {host_name: x}, add_group: g, kept: {_ansible_odd: 1, b: 2}}
              - {_ansible_suppress_tmpdir_delete: true}
              - {warnings: [one, two]}
              - {warnings: []}
              - {deprecations: []}
              - {failed: true, msg: bad}
              - {failed: true, msg: bad, exception: trace}
              - {exception: ""}
            loop_control: {index_var: number, label: "{{ number }}"}
            register: all
            ignore_errors: true
          - debug:
              msg: "{{ item | dict2items | rejectattr('key', 'in', unwanted) | items2dict }}"
            vars: {unwanted: [item, ansible_loop_var, ansible_index_var, warnings, exception, ansible_facts]}
            loop: "{{ all.results }}"
            loop_control: {label: "{{ item.number }}"}
          - debug: {msg: "{{ 'exception' in item }}"}
            loop: "{{ all.results }}"
            loop_control: {label: "{{ item.number }}"}
          - {told: , register: it, diff: true, vars: {ansible_syslog_facility: LOG_LOCAL1}}
          - debug:
              msg: "{{ told['_ansible_' + item] }}"
            vars: {told: "{{ it.text | b64decode | from_json }}"}
            loop: [check_mode, debug, diff, ignore_unknown_opts, keep_remote_files, module_name, no_log,
                   selinux_special_fs, shell_executable, socket, syslog_facility, target_log_info, tracebacks_for, verbosity]

- name: odd entries in action groups
  args: -i a, -c local site.yml
  files:
    collections/ansible_collections/acme/kit/meta/runtime.yml: |
      requires_ansible:
        ">=2.10"
      action_groups:
        base: [say]
        acme.kit.in_full: [say]
        acme.kit.doubled: [say]
        doubled: [other]
        by_text: [{metadata: {extend_group: base}}]
        by_list: [{metadata: {extend_group: [absent, acme.kit.base]}}]
        second: [{metadata: {extend_group: []}}, {metadata: {extend_group: base}}]
        first: [{metadata: {extend_group: base}}, {metadata: {extend_group: []}}]
        odd_key: [{metadata: {extend_group: base, colour: red}}]
        beside: [{metadata: {extend_group: base}, colour: red}]
        then_empty: [{metadata: {extend_group: base}}, {metadata: {}}]
        ring: [say, {metadata: {extend_group: ring}}]
        empty: []
    collections/ansible_collections/acme/kit/plugins/modules/say.sh: |
      #!/bin/sh
      . "$1"
      echo "{\"word\": \"$word\"}"
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - {acme.kit.say: , module_defaults: {group/acme.kit.in_full: {word: given}}, register: in_full}
          - {acme.kit.say: , module_defaults: {group/acme.kit.doubled: {word: given}}, register: doubled}
          - {acme.kit.say: , module_defaults: {group/acme.kit.by_text: {word: given}}, register: by_text}
          - {acme.kit.say: , module_defaults: {group/acme.kit.by_list: {word: given}}, register: by_list}
          - {acme.kit.say: , module_defaults: {group/acme.kit.second: {word: given}}, register: second}
          - {acme.kit.say: , module_defaults: {group/acme.kit.first: {word: given}}, register: first}
          - {acme.kit.say: , module_defaults: {group/acme.kit.odd_key: {word: given}}, register: odd_key}
          - {acme.kit.say: , module_defaults: {group/acme.kit.beside: {word: given}}, register: beside}
          - {acme.kit.say: , module_defaults: {group/acme.kit.then_empty: {word: given}}, register: then_empty}
          - {acme.kit.say: , module_defaults: {group/acme.kit.ring: {word: given}}, register: ring}
          - {acme.kit.say: , module_defaults: {group/acme.kit.empty: {word: given}}, register: empty}
          - debug: {msg: "{{ lookup('vars', item).word }}"}
            loop: [in_full, doubled, by_text, by_list, second, first, odd_key, beside, then_empty,
                   ring, empty]
