- name: filters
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
    files/b.txt: "b\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: "{{ ['yes','Yes','y','on','1','2','t',' true','no','off','0','',1,0,2,1.0,0.0,none,[],[1],true,false,'TRUE'] | map('bool') }}"}
          - debug: {msg: "{{ ['yes','y','t','n','f','no','abc','',0,2,' yes '] | select('truthy', convert_bool=true) }}"}
          - debug: {msg: "{{ ['yes','y','t','n','f','no','abc','',0,2] | select('falsy', true) }}"}
          - debug: {msg: "{{ [1, [2, [none, 'None', 'null', 3]], 'ab', (4, 5), {'a': 1}] | flatten }}"}
          - debug: {msg: '{{ [1, [2, [none, 3]], none] | flatten(skip_nulls=false) }}'}
          - debug: {msg: '{{ [1, [2, [none, [3]]]] | flatten(1) }}'}
          - debug: {msg: '{{ [1, [2, [3]]] | flatten(0) }}'}
          - debug: {msg: "{{ [1, [2, [3, [4]]]] | flatten('2') }}"}
          - debug: {msg: '{{ [range(2)] | flatten }}'}
          - debug: {msg: "{{ 100 | random(seed='a') }}"}
          - debug: {msg: "{{ 100 | random(10, 5, seed='a') }}"}
          - debug: {msg: '{{ 100 | random(seed=0) }}'}
          - debug: {msg: "{{ words | random(seed='a') }}"}
          - debug: {msg: '{{ words | random(start=1) }}'}
          - debug: {msg: '{{ s | random(seed=3) }}'}
          - debug: {msg: '{{ d | random(seed=3) }}'}
          - debug: {msg: '{{ nothing | random }}'}
          - debug: {msg: "{{ '10' | random(seed=1) }}"}
          - debug: {msg: "{{ words | shuffle(seed='a') }}"}
          - debug: {msg: '{{ s | shuffle(seed=1) }}'}
          - debug: {msg: '{{ n | shuffle }}'}
          - debug: {msg: '{{ range(5) | shuffle(seed=inventory_hostname) }}'}
          - debug: {msg: '{{ [10, 3, 1, 3] | union([200, 1]) }}'}
          - debug: {msg: '{{ [10, 3, 1, 3] | intersect([10, 1, 3]) }}'}
          - debug: {msg: '{{ [10, 3, 1, 3] | difference([1]) }}'}
          - debug: {msg: '{{ [10, 3, 1, 3] | symmetric_difference([1, 8]) }}'}
          - debug: {msg: "{{ words | union(['z']) | sort(case_sensitive=true) }}"}
          - debug: {msg: "{{ [d, d, {'a': 1}] | union([d, [1]]) }}"}
          - debug: {msg: "{{ [d, d, {'a': 1}] | intersect([d]) }}"}
          - debug: {msg: "{{ [d, d, {'a': 1}] | difference([{'a': 1}]) }}"}
          - debug: {msg: "{{ [d, d, {'a': 1}] | symmetric_difference([d, 1]) }}"}
          - debug: {msg: "{{ s | difference('l') | sort }}"}
          - debug: {msg: "{{ d | intersect(['a']) }}"}
          - debug: {msg: "{{ d | difference({'a': 2}) | sort }}"}
          - debug: {msg: '{{ l | union(nothing) }}'}
          - debug: {msg: '{{ l | intersect(5) }}'}
          - debug: {msg: '{{ l | difference(nothing) }}'}
          - debug: {msg: '{{ [] | difference(nothing) }}'}
          - debug: {msg: "{{ people | difference('abc') | length }}"}
          - debug: {msg: '{{ words | unique }}'}
          - debug: {msg: '{{ words | unique(true) }}'}
          - debug: {msg: '{{ words | unique(case_sensitive=false) }}'}
          - debug: {msg: "{{ [d, d, 'a', 'A'] | unique }}"}
          - debug: {msg: '{{ [d, d] | unique(case_sensitive=false) }}'}
          - debug: {msg: '{{ [d, d] | unique(case_sensitive=true) }}'}
          - debug: {msg: "{{ people | unique(attribute='t') | length }}"}
          - debug: {msg: "{{ people | min(attribute='age') }}"}
          - debug: {msg: "{{ d | combine({'c': [2, 3]}, list_merge='append') }}"}
          - debug: {msg: "{{ d | combine({'c': [2, 3]}, list_merge='prepend') }}"}
          - debug: {msg: "{{ d | combine({'c': [2, 3]}, list_merge='append_rp') }}"}
          - debug: {msg: "{{ d | combine({'c': [2, 3]}, list_merge='prepend_rp') }}"}
          - debug: {msg: "{{ d | combine({'c': [2, 3]}, list_merge='keep') }}"}
          - debug: {msg: "{{ d | combine(d, list_merge='append') }}"}
          - debug: {msg: "{{ d | combine({'c': [2]}, {'c': [2]}, list_merge='append') }}"}
          - debug: {msg: "{{ d | combine({}, list_merge='zz') }}"}
          - debug: {msg: '{{ d | combine({}, zz=1) }}'}
          - debug: {msg: '{{ d | combine(nothing) }}'}
          - debug: {msg: '{{ nothing | combine(d) }}'}
          - debug: {msg: "{{ d | combine([{'z': 1}, {'y': 2}]) }}"}
          - debug: {msg: "{{ d | combine([[{'z': 1}]]) }}"}
          - debug: {msg: "{{ d | combine('x') }}"}
          - debug: {msg: '{{ d | combine([]) }}'}
          - debug: {msg: "{{ {'a': {'x': 1}} | combine({'a': 1}, {'a': {'y': 1}}, recursive=true) }}"}
          - debug: {msg: "{{ {'a': {'x': 1, 'l': [1]}} | combine({'a': {'l': [2]}}, recursive=true, list_merge='append') }}"}
          - debug: {msg: "{{ {'a': {'x': 1}} | combine({'a': {'l': [2]}}, list_merge='append') }}"}
          - debug: {msg: "{{ {'z': 1, 'a': 2} | combine({'m': 1, 'z': 2}) | list }}"}
          - debug: {msg: "{{ {'z': 1, 'a': 2} | combine({'a': 2, 'z': 1}) | list }}"}
          - debug: {msg: '{{ [] | combine }}'}
          - debug: {msg: "{{ d | dict2items('k', 'v') }}"}
          - debug: {msg: "{{ [{'k': 1, 'v': 2}] | items2dict(key_name='k', value_name='v') }}"}
          - debug: {msg: "{{ [{'k': 1}] | items2dict }}"}
          - debug: {msg: "{{ 'a' | extract(d) }}"}
          - debug: {msg: "{{ 'c' | extract(d, 0) }}"}
          - debug: {msg: "{{ 0 | extract(people, ['k', 1]) }}"}
          - debug: {msg: "{{ 0 | extract(people, 'zz') | default('D') }}"}
          - debug: {msg: "{{ 'zz' | extract(d, ['a', 'b']) | default('D') }}"}
          - debug: {msg: "{{ people | subelements('k', skip_missing=true) | map('last') }}"}
          - debug: {msg: "{{ people | subelements('k') }}"}
          - debug: {msg: "{{ people | subelements('n') }}"}
          - debug: {msg: "{{ people | subelements('n.x') }}"}
          - debug: {msg: "{{ {'a': {'b': {'c': [1]}}} | subelements(['b', 'c']) }}"}
          - debug: {msg: "{{ people | rekey_on_member('n') | list }}"}
          - debug: {msg: "{{ people | rekey_on_member('t') }}"}
          - debug: {msg: "{{ people | rekey_on_member('t', 'overwrite') | list }}"}
          - debug: {msg: "{{ people | rekey_on_member('zz') }}"}
          - debug: {msg: "{{ {'a': {'k': 1}} | rekey_on_member('k') }}"}
          - debug: {msg: "{{ [8 | log(2), 100 | log(10), 1 | log, 2 | pow(3), 9 | root, 27 | root(3), 4 | root('2')] }}"}
          - debug: {msg: "{{ '8' | log }}"}
          - debug: {msg: "{{ '2' | pow(2) }}"}
          - debug: {msg: '{{ 0 | log }}'}
          - debug: {msg: '{{ -1 | root }}'}
          - debug: {msg: "{{ [0, 1, 1023, 1024, 1536, 1048576, 1e30, -5, 0.5] | map('human_readable') }}"}
          - debug: {msg: "{{ [1, 1024, 1048576] | map('human_readable', true) }}"}
          - debug: {msg: "{{ [1024 | human_readable(unit='M'), 1024 | human_readable(unit='k'), 1024 | human_readable(unit='B'), 1024 | human_readable(unit='KB'), 1024 | human_readable(unit='G', isbits=true)] }}"}
          - debug: {msg: "{{ '1024' | human_readable }}"}
          - debug: {msg: "{{ ['1', '1K', '1k', '1 KB', '1.5M', '.5G', '10B', '1 kilobyte', '2 byte', '1.5', 7, 2.5, '1K '] | map('human_to_bytes') }}"}
          - debug: {msg: "{{ '1Kb' | human_to_bytes }}"}
          - debug: {msg: "{{ '1kB' | human_to_bytes }}"}
          - debug: {msg: "{{ '1KiB' | human_to_bytes }}"}
          - debug: {msg: "{{ '1 bytes' | human_to_bytes }}"}
          - debug: {msg: "{{ '1 Kilobyte' | human_to_bytes }}"}
          - debug: {msg: "{{ '1 Bytes' | human_to_bytes }}"}
          - debug: {msg: "{{ '1b' | human_to_bytes }}"}
          - debug: {msg: "{{ ' 1K' | human_to_bytes }}"}
          - debug: {msg: "{{ '-1K' | human_to_bytes }}"}
          - debug: {msg: "{{ '1,000' | human_to_bytes }}"}
          - debug: {msg: "{{ ['1Kb', '1 megabit', '1b', '1 bit', '1M'] | map('human_to_bytes', isbits=true) }}"}
          - debug: {msg: "{{ '1KB' | human_to_bytes(isbits=true) }}"}
          - debug: {msg: "{{ '1' | human_to_bytes('M') }}"}
          - debug: {msg: "{{ '1K' | human_to_bytes(default_unit='M') }}"}
          - debug: {msg: "{{ ['é' | b64encode, 'é' | b64encode('utf-16-le'), '???>' | b64encode(urlsafe=true), '6QA=' | b64decode('utf-16-le'), 'Pz8_Pg==' | b64decode(urlsafe=true)] }}"}
          - debug: {msg: "{{ '/w==' | b64decode | b64encode }}"}
          - debug: {msg: "{{ '/w==' | b64decode | length }}"}
          - debug: {msg: "{{ '/w==' | b64decode | hash('md5') }}"}
          - debug: {msg: "{{ 'aGk' | b64decode }}"}
          - debug: {msg: "{{ 'aG\nk=' | b64decode }}"}
          - debug: {msg: "{{ [\"it's\", '', 'a', 1, none, true, 'a b', '$x'] | map('quote') }}"}
          - debug: {msg: "{{ 'a.b' | regex_replace('\\.', '-') }}"}
          - debug: {msg: "{{ 'aAa' | regex_replace('a', 'x', ignorecase=true, count=2) }}"}
          - debug: {msg: "{{ 'aAa' | regex_replace('a', 'x', mandatory_count=3) }}"}
          - debug: {msg: "{{ ml | regex_replace('^', '#', multiline=true) }}"}
          - debug: {msg: "{{ s | regex_replace('(?P<x>l+)', '[\\g<x>]') }}"}
          - debug: {msg: "{{ s | regex_replace('(l)', '\\\\1') }}"}
          - debug: {msg: "{{ s | regex_replace('l', 1) }}"}
          - debug: {msg: "{{ s | regex_replace('(') }}"}
          - debug: {msg: "{{ s | regex_replace(1, 'a') }}"}
          - debug: {msg: "{{ s | regex_replace('^(.*)$', 'x\\1') }}"}
          - debug: {msg: "{{ s | regex_replace('(.*)', 'x\\1') }}"}
          - debug: {msg: "{{ n | regex_search('\\d') }}"}
          - debug: {msg: "{{ s | regex_search('(?P<x>l+)(z)?', '\\g<x>', '\\2') }}"}
          - debug: {msg: "{{ s | regex_search('(l+)', '\\\\1') }}"}
          - debug: {msg: "{{ s | regex_search('l', 'zz') }}"}
          - debug: {msg: "{{ s | regex_search('z', '\\1') }}"}
          - debug: {msg: "{{ s | regex_search('L', ignorecase=true) }}"}
          - debug: {msg: "{{ s | regex_search('l', zz=1) }}"}
          - debug: {msg: "{{ nothing | regex_search('N') }}"}
          - debug: {msg: "{{ s | regex_findall('(l)(.)') }}"}
          - debug: {msg: "{{ ml | regex_findall('^.$', true) }}"}
          - debug: {msg: "{{ l | regex_findall('\\d') }}"}
          - debug: {msg: "{{ 'a.b[c]^$*\\ (+)' | regex_escape('posix_basic') }}"}
          - debug: {msg: "{{ s | regex_escape('posix_extended') }}"}
          - debug: {msg: '{{ ml | comment }}'}
          - debug: {msg: "{{ 'a\n\nb' | comment('cblock') }}"}
          - debug: {msg: "{{ s | comment('xml') }}"}
          - debug: {msg: "{{ s | comment('erlang') }}"}
          - debug: {msg: "{{ s | comment(decoration='; ') }}"}
          - debug: {msg: "{{ s | comment('plain', prefix='###\n#', postfix='#\n###') }}"}
          - debug: {msg: "{{ s | comment(prefix='', postfix='') }}"}
          - debug: {msg: '{{ s | comment(prefix_count=2, postfix_count=0) }}'}
          - debug: {msg: "{{ s | comment(prefix='\n', prefix_count=2, beginning='B', end='E') }}"}
          - debug: {msg: "{{ 'a|b' | comment(newline='|') }}"}
          - debug: {msg: "{{ s | comment('zz') }}"}
          - debug: {msg: "{{ 'a b  c' | split }}"}
          - debug: {msg: "{{ 'a,b,c' | split(',', 1) }}"}
          - debug: {msg: "{{ 'a,b,c' | split(sep=',', maxsplit=1) }}"}
          - debug: {msg: "{{ 'a+b%20%C3%A9' | urldecode }}"}
          - debug: {msg: "{{ 'http://u:p@H.x:81/p?q=1#f' | urlsplit }}"}
          - debug: {msg: "{{ 'http://h/p' | urlsplit('port') }}"}
          - debug: {msg: "{{ 'http://h/p' | urlsplit('zz') }}"}
          - debug: {msg: "{{ 'http://h:zz/p' | urlsplit('path') }}"}
          - debug: {msg: "{{ 'files/*.txt' | fileglob | sort }}"}
          - debug: {msg: '{{ [] | path_join }}'}
          - debug: {msg: "{{ ('a', 'b') | path_join }}"}
          - debug: {msg: "{{ {'b': 1, 'a': ['é', none, 1.0, true, day, moment]} | to_json }}"}
          - debug: {msg: "{{ {'b': 1, 'a': ['é', {}, []]} | to_nice_json }}"}
          - debug: {msg: "{{ {'b': 1, 'a': ['é']} | to_nice_json(indent=2, sort_keys=false, ensure_ascii=false) }}"}
          - debug: {msg: '{{ d | to_nice_json(2) }}'}
          - debug: {msg: '{{ d | to_json(indent=2) }}'}
          - debug: {msg: "{{ d | to_json(separators=(',', ':')) }}"}
          - debug: {msg: "{{ d | to_nice_json(separators=(',', ':')) }}"}
          - debug: {msg: '{{ d | to_json(zz=1) }}'}
          - debug: {msg: '{{ range(2) | to_json }}'}
          - debug: {msg: '{{ range(2) | to_yaml }}'}
          - debug: {msg: '{{ (dt - dt) | to_json }}'}
          - debug: {msg: '{{ ints | to_json }}'}
          - debug: {msg: "{{ {'b': 1, 'a': ['é', none, 1.0, true, day, moment, ml, 'yes', '1', '']} | to_yaml }}"}
          - debug: {msg: "{{ {'b': {'x': [1, {'y': 2}]}, 'a': []} | to_nice_yaml }}"}
          - debug: {msg: "{{ {'b': {'x': [1, {'y': 2}]}, 'a': []} | to_nice_yaml(indent=2, sort_keys=false) }}"}
          - debug: {msg: '{{ d | to_nice_yaml(2) }}'}
          - debug: {msg: '{{ d | to_yaml(2) }}'}
          - debug: {msg: '{{ d | to_yaml(default_flow_style=false, explicit_start=true) }}'}
          - debug: {msg: "{{ d | to_nice_yaml(default_style='\"') }}"}
          - debug: {msg: "{{ ('word ' * 30) | to_yaml }}"}
          - debug: {msg: "{{ [('word ' * 30)] | to_nice_yaml(width=1000) }}"}
          - debug: {msg: '{{ twice | to_yaml }}'}
          - debug: {msg: '{{ [l, l] | to_yaml }}'}
          - debug: {msg: '{{ [selfd, selfd] | to_yaml }}'}
          - debug: {msg: "{{ {'a': d.c, 'b': d.c} | to_nice_yaml }}"}
          - debug: {msg: '{{ [day, day] | to_yaml }}'}
          - debug: {msg: '{% set x = [1] %}{{ [x, x] | to_yaml }}'}
          - debug: {msg: "{{ people | groupby('t') | to_yaml }}"}
          - debug: {msg: "{{ people | groupby('t') | to_json }}"}
          - debug: {msg: '{{ d.keys() | to_yaml }}'}
          - debug: {msg: "{{ {1: 1, 'a': 2} | to_yaml }}"}
          - debug: {msg: "{{ {1: 1, 'a': 2} | to_nice_json }}"}
          - debug: {msg: '{{ d | to_yaml(allow_unicode=false) }}'}
          - debug: {msg: "{{ '{\"a\": [1, 2.0, null, \"{{ n }}\"]}' | from_json }}"}
          - debug: {msg: "{{ '' | from_json }}"}
          - debug: {msg: "{{ \"{'a': 1}\" | from_json }}"}
          - debug: {msg: "{{ 'a: [1, yes, 2020-01-01, 010, 1e3, \"{{ n }}\", ~]' | from_yaml }}"}
          - debug: {msg: "{{ '' | from_yaml }}"}
          - debug: {msg: "{{ 'a: !unsafe x' | from_yaml }}"}
          - debug: {msg: "{{ 'a: 1\na: 2' | from_yaml }}"}
          - debug: {msg: "{{ 'a: &x {b: 1}\nc: {<<: *x}' | from_yaml }}"}
          - debug: {msg: "{{ 'a: [' | from_yaml }}"}
          - debug: {msg: "{{ 'a: 1\n---\nb: 2' | from_yaml }}"}
          - debug: {msg: "{{ 'a: 1\n---\nb: 2' | from_yaml_all }}"}
          - debug: {msg: "{{ 'a: =' | from_yaml }}"}
          - debug: {msg: '{{ (ml | from_yaml, cond | from_yaml) }}'}
          - debug: {msg: "{{ '%Y' | strftime('zz') }}"}
          - debug: {msg: "{{ '2020-01-02' | to_datetime('%Y-%m-%d') }}"}
          - debug: {msg: "{{ '2020-01-02T01:02:03+0100' | to_datetime('%Y-%m-%dT%H:%M:%S%z') }}"}
          - debug: {msg: "{{ [s | hash('sha256'), s | hash('md5'), s | hash('blake2b'), s | to_uuid('11111111-2222-3333-4444-555555555555'), 'é' | to_uuid, selfd | hash, selfl | to_uuid] }}"}
          - debug: {msg: "{{ s | hash('zz') }}"}
          - debug: {msg: "{{ s | to_uuid('zz') }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 'salt', rounds=5000) }}"}
          - debug: {msg: "{{ s | password_hash('sha256', 'salt', rounds=1000) }}"}
          - debug: {msg: "{{ s | password_hash('md5', 'salt') }}"}
          - debug: {msg: "{{ s | password_hash('md5_crypt', 'salt') }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 65534 | random(seed='a') | string, rounds=1000) }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 1234, rounds=1000) }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 'bad salt!', rounds=1000) }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 'a' * 20, rounds=1000) }}"}
          - debug: {msg: "{{ s | password_hash('sha512', rounds=1000) | length }}"}
          - debug: {msg: "{{ s | password_hash('sha512', salt_size=8, rounds=1000) | length }}"}
          - debug: {msg: "{{ s | password_hash('sha512', 'salt', rounds='1000') }}"}
          - debug: {msg: "{{ s | password_hash('des_crypt', 'ab') }}"}
          - debug: {msg: "{{ s | password_hash('pbkdf2_sha256', 'ab') }}"}
          - debug: {msg: "{{ s | password_hash('zz') }}"}
          - debug: {msg: "{{ n | password_hash('md5', 'salt') }}"}
          - debug: {msg: "{{ nothing | password_hash('md5', 'salt') }}"}
          - debug: {msg: "{{ s | vault('p', salt='abc') }}"}
          - debug: {msg: "{{ s | vault('p', salt='abc', vault_id='default') }}"}
          - debug: {msg: "{{ s | vault('p') | unvault('p') }}"}
          - debug: {msg: "{{ s | vault('p') | unvault('q') }}"}
          - debug: {msg: "{{ s | unvault('q') }}"}
          - debug: {msg: "{{ n | vault('p') }}"}
          - debug: {msg: '{{ s | vault(5) }}'}
          - debug: {msg: "{{ nope | vault('p') | default('D') }}"}
          - debug: {msg: "{{ [nothing | ternary(1, 2, 3), nothing | ternary(1, 2), e | ternary(1, 2), 'false' | ternary(1, 2)] }}"}
          - debug: {msg: '{{ t | ternary(1) }}'}
          - debug: {msg: '{{ l | zip(words, strict=true) }}'}
          - debug: {msg: '{{ l | permutations(2) | length }}'}
          - debug: {msg: '{{ l | product(repeat=2) | length }}'}
          - debug: {msg: "{{ ['1.5' | int, '0x1f' | int(base=16), 'z' | int(7), 1.55 | round(1), '1e2' | float, nothing | int, t | int, 2.5 | round, l | int] }}"}
          - debug: {msg: "{{ [s | truncate(3, true, '', 0), ml | indent(2, true), s | replace('l', 1), n | replace(5, 6), d | list, s | reverse, 1000 | filesizeformat, s | wordwrap(2), l | join('-'), n | string] }}"}
          - debug: {msg: '{{ d | tojson | type_debug }}'}
          - debug: {msg: '{{ d | items }}'}
          - debug: {msg: "{{ people | selectattr('k', 'defined') | selectattr('k', 'contains', 1) | length }}"}
          - debug: {msg: "{{ ['http://a', 'a', 'mailto:a@b', 'file:///a', 'urn:a:b', '', '//a', 'http://[', 'http:', '/a/b'] | select('uri') }}"}
          - debug: {msg: "{{ ['http://a', 'urn:a:b', 'URN:x', 'urn:'] | select('urn') }}"}
          - debug: {msg: "{{ ['http://a', 'ftp://a', 'a'] | select('uri', schemes=['http']) }}"}
