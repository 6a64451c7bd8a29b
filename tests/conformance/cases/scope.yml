- name: vars-files-are-read-for-each-task
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    tm.yml: |
      tm: 1
    rel.yml: |
      rel: 1
    alt.yml: |
      alt: alt
    site.yml: |
      - hosts: a
        gather_facts: false
        vars_files: [rel.yml, late.yml, [nope.yml, alt.yml]]
        tasks:
          - debug: {msg: "{{ rel }} {{ late|default('-') }} {{ alt }}"}
          - shell: "echo 'rel: 2' > rel.yml; echo 'late: 2' > late.yml; echo 'alt: nope' > nope.yml"
          - debug: {msg: "{{ rel }} {{ late|default('-') }} {{ alt }}"}
          - shell: "echo 'rel: 3' > rel.yml; echo 'late: 3' > late.yml; rm nope.yml"
          - debug: {msg: "{{ rel }} {{ late|default('-') }} {{ alt }}"}
      - hosts: a,b
        serial: 1
        gather_facts: false
        vars_files: [rel.yml, late.yml, "{{ 'tm' }}.yml"]
        tasks:
          - debug: {msg: "{{ rel }} {{ late|default('-') }} {{ tm }}"}
          - shell: "echo 'rel: 4' > rel.yml; echo 'late: 4' > late.yml;  echo 'tm: 4' > tm.yml"
          - debug: {msg: "{{ rel }} {{ late|default('-') }} {{ tm }}"}
      - hosts: a
        gather_facts: false
        vars_files: [rel.yml, "{{ 'tm' }}.yml"]
        tasks:
          - debug: {msg: "{{ rel }} {{ tm }}"}
          - file: {path: rel.yml, state: absent}
          - debug: {msg: "{{ rel|default('-') }}"}

- name: what-the-names-of-vars-files-see
  args: -i hosts site.yml -e chosen=extra -e role_name=extra
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars: {stage: play}
        vars_files: [first.yml, "{{ stage }}.yml", "{{ chosen }}.yml", "{{ role_name | default('none') }}.yml"]
        roles: [{role: web, stage: parameter}]
        tasks:
          - set_fact: {stage: fact}
          - debug: {msg: "{{ stage }} {{ by_stage }} {{ by_extra }} {{ by_role }}"}
            vars: {stage: task}
    first.yml: |
      chosen: first
    play.yml: |
      by_stage: play
    extra.yml: |
      by_extra: extra
    none.yml: |
      by_role: none
    web.yml: |
      by_role: web
    roles/web/vars/main.yml: |
      stage: role
    roles/web/tasks/main.yml: |
      - debug: {msg: "{{ stage }} {{ by_stage }} {{ by_extra }} {{ by_role }} {{ role_name }}"}

- name: parent-roles-and-the-roles-of-each-batch
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a,b
        serial: 1
        gather_facts: false
        vars:
          s: "{{ role_name|default('-') }} par={{ ansible_parent_role_names|default('-') }} play={{ ansible_play_role_names }} dep={{ ansible_dependent_role_names|sort }} all={{ ansible_role_names|sort }}"
        roles: [top]
        pre_tasks:
          - debug: {msg: "{{ s }}"}
          - import_role: {name: e1}
            when: false
        tasks:
          - include_role: {name: leaf}
          - include_role: {name: e4, public: true}
          - debug: {msg: "{{ s }}"}
          - import_role: {name: e2, public: false}
        post_tasks:
          - import_role: {name: e3}
          - debug: {msg: "{{ s }}"}
    roles/top/meta/main.yml: |
      dependencies: [dep]
    roles/top/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
    roles/dep/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_role: {name: mid}
        loop: ["{{ s }}"]
        loop_control: {loop_var: z}
        when: ansible_parent_role_names is defined
      - import_role: {name: imp}
    roles/imp/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - import_role: {name: imp2}
    roles/imp2/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
    roles/mid/meta/main.yml: |
      dependencies: [mdep]
    roles/mdep/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_role: {name: leaf}
    roles/mid/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_role: {name: leaf}
        loop: ["{{ s }}"]
      - include_tasks: x.yml
        loop: ["{{ s }}"]
    roles/mid/tasks/x.yml: |
      - debug: {msg: "{{ s }}"}
    roles/leaf/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
    roles/e1/tasks/main.yml: ''
    roles/e2/tasks/main.yml: ''
    roles/e3/tasks/main.yml: ''
    roles/e4/tasks/main.yml: ''

