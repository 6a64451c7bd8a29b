- name: undefined-omit-and-deferred-errors
  args: &run -i hosts site.yml --vault-password-file password
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: &vars |
      n: 5
      s: hello
      e: ""
      nothing: null
      t: true
      f: 1.5
      l: [3, 1, 2]
      words: [b, A, a, c]
      d: {a: 1, b: two, c: [1, 2]}
      people: [{n: x, age: 30, t: red, k: [1, 2]}, {n: y, age: 20, t: blue, k: []}, {n: z, age: 40, t: red}]
      selfd: {a: 1, b: "{{ selfd.a + 1 }}"}
      selfl: [1, "{{ selfl[0] }}", "{{ selfl | length }}"]
      ul: [1, "{{ nope }}", 3]
      ud: {a: 1, b: "{{ nope }}"}
      uu: "{{ nope }}"
      bad: "{{ 1 / 0 }}"
      badl: [1, "{{ 1 / 0 }}"]
      syn: "{{ 1 + }}"
      loopa: "{{ loopb }}"
      loopb: "{{ loopa }}"
      softloop: "{{ n if true else softloop }}"
      infd: {a: "{{ infd }}"}
      om: "{{ omit }}"
      ol: [1, "{{ omit }}", 2]
      od: {a: 1, b: "{{ omit }}"}
      rnd: "{{ 1000000000 | random }}"
      rnd2: "{{ rnd }}"
      rl: ["{{ 1000000000 | random }}"]
      lref: "{{ l }}"
      unsafe: !unsafe "{{ n }}"
      cond: "n == 5"
      name_of: n
      keyt: {"{{ s }}": 1}
      priv: {_x: 1, __y: 2, items: 3, origin: 4}
      day: 2020-01-02
      moment: 2020-01-02 03:04:05
      tup: "{{ (1, 2) }}"
      rng: "{{ range(3) }}"
      dt: "{{ '2020-01-02 03:04:05' | to_datetime }}"
      td: "{{ dt - dt }}"
      ints: {1: a, 2: b}
      shared: &sh [1, 2]
      twice: {a: *sh, b: *sh}
      ml: "a\nb\n"
      res: {changed: true, failed: false, results: [{changed: true}]}
      sec: !vault |
                $ANSIBLE_VAULT;1.1;AES256
                31643035666334366138653032663836633339653461383562336165313138323533313662316239
                3939646239626436393666363934373236626464336137350a323266316334616536373633643632
                65313837393565363838666465366634653061653865343137613864616161366461323934373063
                3839336139363666310a316532313836623032623436316562633866663236393864623835386564
                3863
      locked: !vault |
                $ANSIBLE_VAULT;1.1;AES256
                33663361623262353930363361643163633932323839396163373336363637636232656562313735
                6464333838373836353362633439366532323866303863650a663562663836376466306666396133
                36636665653461343362306331653536303662313133663430343065666664646533373533633837
                3366386537366265660a356130373463326666366266376363613961386233393230393238343039
                3038
    files/a.txt: " hello {{ n }} \n\n"
    templates/undef.j2: "{{ nope }}\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: '{{ ul }}'}
          - debug: {msg: '{{ ul[0] }}'}
          - debug: {msg: '{{ ul | length }}'}
          - debug: {msg: '{{ ul | first }}'}
          - debug: {msg: '{{ ul | last }}'}
          - debug: {msg: "{{ ul | list | default('D') }}"}
          - debug: {msg: "{{ ul | select('defined') }}"}
          - debug: {msg: "{{ ul | map('default', 'x') }}"}
          - debug: {msg: "{{ ul | default('D') }}"}
          - debug: {msg: '{{ ul is defined }}'}
          - debug: {msg: '{{ ul[1] is defined }}'}
          - debug: {msg: "{{ ul | join(',') | default('D') }}"}
          - debug: {msg: "{{ ul | reverse | select('defined') }}"}
          - debug: {msg: "{{ ul | unique | default('D') }}"}
          - debug: {msg: "{{ ul | flatten | default('D') }}"}
          - debug: {msg: "{{ (ul + [4]) | select('defined') }}"}
          - debug: {msg: '{{ ([4] + ul) | length }}'}
          - debug: {msg: '{{ ul[1:] | length }}'}
          - debug: {msg: '{{ 1 in ul }}'}
          - debug: {msg: '{{ 3 in ul }}'}
          - debug: {msg: "{{ (3 in ul) | default('D') }}"}
          - debug: {msg: "{{ ul | string | default('D') }}"}
          - debug: {msg: "{{ ul | to_json | default('D') }}"}
          - debug: {msg: "{{ ul | to_yaml | default('D') }}"}
          - debug: {msg: "{{ ul | map('string') | select('defined') }}"}
          - debug: {msg: "{{ ul | select('eq', 1) | default('D') }}"}
          - debug: {msg: '{{ ul | zip(l) | length }}'}
          - debug: {msg: '{{ ul | batch(2) | length }}'}
          - debug: {msg: '{{ ud.a }}'}
          - debug: {msg: "{{ ud | dict2items | default('D') | length }}"}
          - debug: {msg: "{{ ud | dict2items | selectattr('value', 'defined') | items2dict }}"}
          - debug: {msg: "{{ ud | combine({'b': 2}) }}"}
          - debug: {msg: "{{ ud | combine({'c': 2}) | length }}"}
          - debug: {msg: "{{ (ud | combine({'c': 2})).a }}"}
          - debug: {msg: "{{ (ud | combine({'c': 2}, recursive=true)).a }}"}
          - debug: {msg: "{{ ({'c': 2} | combine(ud)).a }}"}
          - debug: {msg: "{{ ({'b': 2} | combine(ud)).a }}"}
          - debug: {msg: "{{ ({'b': 2} | combine(ud, recursive=true)).a }}"}
          - debug: {msg: "{{ ud | combine({'b': 2}, recursive=true) }}"}
          - debug: {msg: "{{ ud | combine({'a': 1, 'b': 2}) }}"}
          - debug: {msg: '{{ ud.keys() }}'}
          - debug: {msg: "{{ ud.values() | select('defined') }}"}
          - debug: {msg: '{{ ud.items() | length }}'}
          - debug: {msg: "{{ ud.get('b', 4) | default('D') }}"}
          - debug: {msg: "{{ ud.get('zz', nope) | default('D') }}"}
          - debug: {msg: "{{ d.get('a', nope) }}"}
          - debug: {msg: '{{ ud | dictsort | length }}'}
          - debug: {msg: '{{ ud | items | length }}'}
          - debug: {msg: '{{ [1, nope] | length }}'}
          - debug: {msg: '{{ [1, nope] | first }}'}
          - debug: {msg: '{{ [1, nope] | list | length }}'}
          - debug: {msg: "{{ [1, nope] | select('defined') }}"}
          - debug: {msg: '{{ (1, nope) | list | length }}'}
          - debug: {msg: "{{ {'a': nope} | dict2items | length }}"}
          - debug: {msg: "{{ {'a': nope} | length }}"}
          - debug: {msg: '{{ dict(a=nope) | length }}'}
          - debug: {msg: "{{ dict(a=nope) | default('D') }}"}
          - debug: {msg: "{{ namespace(a=nope).a | default('D') }}"}
          - debug: {msg: "{{ people | map(attribute='k') | list | default('D') }}"}
          - debug: {msg: "{{ people | map(attribute='k', default=0) }}"}
          - debug: {msg: "{{ people | map(attribute='k') | map('default', 0) }}"}
          - debug: {msg: "{{ people | map(attribute='k') | flatten | default('D') }}"}
          - debug: {msg: "{{ people | selectattr('k') | default('D') }}"}
          - debug: {msg: "{{ people | selectattr('k', 'eq', []) | default('D') }}"}
          - debug: {msg: "{{ people | rejectattr('k', 'undefined') | length }}"}
          - debug: {msg: "{{ people | selectattr('k', 'none') | default('D') }}"}
          - debug: {msg: "{{ people | selectattr('k', 'sequence') | default('D') }}"}
          - debug: {msg: "{{ people | selectattr('n', 'eq', nope) | default('D') }}"}
          - debug: {msg: "{{ [] | selectattr('n', 'eq', nope) }}"}
          - debug: {msg: "{{ people | sort(attribute='k') | default('D') }}"}
          - debug: {msg: "{{ people | groupby('k') | default('D') }}"}
          - debug: {msg: "{{ people | sum(attribute='zz') | default('D') }}"}
          - debug: {msg: "{{ people | join(',', attribute='zz') | default('D') }}"}
          - debug: {msg: "{{ nope | map('upper') | default('D') }}"}
          - debug: {msg: "{{ nope | upper | default('D') }}"}
          - debug: {msg: "{{ nope.a.b['c'] | default('D') }}"}
          - debug: {msg: "{{ nope() | default('D') }}"}
          - debug: {msg: "{{ nope.a() | default('D') }}"}
          - debug: {msg: "{{ (nope + 1) | default('D') }}"}
          - debug: {msg: "{{ (nope ~ 'a') | default('D') }}"}
          - debug: {msg: "{{ ('a' ~ nope) | default('D') }}"}
          - debug: {msg: "{{ (nope == 1) | default('D') }}"}
          - debug: {msg: "{{ (not nope) | default('D') }}"}
          - debug: {msg: "{{ (nope or 1) | default('D') }}"}
          - debug: {msg: "{{ (1 if nope else 2) | default('D') }}"}
          - debug: {msg: "{{ (nope is string) | default('D') }}"}
          - debug: {msg: '{{ nope is string }}'}
          - debug: {msg: '{{ nope is none }}'}
          - debug: {msg: '{{ nope is mapping }}'}
          - debug: {msg: '{{ nope is sameas nope }}'}
          - debug: {msg: '{{ nope is iterable }}'}
          - debug: {msg: "{{ (nope is failed) | default('D') }}"}
          - debug: {msg: "{{ d[nope] | default('D') }}"}
          - debug: {msg: "{{ l[nope] | default('D') }}"}
          - debug: {msg: "{{ l[nope:] | default('D') }}"}
          - debug: {msg: "{{ nope[1:] | default('D') }}"}
          - debug: {msg: "{{ l[9] | default('D') }}"}
          - debug: {msg: "{{ [] | first | default('D') }}"}
          - debug: {msg: '{{ nope | type_debug }}'}
          - debug: {msg: '{{ bad | type_debug }}'}
          - debug: {msg: '{{ omit | type_debug }}'}
          - debug: {msg: '{{ nope | mandatory }}'}
          - debug: {msg: "{{ nope | mandatory('say') }}"}
          - debug: {msg: "{{ nope | mandatory | default('D') }}"}
          - debug: {msg: '{{ true | ternary(1, nope) }}'}
          - debug: {msg: "{{ false | ternary(1, nope) | default('D') }}"}
          - debug: {msg: "{{ nope | ternary(1, 2) | default('D') }}"}
          - debug: {msg: '{{ n | default(nope) }}'}
          - debug: {msg: "{{ nope | default(nope2) | default('D') }}"}
          - debug: {msg: '{{ nope | default }}'}
          - debug: {msg: "{{ e | default('D', true) }}"}
          - debug: {msg: "{{ nothing | default('D') }}"}
          - debug: {msg: "{{ uu | default('D') }}"}
          - debug: {msg: '{{ uu is defined }}'}
          - debug: {msg: "{{ bad | default('D') }}"}
          - debug: {msg: '{{ bad is defined }}'}
          - debug: {msg: '{{ bad is undefined }}'}
          - debug: {msg: '{{ n if true else bad }}'}
          - debug: {msg: "{{ syn | default('D') }}"}
          - debug: {msg: '{{ badl[0] }}'}
          - debug: {msg: "{{ badl | select('defined') }}"}
          - debug: {msg: '{{ badl | length }}'}
          - debug: {msg: '{{ loopa }}'}
          - debug: {msg: "{{ loopa | default('D') }}"}
          - debug: {msg: '{{ loopa is defined }}'}
          - debug: {msg: '{{ softloop }}'}
          - debug: {msg: '{{ 1 if false }}'}
          - debug: {msg: "{{ (1 if false) | default('D') }}"}
          - debug: {msg: '{{ (1 if false) is defined }}'}
          - debug: {msg: '{{ (1 if false) | string }}'}
          - debug: {msg: "{{ (1 if false) ~ 'a' }}"}
          - debug: {msg: '{{ [1 if false] }}'}
          - debug: {msg: '{{ (1 if false) | upper }}'}
          - debug: {msg: '{{ undef() }}'}
          - debug: {msg: "{{ undef('hi') }}"}
          - debug: {msg: "{{ undef(hint='hi') | default('D') }}"}
          - debug: {msg: '{{ omit }}'}
          - debug: {msg: '{{ om }}'}
          - debug: {msg: '{{ ol }}'}
          - debug: {msg: '{{ od }}'}
          - debug: {msg: '{{ ol | length }}'}
          - debug: {msg: '{{ ol[1] == omit }}'}
          - debug: {msg: '{{ od.b is defined }}'}
          - debug: {msg: '{{ om is defined }}'}
          - debug: {msg: "{{ om | default('D') }}"}
          - debug: {msg: '{{ om == omit }}'}
          - debug: {msg: '{{ om != omit }}'}
          - debug: {msg: '{{ om is sameas omit }}'}
          - debug: {msg: '{{ omit | string }}'}
          - debug: {msg: "{{ omit ~ 'a' }}"}
          - debug: {msg: '{{ omit | upper }}'}
          - debug: {msg: '{{ omit | bool }}'}
          - debug: {msg: '{{ omit | length }}'}
          - debug: {msg: '{{ omit | int }}'}
          - debug: {msg: '{{ omit is string }}'}
          - debug: {msg: '{{ omit is truthy }}'}
          - debug: {msg: '{{ 1 if omit else 2 }}'}
          - debug: {msg: "{{ omit.a | default('D') }}"}
          - debug: {msg: '{{ ol | to_json }}'}
          - debug: {msg: '{{ od | to_json }}'}
          - debug: {msg: '{{ od | to_yaml }}'}
          - debug: {msg: '{{ od | to_nice_json }}'}
          - debug: {msg: '{{ omit | to_json }}'}
          - debug: {msg: "{{ ol | join(',') }}"}
          - debug: {msg: '{{ ol | string }}'}
          - debug: {msg: '{{ od | dict2items }}'}
          - debug: {msg: "{{ od | combine({'c': omit}) }}"}
          - debug: {msg: "{{ d | combine({'a': omit}) }}"}
          - debug: {msg: "{{ ol | reject('eq', omit) }}"}
          - debug: {msg: "{{ [omit, [omit], {'a': omit}] }}"}
          - debug: {msg: "{{ lookup('list', ol) }}"}
          - debug: {msg: "{{ query('items', ol) | length }}"}
          - debug: {msg: "{{ omit | default('D', true) }}"}
          - debug: {msg: "{{ lookup('vars', 'zz', default='{{ n }}') }}"}
          - debug: {msg: "{{ s.origin | default('D') }}"}
          - debug: {msg: "{{ s.__class__ | default('D') }}"}
          - debug: {msg: "{{ s['__class__'] | default('D') }}"}
          - debug: {msg: "{{ s | attr('__class__') | default('D') }}"}
          - debug: {msg: "{{ d | attr('a') | default('D') }}"}
          - debug: {msg: "{{ '{}'.format(nope) | default('D') }}"}
          - debug: {msg: "{{ vars.zz | default('D') }}"}
          - debug: {msg: "{{ 'omit' in vars }}"}
          - debug: {msg: '{{ nope is vault_encrypted }}'}
          - debug: {msg: "{{ locked | default('D') }}"}
          - debug: {msg: '{{ ud.copy().a }}'}
          - debug: {msg: "{{ ud.get('b') is defined }}"}
          - debug: {msg: '{{ ul == [1] }}'}
          - debug: {msg: '{{ ul == l }}'}
          - debug: {msg: '{{ ud == {} }}'}
          - debug: {msg: '{{ ul | unique | length }}'}
          - debug: {msg: "{{ {'x': ud} | combine({'y': 1}) | length }}"}
          - debug: {msg: "{{ {'x': ud} | combine({'x': {'b': 1}}, recursive=true) }}"}
          - debug: {msg: "{{ [ud] | combine({'y': 1}) | length }}"}
          - debug: {msg: '{{ ud | combine | length }}'}
          - debug: {msg: '{{ {} | combine(ud) | length }}'}
          - debug: {msg: '{{ ud | combine({}) | length }}'}
          - debug: {msg: "{{ {'x': ul} | combine({'y': 1}) | length }}"}
          - debug: {msg: "{{ d | combine({'a': nope}) | default('D') }}"}
          - debug: {msg: "{{ l | map('default', nope) }}"}
          - debug: {msg: "{{ ul | map('default', nope) | length }}"}
          - debug: {msg: "{{ l | map('ternary', 1, nope) }}"}
          - debug: {msg: "{{ people | map(attribute='k', default=nope) | length }}"}
          - debug: {msg: "{{ [] | map('default', nope) }}"}
          - debug: {msg: "{{ lookup('env', 'ZZ', default=omit) }}"}
          - debug: {msg: "{{ lookup('env', 'ZZ', default=nope) | default('D') }}"}
          - debug: {msg: "{{ lookup('vars', 'n', default=nope) }}"}
          - debug: {msg: "{{ lookup('vars', 'zz', default=omit) }}"}
          - debug: {msg: "{{ lookup('vars', 'zz', default=none) }}"}
          - debug: {msg: "{{ lookup('vars', 'uu', default=1) }}"}
          - debug: {msg: "{{ lookup('vars', 'uu') | default('D') }}"}
          - debug: {msg: "{{ lookup('vars', 'zz') | default('D') }}"}
          - debug: {msg: "{{ lookup('vars', 'bad', errors='ignore') }}"}
          - debug: {msg: "{{ lookup('vars', 'ud').a }}"}
          - debug: {msg: "{{ lookup('vars', 'omit') }}"}
          - debug: {msg: "{{ lookup('list', nope, errors='ignore') }}"}
          - debug: {msg: "{{ lookup('file', nope, errors='ignore') }}"}
          - debug: {msg: "{{ lookup('file', nope) | default('D') }}"}
          - debug: {msg: "{{ lookup('file', bad, errors='ignore') }}"}
          - debug: {msg: "{{ lookup('list', ul) | length }}"}
          - debug: {msg: "{{ lookup('items', ul) | default('D') }}"}
          - debug: {msg: "{{ lookup('file', 'a.txt', rstrip=omit) }}"}
          - debug: {msg: "{{ lookup('template', 'undef.j2', errors='ignore') }}"}
          - debug: {msg: "{{ lookup('template', 'undef.j2') | default('D') }}"}
          - debug: {msg: "{{ [sec | default('x')] | to_yaml | length }}"}
          - debug: {msg: '{{ (1 if false) | type_debug }}'}
          - debug: {msg: '{{ (1 if false) | length }}'}
          - debug: {msg: '{{ (1 if false) | to_json }}'}
          - debug: {msg: '{{ (1 if false) | bool }}'}
          - debug: {msg: '{{ (1 if false).a }}'}
          - debug: {msg: "{{ (1 if false) | default('D', true) }}"}
          - debug: {msg: '{{ (1 if false) is undefined }}'}
          - debug: {msg: '{{ (1 if false) is none }}'}
          - debug: {msg: '{{ (1 if false) | mandatory }}'}
          - debug: {msg: "{{ ['a', 'b' if false] | join(',') }}"}
          - debug: {msg: "{{ ['a', 'b' if false] | select | list }}"}
          - debug: {msg: "{{ ['a', 'b' if false] | select('defined') | list }}"}
          - debug: {msg: "{{ {'a': 1 if false} }}"}
          - debug: {msg: '{{ d.values() | sum(start=[]) | default(1) }}'}