- name: tests
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    files/a.txt: " hello {{ n }} \n\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: '{{ 100 | random(seed=l) is number }}'}
          - debug: {msg: "{{ ['1.10' is version('1.9', '>'), '1.0' is version('1.0.0', '<'), '1.0a' is version('1.0', 'gt'), 1.10 is version(1.1, '=='), '1.0-1' is version('1.0-2', 'lt'), '2' is version('2'), 'v1.2' is version('v1.10', '<'), '1.A' is version('1.B', '<'), '1_2' is version('1-2', '<>'), '01' is version('1', '=')] }}"}
          - debug: {msg: "{{ '1.a' is version('1.1', '>') }}"}
          - debug: {msg: "{{ 'v1' is version('1', '==') }}"}
          - debug: {msg: "{{ 'v1' is version('1', '!=') }}"}
          - debug: {msg: "{{ 'v1' is version('1', '>=') }}"}
          - debug: {msg: "{{ 0 is version('1', '<') }}"}
          - debug: {msg: "{{ '' is version('1', '<') }}"}
          - debug: {msg: "{{ '1' is version('1', 'zz') }}"}
          - debug: {msg: "{{ ['1.0' is version('1.0.0', '==', strict=true), '1.0a1' is version('1.0', '<', strict=true), '1.0b1' is version('1.0a2', '>', version_type='strict')] }}"}
          - debug: {msg: "{{ '1' is version('1.0', '==', strict=true) }}"}
          - debug: {msg: "{{ ['1.0.0-a' is version('1.0.0', '<', version_type='semver'), '1.0.0-a.2' is version('1.0.0-a.10', '<', version_type='semver'), '1.0.0+a' is version('1.0.0+b', '==', version_type='semantic'), '1.0.0-1' is version('1.0.0-a', '<', version_type='semver'), '1.0.0-a' is version('1.0.0-a.1', '<', version_type='semver')] }}"}
          - debug: {msg: "{{ '1.0' is version('1.0.0', '==', version_type='semver') }}"}
          - debug: {msg: "{{ ['1.0rc1' is version('1.0', '<', version_type='pep440'), '1.0' is version('1', '==', version_type='pep440')] }}"}
          - debug: {msg: "{{ 'zz' is version('1', '==', version_type='pep440') }}"}
          - debug: {msg: "{{ '1' is version('1', '==', strict=false, version_type='loose') }}"}
          - debug: {msg: "{{ '1' is version('1', '==', version_type='zz') }}"}
          - debug: {msg: "{{ '1' is version(version='1', operator='ge') }}"}
          - debug: {msg: "{{ [s is match('h'), s is match('e'), s is search('E', ignorecase=true), s is regex('hel', match_type='fullmatch'), n is match('5'), nothing is search('on'), ml is search('^b', multiline=true), l is search('3')] }}"}
          - debug: {msg: "{{ s is regex('h', match_type='findall') }}"}
          - debug: {msg: '{{ s is match(5) }}'}
          - debug: {msg: "{{ [l is subset([1, 2, 3, 4]), l is superset([1]), l is contains(1), s is contains('ell'), d is contains('a'), [] is all, [0] is any, 'nan' | float is nan] }}"}
          - debug: {msg: '{{ people is subset(people) }}'}
          - debug: {msg: "{{ {'results': ['a']} is changed }}"}
          - debug: {msg: "{{ {'finished': 2} is finished }}"}
          - debug: {msg: "{{ 'zz' is same_file('zz') }}"}
          - debug: {msg: "{{ 'zz' is vaulted_file }}"}
          - debug: {msg: '{{ [d is mapping, selfd is mapping, selfl is sequence, s is sequence, n is integer, t is integer, t is number, t is boolean, nothing is none, l is iterable, s is lower, n is divisibleby 5, n is in l, t is true, t is sameas true, s is escaped] }}'}