- name: parameters-through-nested-roles
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          s: "{{ role_name|default('-') }} {{ [x1,x2,x3,x4,x5,x6,x7,x8,x9,item]|map('default','-')|join(' ') }}"
        roles:
          - {role: top, x1: topP, x2: topP, x3: topP, item: topP, vars: {x4: topG, x5: topG, x6: topG, x7: topG}}
    roles/top/meta/main.yml: |
      dependencies: [{role: dep, x1: depP, vars: {x2: depG, x4: depG, x8: depG}}]
    roles/top/vars/main.yml: |
      {x5: topV, x9: topV}
    roles/dep/vars/main.yml: |
      {x6: depV, x8: depV}
    roles/dep/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
    roles/top/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_tasks: x.yml
        vars: {x1: it, x4: it}
        loop: [itloop]
      - include_role: {name: mid, apply: {vars: {x3: apply, x7: apply}}}
        vars: {x1: ir, x2: ir, x4: ir, x6: ir}
        loop: [irloop]
      - import_role: {name: mid}
        vars: {x1: im, x2: im, x4: im, x6: im}
    roles/top/tasks/x.yml: |
      - debug: {msg: "{{ s }}"}
      - import_role: {name: leaf}
    roles/mid/meta/main.yml: |
      dependencies: [{role: mdep, x2: mdepP, x6: mdepP}]
    roles/mid/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_tasks: y.yml
        vars: {x1: it2, x4: it2}
      - include_role: {name: leaf}
        vars: {x1: ir2, x4: ir2}
    roles/mid/tasks/y.yml: |
      - debug: {msg: "{{ s }}"}
    roles/mdep/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}
      - include_role: {name: leaf}
    roles/leaf/tasks/main.yml: |
      - debug: {msg: "{{ s }}"}

- name: an-include-sees-its-own-parameters
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        roles: ["{{ playbook_dir }}/roles/w", {role: top, p: topP}]
        pre_tasks:
          - set_fact: {f: fact}
        tasks:
          - include_tasks: x.yml
            vars: {f: own}
            loop: ["{{ f }}"]
          - include_role: {name: w}
            vars: {f: own}
            loop: ["{{ f }}"]
          - import_role: {name: leaf}
            vars: {f: own}
          - import_tasks: x.yml
            vars: {f: own}
          - include_role: {name: w, allow_duplicates: false}
            loop: [1, 1]
            loop_control: {label: "{{ f }}"}
          - include_role: {name: w, allow_duplicates: false}
            loop: [1]
            loop_control: {label: other}
      - hosts: a,b
        gather_facts: false
        serial: 1
        tasks:
          - include_role: {name: h}
            when: inventory_hostname == 'a'
          - debug: {msg: n}
            changed_when: true
            notify: topic
        handlers:
          - {name: play, listen: topic, debug: {msg: play}}
    x.yml: |
      - debug: {msg: "{{ f }}"}
    roles/w/tasks/main.yml: |
      - debug: {msg: "{{ role_name }} {{ role_path }}"}
    roles/h/handlers/main.yml: |
      - {name: h, listen: topic, debug: {msg: h}}
    roles/top/tasks/main.yml: |
      - include_role: {name: leaf}
        vars: {f: own, p: own}
        loop: ["{{ f }} {{ p }}"]
      - include_tasks: x.yml
        vars: {f: own, p: own}
        loop: ["{{ f }} {{ p }}"]
      - import_role: {name: leaf}
        vars: {f: own, p: own}
      - import_role: {name: "{{ 'leaf' if ansible_parent_role_names is defined else 'w' }}"}
      - import_role: {name: "{{ 'leaf' if p == 'own' else 'w' }}"}
        vars: {p: own}
    roles/leaf/tasks/main.yml: |
      - debug: {msg: "{{ f }} {{ p | default('-') }}"}