- name: statements-whitespace-and-headers
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    templates/t.j2: "n={{ n }}\n"
    templates/native.j2: "{{ l }}\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: "{% for k, v in ud.items() %}{{ k }}{{ v | default('D') }}{% endfor %}"}
          - debug: {msg: '{% for v in ul %}{{ v is defined }}{% endfor %}'}
          - debug: {msg: "{% for g in people | groupby('t') %}{{ g.grouper }}{{ g.list | length }}{% endfor %}"}
          - debug: {msg: "{% for a, b in people | groupby('t') %}{{ a }}{{ b | length }}{% endfor %}"}
          - debug: {msg: 'x{{ 1 if false }}y'}
          - debug: {msg: '{% if (1 if false) %}a{% else %}b{% endif %}'}
          - debug: {msg: 'x{{ omit }}y'}
          - debug: {msg: '{{ omit }}{{ omit }}'}
          - debug: {msg: "{{ omit }}\n"}
          - debug: {msg: '{{ omit }}{{ n }}'}
          - debug: {msg: 'x{{ ol }}{{ od }}'}
          - debug: {msg: '{% set _ = l.append(9) %}{{ l }}'}
          - debug: {msg: "{% set _ = l.append(9) %}{{ lookup('vars', 'l') }}"}
          - debug: {msg: '{% set _ = l.append(9) %}{{ lref }}'}
          - debug: {msg: '{% set _ = lref.append(9) %}{{ l }}'}
          - debug: {msg: '{% set _ = d.c.append(9) %}{{ d }}'}
          - debug: {msg: "{% set _ = d.update({'z': 1}) %}{{ d }}"}
          - debug: {msg: "{% set x = d | combine({'z': 1}) %}{% set _ = x.c.append(9) %}{{ d }}"}
          - debug: {msg: '{% set o = [] %}{% for i in l %}{{ o.append(i) }}{% endfor %}{{ o }}'}
          - debug: {msg: '{% set o = {} %}{% set i = [] %}{% set _ = o.update(a=i) %}{% set _ = i.append(1) %}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% set _ = o.append(nope) %}{{ o | length }}'}
          - debug: {msg: "{% set o = {} %}{% set _ = o.update({'a': nope}) %}{{ o | length }}"}
          - debug: {msg: "{% set o = {} %}{% set _ = o.__setitem__('a', 1) %}{{ o }}"}
          - debug: {msg: '{% set o = {} %}{% do o.update(a=1) %}{{ o }}'}
          - debug: {msg: '{% for i in l %}{% break %}{% endfor %}'}
          - debug: {msg: 'x{{ s.upper is callable }}'}
          - debug: {msg: 'x{{ range(3) }}'}
          - debug: {msg: 'x{{ (1, 2) }}'}
          - debug: {msg: 'x{{ [(1, 2)] }}'}
          - debug: {msg: 'x{{ l | zip(l) }}'}
          - debug: {msg: 'x{{ d.keys() }}{{ d.items() }}'}
          - debug: {msg: 'x{{ day }}{{ [day] }}{{ moment }}'}
          - debug: {msg: 'x{{ dt - dt }}'}
          - debug: {msg: 'x{{ nothing }}y'}
          - debug: {msg: '{{ nothing }}{{ nothing }}'}
          - debug: {msg: '{{ nothing }}{{ n }}'}
          - debug: {msg: '{{ nothing }}{{ l }}'}
          - debug: {msg: '{{ e }}{{ l }}'}
          - debug: {msg: "{{ nothing }}\n"}
          - debug: {msg: "{{ nothing ~ 'a' }}"}
          - debug: {msg: 'x{{ [nothing] }}'}
          - debug: {msg: '{% if false %}x{% endif %}'}
          - debug: {msg: "{% if false %}x{% endif %}\n"}
          - debug: {msg: '{# c #}'}
          - debug: {msg: "{# c #}\n"}
          - debug: {msg: "{{ s }}\n"}
          - debug: {msg: "{{ s }}\n\n"}
          - debug: {msg: "{{ n }}\n"}
          - debug: {msg: "{{ n }}\n\n"}
          - debug: {msg: "{{ l }}\n"}
          - debug: {msg: "{{ ml }}\n"}
          - debug: {msg: "{{ s -}}\n\n"}
          - debug: {msg: "{% if t %}\na\n{% endif %}\n"}
          - debug: {msg: "{% if t %}\n  a\n  {% endif %}\nb"}
          - debug: {msg: "{% for i in l %}\n{{ i }}\n{% endfor %}\n"}
          - debug: {msg: '{% raw %}{{ n }}{% endraw %}'}
          - debug: {msg: "{{ 'a\\nb' }}"}
          - debug: {msg: "{{ 'a\\\\b' }}"}
          - debug: {msg: '{{ "a\"b" }}'}
          - debug: {msg: "{{ 'a\\'b' }}"}
          - debug: {msg: "{{ 'a\\' }}"}
          - debug: {msg: "{{ '\\\\' }}"}
          - debug: {msg: "{% set x = 'a\\nb' %}{{ x }}"}
          - debug: {msg: "{{ ml.split('\\n') }}"}
          - debug: {msg: 'a\n{{ s }}\t'}
          - debug: {msg: "{{ 'a\nb' }}"}
          - debug: {msg: "{{ 'é' ~ '\\u00e9' }}"}
          - debug: {msg: '{{ s'}
          - debug: {msg: '{{ }}'}
          - debug: {msg: '{% if %}'}
          - debug: {msg: '{{ s | nofilter }}'}
          - debug: {msg: '{{ s is notest }}'}
          - debug: {msg: '{% if false %}{{ s | nofilter }}{% endif %}x'}
          - debug: {msg: '{{ s if true else s | nofilter }}'}
          - debug: {msg: '{% for i in [] %}{{ s | nofilter }}{% endfor %}x'}
          - debug: {msg: '{{ true or s is notest }}'}
          - debug: {msg: "#jinja2:variable_start_string:'[%', variable_end_string:'%]'\n[% n %] {{ n }}"}
          - debug: {msg: "#jinja2: trim_blocks: False\n{% if t %}\na{% endif %}"}
          - debug: {msg: "#jinja2:lstrip_blocks:True\n  {% if t %}a{% endif %}"}
          - debug: {msg: "#jinja2:lstrip_blocks:\"True\"\n  {% if t %}a{% endif %}"}
          - debug: {msg: "#jinja2:lstrip_blocks:true\n  {% if t %}a{% endif %}"}
          - debug: {msg: "#jinja2:lstrip_blocks:1\n  {% if t %}a{% endif %}"}
          - debug: {msg: "#jinja2:keep_trailing_newline:True\n{{ n }}\n"}
          - debug: {msg: "#jinja2:newline_sequence:'\\r\\n'\na\n{{ n }}\n"}
          - debug: {msg: "#jinja2:line_statement_prefix:'%'\n% if t\na\n% endif\n"}
          - debug: {msg: "#jinja2:nokey:1\na"}
          - debug: {msg: "#jinja2:trim_blocks:True,\na"}
          - debug: {msg: "#jinja2:trim_blocks\na"}
          - debug: {msg: '#jinja2:trim_blocks:True'}
          - debug: {msg: "#jinja2:trim_blocks:True\nplain\n"}
          - debug: {msg: "#jinja2:trim_blocks:True\n"}
          - debug: {msg: '{% macro m(a) %}{{ a }}{% endmacro %}{{ m(l) }}'}
          - debug: {msg: '{% macro m(a) %}{{ a }}{% endmacro %}{{ m(n) + 1 }}'}
          - debug: {msg: "{% macro m(a) %}{{ a | default('D') }}{% endmacro %}{{ m(nope) }}{{ m() }}"}
          - debug: {msg: "{% macro m(a) %}x{{ a }}{% endmacro %}{{ m(nope) | default('D') }}"}
          - debug: {msg: '{% macro m() %}{% endmacro %}{{ m() | type_debug }}'}
          - debug: {msg: '{% macro m() %}[{{ caller() }}]{% endmacro %}{% call m() %}{{ n }}{% endcall %}'}
          - debug: {msg: '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}'}
          - debug: {msg: '{% set x %}{{ l }}{% endset %}{{ x }}'}
          - debug: {msg: '{% set x %}{% endset %}{{ x | type_debug }}'}
          - debug: {msg: '{% filter upper %}a{{ s }}{% endfilter %}'}
          - debug: {msg: '{% set ns = namespace(c=0) %}{% for i in l %}{% set ns.c = ns.c + i %}{% endfor %}{{ ns.c }}'}
          - debug: {msg: '{% set ns = namespace(c=0) %}{{ ns }}'}
          - debug: {msg: "{% for i in l %}{{ loop.index }}{{ loop.cycle('a', 'b') }}{{ loop.previtem | default('-') }}{{ loop.last }}{% endfor %}"}
          - debug: {msg: '{% for i in selfl %}{{ loop.length }}{{ i }}{% else %}none{% endfor %}'}
          - debug: {msg: '{% for i in [[1, [2]], 3] recursive %}{{ loop(i) if i is iterable else i }}{% endfor %}'}
          - debug: {msg: '{% for i in nope %}x{% endfor %}'}
          - debug: {msg: '{% for i in nothing %}x{% endfor %}'}
          - debug: {msg: '{% set c = cycler(1, 2) %}{{ c.next() }}{{ c.next() }}{% set j = joiner() %}{{ j() }}{{ j() }}'}
          - debug: {msg: "{% autoescape true %}{{ '<' }}{{ n }}{% endautoescape %}"}
          - debug: {msg: '{% with a = 1 %}{{ a }}{% endwith %}'}
          - debug: {msg: "{% set n = 7 %}{{ n }}{{ lookup('vars', 'n') }}"}
          - debug: {msg: "{% include 'templates/t.j2' %}"}
          - debug: {msg: "{% include 't.j2' %}"}
          - debug: {msg: "{% include 'zz' ignore missing %}x"}
          - debug: {msg: '{% for i in [1, 2] %}{% set _ = l.append(i) %}{{ l }}{% endfor %}'}
          - debug: {msg: '{% macro m() %}{{ l }}{% endmacro %}{% for i in [1] %}{% set _ = l.append(i) %}{% endfor %}{{ m() }}'}
          - debug: {msg: '{% set _ = l.append(9) %}{% set i = 0 %}{% for x in [1] %}{{ l }}{% endfor %}'}
          - debug: {msg: "{% set _ = l.append(9) %}{% include 'templates/native.j2' %}"}
          - debug: {msg: '{% set _ = vars.l.append(9) %}{{ vars.l }}'}
          - debug: {msg: "{% set _ = vars.update({'zz': 1}) %}{{ vars.zz }}"}
          - debug: {msg: "{% set o = {} %}{% set _ = o.setdefault('a', []).append(1) %}{{ o }}"}
          - debug: {msg: "{% set o = {'a': []} %}{% set _ = o.get('a').append(1) %}{{ o }}"}
          - debug: {msg: "{% set o = {'a': []} %}{% set _ = o.a.append(1) %}{{ o }}"}
          - debug: {msg: "{% set o = {'a': []} %}{% for k, v in o.items() %}{% set _ = v.append(1) %}{% endfor %}{{ o }}"}
          - debug: {msg: '{% set o = [] %}{% set i = {} %}{% set _ = o.append(i) %}{% set _ = i.update(a=1) %}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% set i = {} %}{% set _ = o.append(i) %}{% set _ = o[0].update(a=1) %}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% set i = {} %}{% set _ = o.append(i) %}{% set _ = o.append(i) %}{% set _ = o[0].update(a=1) %}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% set _ = o.append(d) %}{% set _ = d.update(z=1) %}{{ o }}'}
          - debug: {msg: "{% set o = [] %}{% set i = {} | combine({'a': 1}) %}{% set _ = o.append(i) %}{% set _ = i.update(b=1) %}{{ o }}"}
          - debug: {msg: '{% set o = [] %}{% set i = dict() %}{% set _ = o.append(i) %}{% set _ = i.update(b=1) %}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% macro m(x) %}{% set _ = x.append(1) %}{% endmacro %}{{ m(o) }}{{ o }}'}
          - debug: {msg: '{% set o = [] %}{% set ns = namespace(o=o) %}{% set _ = ns.o.append(1) %}{{ o }}{{ ns.o }}'}
          - debug: {msg: '{% set o = [] %}{% set _ = (o | default([])).append(1) %}{{ o }}'}
          - debug: {msg: '{% set o = [{}] %}{% set _ = (o | first).update(a=1) %}{{ o }}'}
          - debug: {msg: '{% set o = [{}] %}{% for x in o | list %}{% set _ = x.update(a=1) %}{% endfor %}{{ o }}'}
          - debug: {msg: "{% for x in people | selectattr('k', 'defined') %}{% set _ = x.update(a=1) %}{% endfor %}{{ people[0] }}"}
          - debug: {msg: "{% set o = [] %}{% set _ = o.append({'a': nope}) %}{{ o | length }}"}
          - debug: {msg: '{% set o = [] %}{% set _ = o.extend([nope]) %}{{ o | length }}'}
          - debug: {msg: '{% set o = [] %}{% set _ = o.extend(ul) %}{{ o | length }}'}
          - debug: {msg: 'x{{ [1 if false] }}'}
          - debug: {msg: '{{ 1 if false }}{{ l }}'}
          - debug: {msg: '{{ 1 if false }}{{ 1 if false }}'}
          - debug: {msg: '{{ e }}'}
          - debug: {msg: 'x{{ namespace(a=1) }}'}
          - debug: {msg: '{{ omit }}{{ l }}'}
          - debug: {msg: '{{ omit }}{{ nothing }}'}
          - debug: {msg: 'x{{ loop is defined }}'}
          - debug: {msg: '{% set x = [] %}{% set _ = x.extend(selfl) %}{{ x }}'}
          - debug: {msg: '{% set x = {} %}{% set _ = x.update(selfd) %}{{ x }}'}
          - debug: {msg: '{% set _ = selfl.sort(reverse=true) %}{{ selfl }}'}
          - debug: {msg: '{% set a, b, c = selfl %}{{ c }}'}
