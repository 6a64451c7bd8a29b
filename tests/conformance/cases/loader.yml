- name: which-vars-files-are-read
  args: -i hosts -c local site.yml
  files:
    hosts: "[bare]\nh\n[directory]\nh\n[yml]\nh\n[yaml]\nh\n[named]\nh\n"
    ansible.cfg: "[defaults]\nhash_behaviour = merge\n"
    group_vars/bare: "read: {bare: 1}"
    group_vars/bare.yml: "read: {bare.yml: 1}"
    group_vars/yml.yml: "read: {yml.yml: 1}"
    group_vars/yml.yaml: "read: {yml.yaml: 1}"
    group_vars/yaml.yaml: "read: {yaml.yaml: 1}"
    group_vars/yaml.json: '{"read": {"yaml.json": 1}}'
    group_vars/named.yml/inside.yml: "read: {named.yml/inside.yml: 1}"
    group_vars/directory.yml: "read: {directory.yml: 1}"
    group_vars/directory/B.yml: "read: {B.yml: 1}"
    group_vars/directory/a: "read: {a: 1}"
    group_vars/directory/a.json: '{"read": {"a.json": 1}}'
    group_vars/directory/b/z.yaml: "read: {b/z.yaml: 1}"
    group_vars/directory/b/deep/y: "read: {b/deep/y: 1}"
    group_vars/directory/b-c.yml: "read: {b-c.yml: 1}"
    group_vars/directory/b.yml: "read: {b.yml: 1}"
    group_vars/directory/c.d/x.yml: "read: {c.d/x.yml: 1}"
    group_vars/directory/c.yml/x.yml: "read: {c.yml/x.yml: 1}"
    group_vars/directory/d.txt: "read: {d.txt: 1}"
    group_vars/directory/d.YML: "read: {d.YML: 1}"
    group_vars/directory/d.txt.yml: "read: {d.txt.yml: 1}"
    group_vars/directory/d.: "read: {d.: 1}"
    group_vars/directory/e~: "read: {e~: 1}"
    group_vars/directory/f~/x.yml: "read: {f~/x.yml: 1}"
    group_vars/directory/.g.yml: "read: {.g.yml: 1}"
    group_vars/directory/.h/x.yml: "read: {.h/x.yml: 1}"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ read | list }}"}