- name: variables-of-a-nested-role-s-handlers
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          s: "{{ role_name }} {{ [tp,tg,blk,it,im,ir,ap,item,mv,f,ansible_parent_role_names]|map('default','-')|join(' ') }}"
        roles: [{role: top, tp: tp, vars: {tg: tg}}]
        pre_tasks:
          - set_fact: {f: fact}
        tasks:
          - debug: {msg: go}
            changed_when: true
            notify: t
          - include_tasks: e.yml
            loop: [0, "", [], {}, false, null, 0.0, "0"]
          - include_tasks: e.yml
            loop: [1]
            loop_control: {label: "{{ 0 }}"}
          - include_tasks: e.yml
            loop: [0]
            loop_control: {label: x}
      - name: "{{ ansible_play_batch }} {{ ansible_play_hosts }} {{ play_hosts }}"
        hosts: b
        gather_facts: false
      - name: "{{ ansible_play_batch }} {{ ansible_play_hosts }}"
        hosts: a,b
        serial: 1
        gather_facts: false
    e.yml: |
      []
    roles/top/tasks/main.yml: |
      - block:
        - include_tasks: x.yml
          vars: {it: it}
          loop: [itloop]
        vars: {blk: blk}
    roles/top/tasks/x.yml: |
      - import_role: {name: mid}
        vars: {im: im}
      - include_role: {name: mid2, apply: {vars: {ap: ap}}}
        vars: {ir: ir, f: ir}
        loop: [irloop]
    roles/mid/vars/main.yml: |
      mv: mv
    roles/mid/tasks/main.yml: |
      - import_role: {name: leaf}
    roles/mid2/meta/main.yml: |
      dependencies: [dep]
    roles/mid2/tasks/main.yml: |
      - include_role: {name: leaf2}
    roles/mid/handlers/main.yml: |
      - {name: mid, listen: t, debug: {msg: "{{ s }}"}}
    roles/mid2/handlers/main.yml: |
      - {name: mid2, listen: t, debug: {msg: "{{ s }}"}}
    roles/dep/handlers/main.yml: |
      - {name: dep, listen: t, debug: {msg: "{{ s }}"}}
    roles/leaf/handlers/main.yml: |
      - {name: leaf, listen: t, debug: {msg: "{{ s }}"}}
    roles/leaf2/handlers/main.yml: |
      - {name: leaf2, listen: t, debug: {msg: "{{ s }}"}}

- name: keywords-of-a-nested-role-s-handlers
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          s: "{{ role_name }} {{ [b1,b2,v,ansible_parent_role_names]|map('default','-')|join(' ') }} {{ environment | unique }}"
        environment: {play: 1}
        roles: [{role: m1, delegate_to: b, environment: {listed: 1}}, {role: m4, when: "role_name != 'l4'"}]
        tasks:
          - block:
              - import_role: {name: m2}
                environment: {imp: 1}
              - import_role: {name: m5}
                when: "role_name != 'l5'"
            delegate_to: b
            environment: {blk: 1}
            vars: {b1: b1}
          - include_role: {name: m3, apply: {delegate_to: b, environment: {apply: 1}, vars: {b1: b1}}}
            vars: {v: v}
          - debug: {msg: go}
            changed_when: true
            notify: t
    roles/m1/tasks/main.yml: |
      - {block: [{import_role: {name: l1}, environment: {own: 1}}], vars: {b2: b2}, environment: {inner: 1}}
    roles/m2/tasks/main.yml: |
      - {block: [{import_role: {name: l2}, environment: {own: 1}}], vars: {b2: b2}, environment: {inner: 1}}
    roles/m3/tasks/main.yml: |
      - {block: [{import_role: {name: l3}, environment: {own: 1}}], vars: {b2: b2}, environment: {inner: 1}}
    roles/m4/tasks/main.yml: |
      - import_role: {name: l4}
    roles/m5/tasks/main.yml: |
      - import_role: {name: l5}
    roles/l1/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}
    roles/l2/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}
    roles/l3/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}
    roles/l4/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}
    roles/l5/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}
    roles/m2/handlers/main.yml: |
      - {listen: t, debug: {msg: "{{ s }}"}}