- name: types-trust-and-lazy-containers
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: '{{ selfd }}'}
          - debug: {msg: '{{ selfl }}'}
          - debug: {msg: "{{ people | map(attribute='k') | length }}"}
          - debug: {msg: "{{ people | map(attribute='k') | select('defined') | list }}"}
          - debug: {msg: "{{ people | map(attribute='k.x.y') | select('defined') }}"}
          - debug: {msg: "{{ people | selectattr('k', 'defined') | length }}"}
          - debug: {msg: "{{ people | groupby('t') }}"}
          - debug: {msg: "{{ people | groupby('t') | map(attribute='grouper') }}"}
          - debug: {msg: "{{ ['a', 'zz'] | map('extract', d) | select('defined') }}"}
          - debug: {msg: "{{ ['a', 'zz'] | map('extract', d) | list | length }}"}
          - debug: {msg: '{{ l[9] }}'}
          - debug: {msg: '{{ d.zz }}'}
          - debug: {msg: '{{ s.zz }}'}
          - debug: {msg: '{{ nothing.zz }}'}
          - debug: {msg: '{{ n[0] }}'}
          - debug: {msg: '{{ [] | first }}'}
          - debug: {msg: '{{ [] | last }}'}
          - debug: {msg: '{{ [] | min }}'}
          - debug: {msg: '{{ [] | random }}'}
          - debug: {msg: '{{ d.zz | mandatory }}'}
          - debug: {msg: '{{ n if true else syn }}'}
          - debug: {msg: '{{ infd }}'}
          - debug: {msg: '{{ infd.a.a.a | length }}'}
          - debug: {msg: '{{ rnd == rnd }}'}
          - debug: {msg: '{{ rnd == rnd2 }}'}
          - debug: {msg: '{{ rl[0] == rl[0] }}'}
          - debug: {msg: "{{ rnd == lookup('vars', 'rnd') }}"}
          - debug: {msg: '{{ rnd == vars.rnd }}'}
          - debug: {msg: '{{ l }}'}
          - debug: {msg: '{{ unsafe }}'}
          - debug: {msg: '{{ unsafe ~ s }}'}
          - debug: {msg: "{{ '{{ n }}' }}"}
          - debug: {msg: "{{ ['{{ n }}'] | first }}"}
          - debug: {msg: "{{ lookup('list', '{{ n }}') }}"}
          - debug: {msg: "{{ lookup('list', ['{{ n }}']) }}"}
          - debug: {msg: "{{ lookup('list', {'a': '{{ n }}'}) }}"}
          - debug: {msg: "{{ lookup('list', 'a' ~ '{{ n }}') }}"}
          - debug: {msg: "{{ lookup('list', unsafe) }}"}
          - debug: {msg: '{{ keyt }}'}
          - debug: {msg: '{{ keyt | dict2items }}'}
          - debug: {msg: '{{ keyt.keys() | first }}'}
          - debug: {msg: '{{ priv._x }}'}
          - debug: {msg: '{{ priv.__y }}'}
          - debug: {msg: "{{ priv['items'] }}"}
          - debug: {msg: '{{ priv.items }}'}
          - debug: {msg: '{{ priv.origin }}'}
          - debug: {msg: '{{ s.__class__ }}'}
          - debug: {msg: '{{ l.__len__() }}'}
          - debug: {msg: "{{ d.__getitem__('a') }}"}
          - debug: {msg: "{{ d.__contains__('a') }}"}
          - debug: {msg: "{{ '{0}-{a}'.format(n, a=l) }}"}
          - debug: {msg: "{{ '{0[a]}'.format(selfd) }}"}
          - debug: {msg: "{{ '%s %s' % (n, selfl) }}"}
          - debug: {msg: "{{ '%(b)s' % selfd }}"}
          - debug: {msg: "{{ '{b}'.format(**selfd) }}"}
          - debug: {msg: "{{ ','.join(selfl | map('string')) }}"}
          - debug: {msg: '{{ s.upper }}'}
          - debug: {msg: '{{ range(3) }}'}
          - debug: {msg: '{{ rng }}'}
          - debug: {msg: '{{ rng | list }}'}
          - debug: {msg: '{{ range(200000) | length }}'}
          - debug: {msg: '{{ range(3) | type_debug }}'}
          - debug: {msg: '{{ tup }}'}
          - debug: {msg: '{{ tup | type_debug }}'}
          - debug: {msg: '{{ (1, 2) | type_debug }}'}
          - debug: {msg: '{{ (1, 2) | string }}'}
          - debug: {msg: "{{ (1, 2) ~ '' }}"}
          - debug: {msg: '{{ (1, 2) == [1, 2] }}'}
          - debug: {msg: '{{ tup == [1, 2] }}'}
          - debug: {msg: '{{ l | zip(l) | first | type_debug }}'}
          - debug: {msg: '{{ l | zip(l) | list == [[3, 3], [1, 1], [2, 2]] }}'}
          - debug: {msg: '{{ l | zip(l) | string }}'}
          - debug: {msg: '{{ d.items() | type_debug }}'}
          - debug: {msg: '{{ d.keys() | type_debug }}'}
          - debug: {msg: '{{ d.keys()[0] }}'}
          - debug: {msg: "{{ d.keys() + ['x'] }}"}
          - debug: {msg: "{{ d.keys() - ['a'] | list }}"}
          - debug: {msg: "{{ d.keys() == ['a', 'b', 'c'] }}"}
          - debug: {msg: '{{ d.keys() | string }}'}
          - debug: {msg: '{{ d.keys() | to_json }}'}
          - debug: {msg: '{{ d.items() | first | type_debug }}'}
          - debug: {msg: "{{ l | map('string') | type_debug }}"}
          - debug: {msg: '{{ l | reverse | type_debug }}'}
          - debug: {msg: '{{ day }}'}
          - debug: {msg: '{{ moment }}'}
          - debug: {msg: '{{ dt }}'}
          - debug: {msg: '{{ dt.year }}'}
          - debug: {msg: '{{ td }}'}
          - debug: {msg: '{{ td.days }}'}
          - debug: {msg: '{{ dt - dt }}'}
          - debug: {msg: '{{ (dt - dt).total_seconds() }}'}
          - debug: {msg: '{{ dt.date() }}'}
          - debug: {msg: '{{ dt.time() }}'}
          - debug: {msg: '{{ s.encode() }}'}
          - debug: {msg: '{{ ints }}'}
          - debug: {msg: '{{ ints[1] }}'}
          - debug: {msg: '{{ ints.1 }}'}
          - debug: {msg: '{{ {(1, 2): 3} | length }}'}
          - debug: {msg: '{{ {(1, 2): 3} }}'}
          - debug: {msg: '{{ {none: 1, true: 2, 1.5: 3} | to_json }}'}
          - debug: {msg: "{{ l | map('nofilter') }}"}
          - debug: {msg: "{{ l | select('notest') }}"}
          - debug: {msg: '{{ s | a.b.c }}'}
          - debug: {msg: '{{ s | ansible.builtin.upper }}'}
          - debug: {msg: '{{ s is ansible.builtin.string }}'}
          - debug: {msg: '{{ n is ansible.builtin.eq 5 }}'}
          - debug: {msg: "{{ l | select('>', 1) }}"}
          - debug: {msg: "{{ ['upper' is filter, 'zz' is filter, 'ansible.builtin.bool' is filter, 'match' is test, 'zz' is test, 'a.b.c' is filter] }}"}
          - debug: {msg: "{{ '<' | e }}"}
          - debug: {msg: "{{ ('<' | e) + '<' }}"}
          - debug: {msg: "{{ '<' | e | type_debug }}"}
          - debug: {msg: '{{ now().year > 2000 }}'}
          - debug: {msg: '{{ now(utc=true).tzinfo }}'}
          - debug: {msg: "{{ now(fmt='%Y') | length }}"}
          - debug: {msg: '{{ vars.n }}'}
          - debug: {msg: "{{ vars['lref'] }}"}
          - debug: {msg: "{{ 'n' in vars }}"}
          - debug: {msg: '{{ sec }}'}
          - debug: {msg: '{{ sec | length }}'}
          - debug: {msg: '{{ sec is string }}'}
          - debug: {msg: '{{ sec is vault_encrypted }}'}
          - debug: {msg: "{{ (sec ~ '') is vault_encrypted }}"}
          - debug: {msg: '{{ s is vault_encrypted }}'}
          - debug: {msg: '{{ locked is vault_encrypted }}'}
          - debug: {msg: '{{ locked is defined }}'}
          - debug: {msg: '{{ locked }}'}
          - debug: {msg: '{{ [sec] | to_json }}'}
          - debug: {msg: '{{ [sec] | to_yaml }}'}
          - debug: {msg: '{{ [sec] | to_json(vault_to_text=false) | length }}'}
          - debug: {msg: '{{ [sec] | to_yaml(dump_vault_tags=true) | length }}'}
          - debug: {msg: '{{ [locked] | to_yaml | length }}'}
          - debug: {msg: '{{ [locked] | to_json | length }}'}
          - debug: {msg: '{{ [unsafe] | to_json(preprocess_unsafe=true) }}'}
          - debug: {msg: '{{ [unsafe, s] | to_json(preprocess_unsafe=false) }}'}
          - debug: {msg: '{{ [unsafe] | to_yaml }}'}
          - debug: {msg: '{{ 1 / 0 }}'}
          - debug: {msg: "{{ 1 + 'a' }}"}
          - debug: {msg: "{{ l + 'a' }}"}
          - debug: {msg: "{{ selfl + 'a' }}"}
          - debug: {msg: '{{ selfl < 1 }}'}
          - debug: {msg: '{{ none }}'}
          - debug: {msg: '{{ None }}'}
          - debug: {msg: '{{ 10 ** 30 }}'}
          - debug: {msg: '{{ 0x10 + 1_000 }}'}
          - debug: {msg: "{{ lookup('vars', 'zz', errors='ignore') }}"}
          - debug: {msg: "{{ lookup('nolookup', errors='ignore') }}"}
          - debug: {msg: "{{ lookup('file', 'zz', errors='zz') }}"}
          - debug: {msg: '{{ [sec] | to_nice_yaml | length }}'}
          - debug: {msg: '{{ sec | to_yaml | length }}'}
          - debug: {msg: '{{ [sec | string] | to_yaml | length }}'}
          - debug: {msg: '{{ [sec | trim] | to_yaml | length }}'}
          - debug: {msg: "{{ {'a': sec} | combine({'b': 1}) | to_yaml | length }}"}
          - debug: {msg: '{{ [sec] | to_json(vault_to_text=false) }}'}
          - debug: {msg: "{{ [sec] | to_json(profile='legacy')[:30] }}"}
          - debug: {msg: "{{ sec | unvault('pw') }}"}
          - debug: {msg: '{{ d.values() | list }}'}
          - debug: {msg: '{{ selfd.items() | string }}'}
          - debug: {msg: '{{ selfd.values() | string }}'}
          - debug: {msg: '{{ selfd.keys() | string }}'}
          - debug: {msg: '{{ selfd | pprint }}'}
          - debug: {msg: '{{ selfl | pprint }}'}
          - debug: {msg: "{{ [s, selfd, {'k': selfl}] | pprint }}"}
          - debug: {msg: '{{ selfd | tojson }}'}
          - debug: {msg: '{{ selfd | urlencode }}'}
          - debug: {msg: '{{ selfd | xmlattr }}'}
          - debug: {msg: '{{ selfd | string }}'}
          - debug: {msg: '{{ selfl | sum }}'}
          - debug: {msg: '{{ [selfl, selfl] | sum(start=[]) }}'}
          - debug: {msg: '{{ selfl * 2 }}'}
          - debug: {msg: '{{ selfl.copy() }}'}
          - debug: {msg: '{{ selfl.index(3) }}'}
          - debug: {msg: '{{ selfl[::-1] }}'}
          - debug: {msg: '{{ selfl | max }}'}
          - debug: {msg: '{{ selfl | last }}'}
          - debug: {msg: '{{ selfl | random(seed=1) }}'}
          - debug: {msg: '{{ selfl | slice(2) }}'}
          - debug: {msg: '{{ dict(selfd, c=1) }}'}
          - debug: {msg: '{{ dict(selfd | dictsort) }}'}
          - debug: {msg: '{{ dict(l | zip(selfl)) }}'}
          - debug: {msg: "{{ '%s-%s-%s' | format(*selfl) }}"}
          - debug: {msg: '{{ [1, 1, 3] == selfl }}'}
          - debug: {msg: '{{ [1, 1, 3] in [selfl] }}'}
          - debug: {msg: "{{ {'a': 1, 'b': 2} == selfd }}"}
          - debug: {msg: '{{ vars is mapping }}'}
          - debug: {msg: "{{ vars.keys() | select('eq', 'n') }}"}