- name: lookups
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    files/a.txt: " hello {{ n }} \n\n"
    files/ansible.csv: "k\tv1\tv2\nk 2\tw\tx\n"
    files/ansible.ini: "[global]\nk=v\nKey=V\np=%(k)s!\n[s]\nuser=u\nuser2=w\nmy key=sp\n"
    files/b.txt: "b\n"
    files/c.csv: "a,1,\"x,y\"\n\nb,2\n"
    files/p.properties: "a.b=1\nc : 2\n"
    files/sub/c.txt: "c\n"
    templates/alt.j2: "<< n >> {{ n }}\n"
    templates/base.j2: "A{% block b %}base{{ n }}{% endblock %}Z\n"
    templates/bom.j2: "\ufeffa{{ n }}\n"
    templates/crlf.j2: "a\r\nb\r\n"
    templates/crlf2.j2: "a\r\n{{ n }}b\r\n"
    templates/ctx.j2: "{% from \"mac.j2\" import v with context %}{{ v() }}\n"
    templates/empty.j2: ""
    templates/hdr.j2: "#jinja2:variable_start_string:\"[%\", variable_end_string:\"%]\"\n[% n %] {{ n }} [% lref %]\n"
    templates/imp.j2: "{% import \"mac.j2\" as m %}{{ m.m(1) }}{{ m.z }}\n"
    templates/inc.j2: "{% for i in l %}{% include \"item.j2\" %}{% endfor %}\n"
    templates/item.j2: "{{ i }}-{{ s }}\n"
    templates/json.j2: "{\"a\": {{ n }}}\n"
    templates/kid.j2: "{% extends \"base.j2\" %}{% block b %}kid{{ super() }}{% endblock %}\n"
    templates/mac.j2: "{% macro m(a, b=2) %}<{{ a }}{{ b }}>{% endmacro %}{% macro v() %}{{ s }}{% endmacro %}{% set z = 9 %}\n"
    templates/n.j2: "{{ n }}"
    templates/native.j2: "{{ l }}\n"
    templates/noctx.j2: "{% from \"mac.j2\" import v %}{{ v() }}\n"
    templates/none.j2: "{% if false %}x{% endif %}\n"
    templates/t.j2: "n={{ n }}\n"
    templates/undef.j2: "{{ nope }}\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: "{{ lookup('file', 'a.txt') }}"}
          - debug: {msg: "{{ lookup('file', 'a.txt', lstrip=true, rstrip=false) }}"}
          - debug: {msg: "{{ lookup('file', 'a.txt', 'b.txt') }}"}
          - debug: {msg: "{{ lookup('file', 'a.txt', 'b.txt', wantlist=true) }}"}
          - debug: {msg: "{{ lookup('file', ['a.txt', 'b.txt']) }}"}
          - debug: {msg: "{{ lookup('file', 'zz') }}"}
          - debug: {msg: "{{ lookup('file', 'zz', errors='ignore') }}"}
          - debug: {msg: "{{ query('file', 'zz', errors='warn') }}"}
          - debug: {msg: "{{ lookup('file', 'sub') }}"}
          - debug: {msg: "{{ lookup('file', '') }}"}
          - debug: {msg: "{{ lookup('file', nothing) }}"}
          - debug: {msg: "{{ lookup('file', 5) }}"}
          - debug: {msg: "{{ lookup('file') }}"}
          - debug: {msg: "{{ lookup('file', 'b.txt', zz=1) }}"}
          - debug: {msg: "{{ lookup('file', '/dev/null') }}"}
          - debug: {msg: "{{ lookup('unvault', 'b.txt') }}"}
          - debug: {msg: "{{ lookup('list') }}"}
          - debug: {msg: "{{ lookup('list', 1, 2) }}"}
          - debug: {msg: "{{ lookup('list', 'a', 2) }}"}
          - debug: {msg: "{{ lookup('list', l) }}"}
          - debug: {msg: "{{ lookup('list', []) }}"}
          - debug: {msg: "{{ q('list', l, wantlist=false) }}"}
          - debug: {msg: "{{ lookup('list', nothing) }}"}
          - debug: {msg: "{{ lookup('items', l, [[1]], 'a') }}"}
          - debug: {msg: "{{ q('indexed_items', l, [[1]]) }}"}
          - debug: {msg: "{{ q('nested', l[:2], words[:2]) }}"}
          - debug: {msg: "{{ q('nested', [[1, 2]], [3]) }}"}
          - debug: {msg: "{{ q('nested', 'ab', [1]) }}"}
          - debug: {msg: "{{ q('nested', 'l', [1]) }}"}
          - debug: {msg: "{{ q('nested', d, [1]) }}"}
          - debug: {msg: "{{ q('nested', 5, [1]) }}"}
          - debug: {msg: "{{ q('nested', [], l) }}"}
          - debug: {msg: "{{ q('nested') }}"}
          - debug: {msg: "{{ q('together', l, [1]) }}"}
          - debug: {msg: "{{ q('together', 'ab', [[1, 2]]) }}"}
          - debug: {msg: "{{ q('together', d, l) }}"}
          - debug: {msg: "{{ q('together', 5, l) }}"}
          - debug: {msg: "{{ q('together') }}"}
          - debug: {msg: "{{ q('dict', d) }}"}
          - debug: {msg: "{{ lookup('dict', {'a': 1}) }}"}
          - debug: {msg: "{{ q('dict', [d]) }}"}
          - debug: {msg: "{{ q('dict', {'a': 1}, {'b': 2}) }}"}
          - debug: {msg: "{{ q('dict', nothing) }}"}
          - debug: {msg: "{{ q('random_choice', 1) }}"}
          - debug: {msg: "{{ q('random_choice') }}"}
          - debug: {msg: "{{ q('subelements', people, 'k', {'skip_missing': true}) }}"}
          - debug: {msg: "{{ q('subelements', people, 'k', skip_missing=true) }}"}
          - debug: {msg: "{{ q('subelements', people, 'k') }}"}
          - debug: {msg: "{{ q('subelements', [people, 'k', {'skip_missing': true}]) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': {'b': [1]}}, {'a': 1}, {'skipped': true}], 'a.b', {'skip_missing': 'yes'}) }}"}
          - debug: {msg: "{{ q('subelements', {'x': {'a': [1]}}, 'a') }}"}
          - debug: {msg: "{{ q('subelements', [{'a': 1}], 'a', {'skip_missing': true}) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': [1]}], 'a', {'zz': true}) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': [1]}], 'a', 'zz') }}"}
          - debug: {msg: "{{ [q('subelements', people[:1], 'k'), people[0]] }}"}
          - debug: {msg: "{{ q('sequence', '3') }}"}
          - debug: {msg: "{{ q('sequence', 3) }}"}
          - debug: {msg: "{{ q('sequence', '2-8/3:h%02d') }}"}
          - debug: {msg: "{{ q('sequence', 'start=0x0a end=0x0c format=%x') }}"}
          - debug: {msg: "{{ q('sequence', '0x0a-0x0c') }}"}
          - debug: {msg: "{{ q('sequence', 'start=010 end=012') }}"}
          - debug: {msg: "{{ q('sequence', '08-10') }}"}
          - debug: {msg: "{{ q('sequence', 'start=5 end=1 stride=-2') }}"}
          - debug: {msg: "{{ q('sequence', 'start=5 end=1') }}"}
          - debug: {msg: "{{ q('sequence', 'start=1 end=0') }}"}
          - debug: {msg: "{{ q('sequence', 'start=1 end=5 stride=-1') }}"}
          - debug: {msg: "{{ q('sequence', 'count=0') }}"}
          - debug: {msg: "{{ q('sequence', 'start=0 count=0') }}"}
          - debug: {msg: "{{ q('sequence', 'count=-1') }}"}
          - debug: {msg: "{{ q('sequence', 'count=3 stride=2 start=4') }}"}
          - debug: {msg: "{{ q('sequence', 'count=3 stride=-1 start=4') }}"}
          - debug: {msg: "{{ q('sequence', 'count=1 stride=0') }}"}
          - debug: {msg: "{{ q('sequence', 'start=1 end=1 stride=0') }}"}
          - debug: {msg: "{{ q('sequence', 'start=-2 end=0') }}"}
          - debug: {msg: "{{ q('sequence', 'count=2 end=3') }}"}
          - debug: {msg: "{{ q('sequence', 'start=1') }}"}
          - debug: {msg: "{{ q('sequence', 'zz=1 end=2') }}"}
          - debug: {msg: "{{ q('sequence', 'end=2 zz') }}"}
          - debug: {msg: "{{ q('sequence', 'end=a') }}"}
          - debug: {msg: "{{ q('sequence', 'end=2.0') }}"}
          - debug: {msg: "{{ q('sequence', 'end=2 format=a') }}"}
          - debug: {msg: "{{ q('sequence', 'end=2 format=%d%%') }}"}
          - debug: {msg: "{{ q('sequence', 'end=2 format=%z') }}"}
          - debug: {msg: "{{ q('sequence', start=2, end=4) }}"}
          - debug: {msg: "{{ q('sequence', 'start=2', end=4) }}"}
          - debug: {msg: "{{ q('sequence', 'start=2 end=3', 'end=3') }}"}
          - debug: {msg: "{{ q('sequence') }}"}
          - debug: {msg: "{{ lookup('env', 'ZZ', default=5) }}"}
          - debug: {msg: "{{ lookup('env', 'ZZ', default=none) }}"}
          - debug: {msg: "{{ lookup('env', nope) | default('D') }}"}
          - debug: {msg: "{{ lookup('env', '') }}"}
          - debug: {msg: "{{ q('vars', 'n', 'lref') }}"}
          - debug: {msg: "{{ q('vars', 5) }}"}
          - debug: {msg: "{{ q('vars', 'zz', default='') }}"}
          - debug: {msg: "{{ q('vars', 'd.a') }}"}
          - debug: {msg: "{{ q('varnames', '(') }}"}
          - debug: {msg: "{{ q('varnames', 5) }}"}
          - debug: {msg: "{{ lookup('pipe', 'pwd; echo \" a \"; echo') }}"}
          - debug: {msg: "{{ lookup('pipe', 'exit 3') }}"}
          - debug: {msg: "{{ lookup('pipe', 'cat') }}"}
          - debug: {msg: "{{ lookup('pipe', 'echo \"{{ n }}\"') }}"}
          - debug: {msg: "{{ lookup('pipe', 'echo a >&2') }}"}
          - debug: {msg: "{{ q('lines', 'printf \"a\\n\\nb \\r\\n\"') }}"}
          - debug: {msg: "{{ q('lines', 'true') }}"}
          - debug: {msg: "{{ lookup('lines', 'false') }}"}
          - debug: {msg: "{{ q('fileglob', '*.txt') | sort }}"}
          - debug: {msg: "{{ q('fileglob', 'sub/*') }}"}
          - debug: {msg: "{{ q('fileglob', 'files/sub/*') }}"}
          - debug: {msg: "{{ q('fileglob', '*/c.txt') }}"}
          - debug: {msg: "{{ q('fileglob', 'zz/*') }}"}
          - debug: {msg: "{{ q('fileglob', 'vars.y*') }}"}
          - debug: {msg: "{{ lookup('fileglob', 'zz*') }}"}
          - debug: {msg: "{{ q('first_found', 'zz', 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', ['zz', ['b.txt']]) }}"}
          - debug: {msg: "{{ q('first_found', 'zz,b.txt') }}"}
          - debug: {msg: "{{ q('first_found', 'zz;b.txt') }}"}
          - debug: {msg: "{{ q('first_found', 'zz, b.txt') }}"}
          - debug: {msg: "{{ q('first_found', 'zz') }}"}
          - debug: {msg: "{{ q('first_found', 'zz', skip=true) }}"}
          - debug: {msg: "{{ lookup('first_found', 'zz', skip=true) }}"}
          - debug: {msg: "{{ lookup('first_found', 'zz', errors='ignore') }}"}
          - debug: {msg: "{{ q('first_found', 't.j2', skip=true) }}"}
          - debug: {msg: "{{ q('first_found', 'sub') }}"}
          - debug: {msg: "{{ q('first_found', 'c.txt', paths=['zz', 'sub']) }}"}
          - debug: {msg: "{{ q('first_found', 'c.txt', paths='zz:sub') }}"}
          - debug: {msg: "{{ q('first_found', files=['c.txt', 'b.txt'], paths=['.', 'sub']) }}"}
          - debug: {msg: "{{ q('first_found', files='zz, b.txt') }}"}
          - debug: {msg: "{{ q('first_found', 'zz', files=['b.txt'], skip=true) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['c.txt'], 'paths': ['sub']}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': 'zz, b.txt'}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz'], 'skip': true}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz']}, skip=true) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['c.txt']}, paths=['sub']) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz'], 'skip': true}, {'files': ['zz']}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz'], 'paths': ['sub']}, {'files': ['c.txt']}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz'], 'paths': ['sub']}, 'c.txt') }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['zz'], 'skip': true}, 'zz') }}"}
          - debug: {msg: "{{ q('first_found', {'files': [nope, 'b.txt'], 'paths': [nope, 'files']}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['b.txt'], 'paths': [nope]}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['b.txt'], 'paths': nope}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': nope, 'skip': true}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': [['b.txt']]}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['b.txt'], 'zz': 1}) }}"}
          - debug: {msg: "{{ q('first_found', nope, 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', [nope, 'b.txt']) }}"}
          - debug: {msg: "{{ q('first_found', nope) }}"}
          - debug: {msg: "{{ q('first_found', bad, 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', omit, 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', nothing, 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', '', 'b.txt') }}"}
          - debug: {msg: "{{ q('first_found', 5) }}"}
          - debug: {msg: "{{ q('first_found', {'files': [5, nothing, 'b.txt']}) }}"}
          - debug: {msg: "{{ q('first_found', [], skip=true) }}"}
          - debug: {msg: "{{ q('first_found', ['{{ nope }}', '{{ \"b\" }}.txt']) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['{{ \"b\" }}.txt']}) }}"}
          - debug: {msg: "{{ q('csvfile', 'k', 'k 2', 'zz') }}"}
          - debug: {msg: "{{ q('csvfile', 'k col=2', 'k 2') }}"}
          - debug: {msg: "{{ q('csvfile', 'a file=c.csv delimiter=, col=2') }}"}
          - debug: {msg: "{{ q('csvfile', 'b', file='c.csv', delimiter=',', col=2) }}"}
          - debug: {msg: "{{ q('csvfile', '2', file='c.csv', delimiter=',', col=0, keycol=1) }}"}
          - debug: {msg: "{{ q('csvfile', 2, file='c.csv', delimiter=',', col=0, keycol=1) }}"}
          - debug: {msg: "{{ q('csvfile', 'zz', default='D') }}"}
          - debug: {msg: "{{ q('csvfile', 'zz default=D') }}"}
          - debug: {msg: "{{ q('csvfile', 'zz', default=[1, 2]) }}"}
          - debug: {msg: "{{ lookup('csvfile', 'zz') }}"}
          - debug: {msg: "{{ q('csvfile', 'k zz=1') }}"}
          - debug: {msg: "{{ q('csvfile', 'col=1') }}"}
          - debug: {msg: "{{ q('csvfile', 'k', file='zz') }}"}
          - debug: {msg: "{{ q('csvfile', 'k', delimiter='\\t') }}"}
          - debug: {msg: "{{ q('csvfile', 'k delimiter=\\t') }}"}
          - debug: {msg: "{{ q('ini', 'k', 'KEY', 'p', 'zz') }}"}
          - debug: {msg: "{{ q('ini', 'p', interpolation=false) }}"}
          - debug: {msg: "{{ q('ini', 'key', 'Key', case_sensitive=true) }}"}
          - debug: {msg: "{{ q('ini', 'user section=s') }}"}
          - debug: {msg: "{{ q('ini', 'user section=s', 'user2') }}"}
          - debug: {msg: "{{ q('ini', 'my key section=s') }}"}
          - debug: {msg: "{{ q('ini', 'my key', section='s') }}"}
          - debug: {msg: "{{ q('ini', 'section=s user') }}"}
          - debug: {msg: "{{ q('ini', 'user.* section=s re=true') }}"}
          - debug: {msg: "{{ q('ini', 'user section=s re=False') }}"}
          - debug: {msg: "{{ q('ini', 'zz section=s default=a b') }}"}
          - debug: {msg: "{{ q('ini', 'zz', default=none) }}"}
          - debug: {msg: "{{ q('ini', 'zz', default=5) }}"}
          - debug: {msg: "{{ q('ini', 'k', section='zz') }}"}
          - debug: {msg: "{{ q('ini', 'k zz=1') }}"}
          - debug: {msg: "{{ q('ini', 'a.b type=properties file=p.properties', 'c') }}"}
          - debug: {msg: "{{ q('ini', 'k', file='zz') }}"}
          - debug: {msg: "{{ q('ini', 'k', file='b.txt') }}"}
          - debug: {msg: "{{ lookup('template', 't.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'native.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'native.j2', convert_data=false) }}"}
          - debug: {msg: "{{ lookup('template', 'n.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'json.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'empty.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'none.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'inc.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'imp.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'noctx.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'ctx.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'kid.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'hdr.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'crlf.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'crlf2.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'bom.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'alt.j2', variable_start_string='<<', variable_end_string='>>') }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', variable_start_string='<<', variable_end_string='>>') }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', template_vars={'n': l}) }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', template_vars={'n': '{{ s }}'}) }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', template_vars={'n': 1, 'z': nope}) }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', template_vars=ud) }}"}
          - debug: {msg: "{{ lookup('template', 'native.j2', template_vars={'l': selfd}) }}"}
          - debug: {msg: "{{ lookup('template', 't.j2', 'n.j2') }}"}
          - debug: {msg: "{{ lookup('template', 'zz') }}"}
          - debug: {msg: "{{ lookup('template', 'files/a.txt') }}"}
          - debug: {msg: "{% for n in [1] %}{{ lookup('template', 't.j2') }}{% endfor %}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null seed=a length=5 chars=digits') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null seed=a chars=ab,,c') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a', chars='ab,,c') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a', chars='digits, ab') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a', chars=['punctuation', 'é'], length='8') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed=5) }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='') | length }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null zz=1') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', encrypt='md5_crypt') | length }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', encrypt='md5_crypt', seed='a') == lookup('password', '/dev/null', encrypt='md5_crypt', seed='a') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', encrypt='zz') }}"}
          - debug: {msg: "{{ lookup('password', 'files/b.txt') }}"}
          - debug: {msg: "{{ q('inventory_hostnames', 'all') }}"}
          - debug: {msg: "{{ q('inventory_hostnames', 'localhost') }}"}