- name: uses-that-count-as-one-run-of-a-role
  args: -i hosts site.yml --vault-password-file password
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    password: |
      generated
    roles/r/tasks/main.yml: |
      - debug: {msg: "{{ pair }} {{ p | default('-') }}"}
    roles/outer/tasks/main.yml: |
      - debug: {msg: once}
      - import_role: {name: r}
        vars: {pair: imported by a finished role}
    site.yml: |
      - hosts: a
        gather_facts: false
        roles:
        - role: r
          pair: numbers
          p: 1
        - role: r
          pair: numbers
          p: true
        - role: r
          pair: numbers
          p: 1.0
        - role: r
          pair: numbers
          p: '1'
        - role: r
          pair: vaults
          p: !vault |
            $ANSIBLE_VAULT;1.1;AES256
            36313631363136313631363136313631363136313631363136313631363136313631363136313631
            3631363136313631363136313631363136313631363136310a383166383131646239333739303632
            32636436663834653238623163306538616266626563643032366533343036636163313538643766
            3230626539616531300a613935666631613435373531613364616431353836663639366338626433
            3737
        - role: r
          pair: vaults
          p: !vault |
            $ANSIBLE_VAULT;1.1;AES256
            36323632363236323632363236323632363236323632363236323632363236323632363236323632
            3632363236323632363236323632363236323632363236320a366664613433663039333862383665
            34373934623961623665303761333132393137623663653336366266383936343232386366333731
            6435333839613636610a623434363937373561636635386131646162646561343461356139623234
            6264
        - role: r
          pair: vaults
          p: x
        - role: r
          pair: vaults
          p: !vault |
            $ANSIBLE_VAULT;1.1;AES256
            36313631363136313631363136313631363136313631363136313631363136313631363136313631
            3631363136313631363136313631363136313631363136310a656531613164373063363036626462
            64333961333638316530333664313965333865646435396130323731663764373634666431636636
            6166356161613864320a613835666631613435373531613364616431353836663639366338626433
            3737
        - role: r
          pair: vaults in vars
          vars:
            p:
            - !vault |
              $ANSIBLE_VAULT;1.1;AES256
              36313631363136313631363136313631363136313631363136313631363136313631363136313631
              3631363136313631363136313631363136313631363136310a383166383131646239333739303632
              32636436663834653238623163306538616266626563643032366533343036636163313538643766
              3230626539616531300a613935666631613435373531613364616431353836663639366338626433
              3737
        - role: r
          pair: vaults in vars
          vars:
            p:
            - !vault |
              $ANSIBLE_VAULT;1.1;AES256
              36313631363136313631363136313631363136313631363136313631363136313631363136313631
              3631363136313631363136313631363136313631363136310a656531613164373063363036626462
              64333961333638316530333664313965333865646435396130323731663764373634666431636636
              6166356161613864320a613835666631613435373531613364616431353836663639366338626433
              3737
        - role: r
          pair: vaults in vars
          vars:
            p:
            - y
        - role: r
          pair: tags
          tags: t, u
        - role: r
          pair: tags
          tags:
          - t
          - u
        - role: r
          pair: tags
          tags:
          - u
          - t
        - role: r
          pair: conditions
          when: true
        - role: r
          pair: conditions
          when:
          - true
        - role: r
          pair: conditions
          when: []
        - role: r
          pair: conditions
        - outer
        - outer
        tasks:
        - include_role:
            name: r
            allow_duplicates: false
          vars:
            pair: '{{ item }}'
          loop:
          - ann
          - ben
          - ann

- name: merging-stops-at-blocks-and-includes
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars: {d: {play: 1}}
        tasks:
          - vars: {d: {block: 1}}
            block:
              - {debug: {var: d}, vars: {d: {task: 1}}}
              - {include_tasks: outer.yml, vars: {d: {outer: 1}}}
    outer.yml: |
      - debug: {var: d}
      - {include_tasks: inner.yml, vars: {d: {inner: 1}}}
    inner.yml: |
      - debug: {var: d}
  env:
    ANSIBLE_HASH_BEHAVIOUR: merge

- name: listing-templated-tags
  args: -i hosts site.yml --list-tasks --list-tags
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a
        gather_facts: false
        vars: {t: web, l: [x, y], e: []}
        tags: ["{{ t }}p"]
        roles: [{role: r, tags: "{{ t }}r"}]
        tasks:
          - {name: one, debug: , tags: "{{ t }}"}
          - {name: two, debug: , tags: ["{{ l }}", plain]}
          - block: [{name: three, debug: }]
            tags: "{{ l }}"
          - {name: "four {{ t }}", debug: , tags: "a,{{ t }}"}
    roles/r/tasks/main.yml: |
      - debug:

- name: a-role-listed-twice-with-two-vaulted-parameters
  args: -i hosts site.yml --vault-password-file pw
  files:
    hosts: |
      one ansible_connection=local
    pw: |
      case-password
    roles/account/tasks/main.yml: |
      - shell: echo {{ token }} >> out/tokens
    site.yml: |
      - hosts: all
        gather_facts: false
        roles:
          - role: account
            token: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              37646233656365613433363766393263303238326238363532646661383630643633636534643436
              6236656230353437636431323738623331656263333661640a623666643238663962313364613166
              62383634363261373938366235363234376332366237623533373666346236643236356333383962
              6666383761343864310a323431313539636232663738366537343938633938376430366362636538
              3865
          - role: account
            token: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              65646466656262666530323465663738613235363366623266323863623034366461656362613033
              3637336561343166393835343561333534323439376439630a343637633361323137633234333665
              35373465366362623438383761653531623730613566386339393633633064646566363837306235
              6638646335643030620a626262626337623439383963356435303936303564656531656363623138
              3565

