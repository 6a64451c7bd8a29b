- name: odd-ini-hosts-and-values
  args: -i hosts -i x:22, -c local site.yml
  files:
    hosts: |
      10.0.0.1 tuple=(1,2) dots=... cut=a#b
      [::1]:2200
      [web]
      web inherited=1
      w1:23
      [all]
      last
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug:
              msg: "{{ [inventory_hostname_short, inventory_dir, group_names, ansible_port | d(0), inherited | d(0)] }}"
          - {debug: {msg: "{{ [tuple, dots, cut, groups] }}"}, when: tuple is defined}
- name: hosts-before-a-fault-stay
  args: -i broken -i good.toml -c local site.yml
  mentions: [Unable to parse]
  files:
    broken: |
      [g]
      before
      faulty word
      after
    good.toml: |
      [t.hosts]
      "t[1:2]" = {v = "{{ 1 + 1 }}"}
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ v | default('-') }}"}
- name: yaml-tags-and-merges
  args: -i a, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        vars:
          base: &base {a: 1, b: "{{ 1 + 1 }}"}
          merged: {<<: *base, a: 2}
          raw: !unsafe {text: "{{ x }}", number: 1, quoted: "2", aliased: *base}
          scalar: !unsafe "3"
          numbers: [0o17, 017, 1_000, 1:30, 1e3, 1.0e+3, 0b11, ! 4]
        tasks:
          - debug: {msg: "{{ [merged, raw, scalar, numbers] }}"}
- name: vars-plugin-stage-and-precedence-settings
  args: -i inv/hosts -c local site.yml
  env: {ANSIBLE_RUN_VARS_PLUGINS: start}
  files:
    inv/hosts: |
      [g]
      a
      [g:vars]
      v=inventory group
    inv/group_vars/all.yml: "{v: all file, w: all file}"
    group_vars/all.yml: "w: beside the playbook"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ [v, w] }}"}
- name: vars-plugins-beside-the-playbook-and-in-a-role
  args: -i inv/hosts -c local site.yml
  files:
    inv/hosts: |
      [g]
      a
    inv/group_vars/g.yml: "from_g: the file wins"
    vars_plugins/named.py: &plugin |
      import os
      from ansible.plugins.vars import BaseVarsPlugin

      class VarsModule(BaseVarsPlugin):
          def get_vars(self, loader, path, entities):
              name = os.path.basename(__file__)[:-3]
              return {"from_" + e.name: name for e in entities if path.endswith("inv")} | {name: 1}
    vars_plugins/off.py: |
      from ansible.plugins.vars import BaseVarsPlugin

      class VarsModule(BaseVarsPlugin):
          REQUIRES_ENABLED = True

          def get_vars(self, loader, path, entities):
              return {"never": 1}
    roles/r/vars_plugins/of_role.py: *plugin
    roles/r/tasks/main.yml: "- debug: {var: of_role}"
    site.yml: |
      - hosts: all
        gather_facts: false
        roles: [r]
        tasks:
          - debug: {msg: "{{ [named, from_g, from_a is defined, from_all is defined, never is defined] }}"}
- name: constructed-groups-and-a-later-source
  args: -i inv -c local site.yml
  files:
    inv/1-hosts: |
      a tier=web
      b tier=db
    inv/2-constructed.yml: |
      plugin: constructed
      keyed_groups: [{key: tier, prefix: is}]
      compose: {shout: tier | upper}
    inv/3-more: |
      [site:children]
      is_web
    inv/group_vars/is_web.yml: "port_number: 80"
    site.yml: |
      - hosts: site
        gather_facts: false
        tasks:
          - debug: {msg: "{{ [shout, port_number, group_names, groups] }}"}