- name: with-loops
  args: *run
  files:
    hosts: "a ansible_connection=local\n"
    password: "pw\n"
    vars.yml: *vars
    files/a.txt: " hello {{ n }} \n\n"
    files/b.txt: "b\n"
    files/sub/c.txt: "c\n"
    templates/native.j2: "{{ l }}\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars_files: [vars.yml]
        tasks:
          - debug: {msg: "{{ item }}"}
            with_items: "{{ l }}"
          - debug: {msg: "{{ item }}"}
            with_items: [[1, [2]], "{{ l }}", x]
          - debug: {msg: "{{ item }}"}
            with_items: abc
          - debug: {msg: "{{ item }}"}
            with_items: 5
          - debug: {msg: "{{ item }}"}
            with_items: "{{ d }}"
          - debug: {msg: "{{ item }}"}
            with_items: {a: 1}
          - debug: {msg: "{{ item }}"}
            with_items: "{{ nothing }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ e }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ nope }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ ul }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ ol }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ omit }}"
          - debug: {msg: "{{ item }}"}
            with_items: [1, "{{ omit }}"]
          - debug: {msg: "{{ item }}"}
            with_items: "{{ range(2) }}"
          - debug: {msg: "{{ item }}"}
            with_items: ["{{ range(2) }}"]
          - debug: {msg: "{{ item }}"}
            with_items: "{{ (1, 2) }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ d.keys() }}"
          - debug: {msg: "{{ item }}"}
            with_items: "{{ l | zip(l) }}"
          - debug: {msg: "{{ item }}"}
            with_items: ["{{ unsafe }}"]
          - debug: {msg: "{{ item }}"}
            with_items: " {{ l }} "
          - debug: {msg: "{{ item }}"}
            with_items: " abc "
          - debug: {msg: "{{ item }}"}
            with_list: [[1], 2]
          - debug: {msg: "{{ item }}"}
            with_list: abc
          - debug: {msg: "{{ item }}"}
            with_list: "{{ d }}"
          - debug: {msg: "{{ item }}"}
            with_dict: "{{ d }}"
          - debug: {msg: "{{ item }}"}
            with_dict: {a: "{{ n }}"}
          - debug: {msg: "{{ item }}"}
            with_dict: [{a: 1}, {b: 2}]
          - debug: {msg: "{{ item }}"}
            with_dict: "{{ od }}"
          - debug: {msg: "{{ item }}"}
            with_dict: "{{ {} }}"
          - debug: {msg: "{{ item }}"}
            with_dict: "{{ nothing }}"
          - debug: {msg: "{{ item }}"}
            with_dict: []
          - debug: {msg: "{{ item }}"}
            with_nested: ["{{ l }}", [a]]
          - debug: {msg: "{{ item }}"}
            with_nested: [l, [a]]
          - debug: {msg: "{{ item }}"}
            with_nested: ["{{ nope }}", [a]]
          - debug: {msg: "{{ item }}"}
            with_nested: ["{{ range(2) }}", [a]]
          - debug: {msg: "{{ item }}"}
            with_nested: ["{{ d }}", [a]]
          - debug: {msg: "{{ item }}"}
            with_together: ["{{ l }}", [a]]
          - debug: {msg: "{{ item }}"}
            with_indexed_items: "{{ l }}"
          - debug: {msg: "{{ item }}"}
            with_indexed_items: abc
          - debug: {msg: "{{ item }}"}
            with_subelements: ["{{ people }}", k, {skip_missing: true}]
          - debug: {msg: "{{ item }}"}
            with_sequence: start=1 end={{ n }}
          - debug: {msg: "{{ item }}"}
            with_sequence: 3
          - debug: {msg: "{{ item }}"}
            with_sequence: {start: 1, end: 2}
          - debug: {msg: "{{ item }}"}
            with_sequence: "{{ n }}"
          - debug: {msg: "{{ item }}"}
            with_first_found: [zz, "{{ nope }}", b.txt]
          - debug: {msg: "{{ item }}"}
            with_first_found: "{{ nope }}"
          - debug: {msg: "{{ item }}"}
            with_first_found: [{files: [zz], skip: true}]
          - debug: {msg: "{{ item }}"}
            with_first_found: {files: ["{{ nope }}", b.txt]}
          - debug: {msg: "{{ item }}"}
            with_first_found: [{files: [b.txt], paths: ["{{ nope }}"]}]
          - debug: {msg: "{{ item }}"}
            with_fileglob: sub/*
          - debug: {msg: "{{ item }}"}
            with_file: [a.txt]
          - debug: {msg: "{{ item }}"}
            with_lines: echo a
          - debug: {msg: "{{ item }}"}
            with_template: native.j2
          - debug: {msg: "{{ item }}"}
            with_vars: [n, zz]
          - debug: {msg: "{{ item }}"}
            with_random_choice: [1]