- name: names-and-loop-variables-that-last
  args: -i hosts site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a,b
        serial: 1
        gather_facts: false
        roles: [r]
        tasks:
          - {name: "plain {{ inventory_hostname }}", debug: {msg: x}, changed_when: true, notify: t}
          - block: [{name: "block {{ inventory_hostname }}", meta: noop}, {name: "inc {{ inventory_hostname }}", include_tasks: x.yml}]
          - import_tasks: x.yml
          - {include_role: {name: outer}, loop: [one]}
          - {debug: {msg: x}, changed_when: true, notify: inner}
        handlers:
          - {name: "h {{ inventory_hostname }}", listen: t, debug: {msg: x}}
    x.yml: |
      - {name: "file {{ inventory_hostname }}", debug: {msg: x}}
    roles/r/tasks/main.yml: |
      - {name: "role {{ inventory_hostname }}", debug: {msg: x}}
    roles/outer/tasks/main.yml: |
      - import_role: {name: inner}
    roles/inner/handlers/main.yml: |
      - {name: inner, debug: {msg: "{{ item }} {{ ansible_loop_var }}"}}

- name: apply-is-rendered-by-the-include
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_connection=local
      b ansible_connection=local
    site.yml: |
      - hosts: a,b
        gather_facts: false
        vars: {first: play, second: play, raw: !unsafe "{{ first }}"}
        tasks:
          - include_role: {name: r, apply: {vars: {first: applied, second: "{{ first }} {{ role_name | default('-') }}"}}}
          - include_tasks: {file: x.yml, apply: {vars: {second: "{{ inventory_hostname }} {{ item }}"}}}
            loop: [1, 2]
          - include_tasks: {file: x.yml, apply: {when: "inventory_hostname == 'b'", vars: {first: "{{ raw }}", second: "{{ omit }}"}}}
          - {include_tasks: {file: x.yml, apply: {vars: {first: applied, second: "{{ first }}"}}}, loop: [1]}
          - {include_role: {name: r, apply: {vars: {first: applied, second: "{{ first }}"}}}, loop: [1]}
          - include_tasks: {file: changes.yml, apply: {vars: {second: "{{ first }}"}}}
          - include_tasks: {file: x.yml, apply: {vars: {own: 1, second: "{{ own }}"}}}
    x.yml: |
      - debug: {msg: "{{ first }}, {{ second }}"}
    changes.yml: |
      - set_fact: {first: changed}
      - debug: {msg: "{{ first }}, {{ second }}"}
    roles/r/tasks/main.yml: |
      - debug: {msg: "{{ first }}, {{ second }}"}

- name: names-in-imported-roles-last
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
      b ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        serial: 1
        roles: [outer]
        tasks:
          - import_role: {name: outer}
    roles/outer/tasks/main.yml: |
      - {name: "outer {{ inventory_hostname }}", debug: {msg: x}}
      - import_role: {name: inner}
    roles/inner/tasks/main.yml: |
      - {name: "inner {{ inventory_hostname }}", debug: {msg: x}}

- name: a-repeated-dependency-counts-at-its-last-place
  args: -i hosts -f 1 site.yml
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        roles: [top]
        tasks:
          - debug: {msg: "{{ winner }} {{ of_vars }}"}
    roles/top/meta/main.yml: |
      dependencies: [middle, base]
    roles/middle/meta/main.yml: |
      dependencies: [base]
    roles/middle/defaults/main.yml: |
      winner: middle
    roles/base/defaults/main.yml: |
      winner: base
    roles/middle/vars/main.yml: |
      of_vars: middle
    roles/base/vars/main.yml: |
      of_vars: base

- name: vars-of-import-playbook-replace-under-merge
  args: -i localhost, site.yml
  env: {ANSIBLE_HASH_BEHAVIOUR: merge}
  files:
    site.yml: |
      - {import_playbook: inner.yml, vars: {settings: {outer: 1}}}
    inner.yml: |
      - {hosts: all, gather_facts: false, vars: {settings: {inner: 1}}, tasks: [debug: {var: settings}]}

- name: a-dependency-that-comes-twice-orders-merged-keys-by-its-first-place
  args: -i hosts site.yml
  env: {ANSIBLE_HASH_BEHAVIOUR: merge}
  files:
    hosts: |
      a ansible_host=127.0.0.1 ansible_port=1
    site.yml: |
      - hosts: all
        gather_facts: false
        roles: [{role: outer, p: 1}, {role: outer, p: 2}]
        tasks:
          - debug: {msg: "{{ d | join(' ') }}, {{ v | join(' ') }}"}
    roles/outer/meta/main.yml: |
      dependencies: [inner]
    roles/outer/defaults/main.yml: |
      d: {outer: 1}
    roles/outer/vars/main.yml: |
      v: {outer: 1}
    roles/inner/defaults/main.yml: |
      d: {inner: 1}
    roles/inner/vars/main.yml: |
      v: {inner: 1}