- name: conditionals-and-debug-var
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - {debug: {msg: true}, when: 't'}
          - {debug: {msg: true}, when: 'n'}
          - {debug: {msg: true}, when: 's'}
          - {debug: {msg: true}, when: 'e'}
          - {debug: {msg: true}, when: 'nothing'}
          - {debug: {msg: true}, when: 'l'}
          - {debug: {msg: true}, when: 'nope'}
          - {debug: {msg: true}, when: 'nope is defined and nope'}
          - {debug: {msg: true}, when: 'n == 5'}
          - {debug: {msg: true}, when: ' '}
          - {debug: {msg: true}, when: '{{ t }}'}
          - {debug: {msg: true}, when: '{{ n }}'}
          - {debug: {msg: true}, when: '{{ cond }}'}
          - {debug: {msg: true}, when: '{{ name_of }} == 5'}
          - {debug: {msg: true}, when: '{{ n }} == {{ n }}'}
          - {debug: {msg: true}, when: "'{{ s }}' == 'hello'"}
          - {debug: {msg: true}, when: "s == '{{ s }}'"}
          - {debug: {msg: true}, when: '"{{ l }}" == l'}
          - {debug: {msg: true}, when: "'{{ nope }}' is defined"}
          - {debug: {msg: true}, when: '{{ unsafe }}'}
          - {debug: {msg: true}, when: "{{ 'n == 5' }}"}
          - {debug: {msg: true}, when: "{{ 'n' ~ ' == 5' }}"}
          - {debug: {msg: true}, when: '{{ e }}'}
          - {debug: {msg: true}, when: '{{ nothing }}'}
          - {debug: {msg: true}, when: '{{ omit }}'}
          - {debug: {msg: true}, when: 'omit'}
          - {debug: {msg: true}, when: '{{ nope }}'}
          - {debug: {msg: true}, when: '{% if t %}true{% endif %}'}
          - {debug: {msg: true}, when: '{% if t %}{{ t }}{% endif %}'}
          - {debug: {msg: true}, when: ' {{ t }} '}
          - {debug: {msg: true}, when: "{{ t }}\n"}
          - {debug: {msg: true}, when: 'cond'}
          - {debug: {msg: true}, when: "'\\n' in ml"}
          - {debug: {msg: true}, when: "'a\\\\b' | length == 3"}
          - {debug: {msg: true}, when: "'a1' is match('a\\d')"}
          - {debug: {msg: true}, when: "{{ '\\n' in ml }}"}
          - {debug: {msg: true}, when: "n == 5\nand t\n"}
          - {debug: {msg: true}, when: 'n == 5 garbage'}
          - {debug: {msg: true}, when: 'n == 5 }} x {{ n'}
          - {debug: {msg: true}, when: 'true'}
          - {debug: {msg: true}, when: 'True'}
          - {debug: {msg: true}, when: 'yes'}
          - {debug: {msg: true}, when: '1 if false'}
          - {debug: {msg: true}, when: 'nope is string'}
          - {debug: {msg: true}, when: 'ul'}
          - {debug: {msg: true}, when: "s is search('l')"}
          - {debug: {msg: true}, when: "lookup('list', '{{ n }}') == [5]"}
          - debug: {var: 'n'}
          - debug: {var: 'nope'}
          - debug: {var: 'ul'}
          - debug: {var: 'ud'}
          - debug: {var: 'nope.a'}
          - debug: {var: 'd.zz'}
          - debug: {var: 'bad'}
          - debug: {var: 'badl'}
          - debug: {var: 'syn'}
          - debug: {var: 'loopa'}
          - debug: {var: 'ol'}
          - debug: {var: '1 + '}
          - debug: {var: "'a\\nb'"}
          - debug: {var: '[nope, nope2]'}
          - debug: {var: "'a' ~ nope"}
          - debug: {var: 'range(3)'}
          - debug: {var: 'locked'}
          - debug: {var: 'sec'}
          - debug: {var: 'dt - dt'}
