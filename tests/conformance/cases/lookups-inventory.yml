- name: key-value-arguments
  args: -i a, -c local site.yml
  files:
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: msg="a 'b' \"c\" d"
          - debug: msg='a  b'c' d'
          - debug: msg="ends with \\" x"
          - debug: msg=\x41\u00e9\N{BULLET}\t\q\101z
          - debug: msg=a=b\=c
          - debug: msg={{ [1,  2] | join(' ') }}{% if 1 %}y{% endif %}{# a b #}
          - debug: msg={{ {'a':{'b':1}}.a.b}}
          - debug: msg=}}
          - debug: msg=""
          - debug: "msg='one\n  two'"
          - debug: "msg={{ 1 \\\n + 2 }}"
          - debug: "msg='one \\\n two'"
          - debug: "verbosity=0 \\ \n  msg=continued"
          - {shell: "  :  a=1   b\\=2 \\n chdir=/  =c  ", register: r1}
          - {shell: "\n: one \\\n  two\n\n  : \\ three\n: four\n", register: r2}
          - {shell: "chdir=/\n: 'a\n b' creates=none\n: c\tchdir=/none", register: r3}
          - {shell: ": \"a \\\n b\" it\\'s {{ 'x' \\\n}} \\\n", register: r4}
          - debug: {msg: "{{ [r1.cmd, r2.cmd, r3.cmd, r4.cmd] }}"}
- name: extra-vars-forms
  args:
    - -i a, site.yml -e '' -e 'x=1 y="a b"' -e '{"z":[1]}' -e @vars.yml
    - -i a, site.yml -e 'x=1 loose words'
    - -i a, site.yml -e ' {"x":1}'
    - -i a, site.yml -e ./vars.yml
    - -i a, site.yml -e .x=1
    - -i a, site.yml -e '[1]'
    - -i a, site.yml -e @empty.yml
    - -i a, site.yml -e 'x="open'
  files:
    vars.yml: "x: 2\n"
    empty.yml: ""
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - debug: {msg: "{{ [x | default('-'), y | default('-'), z | default('-'), _raw_params | default('-')] }}"}
- name: addresses-and-ranges
  args: -i inv -i 'l1:22,[l2]:23,l[1:2]:24,[::9]:25,l3_:26,[l4:27]:28' site.yml
  files:
    inv/01: |
      [ports]
      name:22
      10.0.0.1:23
      "[fe80::1]:24"
      fe80::25
      "[boxed]:26"
      é.example:27
      under_:28
      -dash:29
      a..b:30
      word:x
      zero:0
      r[1:2].[a:b]:31
      "[10.1.[1:2].1]:32"
    inv/02: "[padded]\np[08:10]\nq[:2]\ns[0:10:5]\nt[3:1]\nu[y:B]\nv[a:e:2]\nw[-1:1]\nx[3:1:-1]\n"
    inv/03: "[widths]\nbefore\nh[01:100]\nafter\n"
    inv/04: "[letters]\nh[c:a]\n"
    inv/05: "[mixed]\nh[a:3]\n"
    inv/06: "[no_end]\nh[1:]\n"
    inv/07: "[no_step]\nh[1:3:0]\n"
    inv/08: "[four]\nh[1:2:3:4]\n"
    inv/09: "[colon]\nh:\n"
    inv/10: "[words]\nm[ab:cd]\n"
    inv/11: "[empty_step]\nn[1:2:]\n"
    inv/12: "[letters_down]\no[a:c:-1]\no[c:c:-1]\n"
    inv/13: "[hex]\nfe80::[1:2]\n"
    inv/14: "[padded_end]\ny[1:03]\n"
    site.yml: |
      - hosts: localhost
        gather_facts: false
        tasks:
          - debug: {var: groups}
          - debug: {msg: "{{ groups.all | map('extract', hostvars) | map(attribute='ansible_port', default='-') }}"}
          - debug: {msg: "{{ groups.all | map('extract', hostvars) | map(attribute='v', default='-') }}"}
- name: ini-sections-in-any-order
  args: -i inv site.yml
  files:
    inv/01: |
      [late:vars]
      v=late
      [top:children] # a comment
      late # another
      early
      later
      [early]
      e1
      [other:children]
      later
      [later:children]
      [late]#tight
      l1
      [top:hosts]
      t1
    inv/02: "[known:children]\nearly\n[early:vars]\nv=from-another-file\n"
    inv/03: "[kept]\nk1\n[orphan:vars]\nv=1\n[kept]\nk2\n"
    inv/04: "[parent:children]\nnever\nkept\n[also]\nk3\n"
    inv/05: "[before]\nb1\n[bad name]\nb2\n"
    inv/06: "[loop_a:children]\nloop_b\n[loop_b:children]\nloop_a\n[unread]\nu1\n"
    inv/07: "[only_vars:vars]\nv=2\n[holder:children]\nonly_vars\n[only_vars]\no1\n"
    inv/08: "[waits:children]\nvars_only\n[vars_only:vars]\nv=3\n"
    inv/09: "[kinds]\nc1\n[kinds:other]\nc2\n"
    inv/10: "[semi] ; not a comment\n"
    inv/11: "[tight:children]\nearly#x\n"
    inv/12: "[words]\nw1 v=1 loose\nw2\n"
    site.yml: |  # Ansible's order of hosts two levels below a group changes from run to run
      - hosts: localhost
        gather_facts: false
        tasks:
          - debug: {msg: "{{ groups | dict2items | rejectattr('key', 'eq', 'all') | items2dict }}"}
          - debug: {msg: "{{ groups.all | sort }}"}
          - debug: {msg: "{{ groups.all | sort | map('extract', hostvars) | map(attribute='v', default='-') }}"}
- name: host-pattern-terms
  args: -i hosts site.yml
  files:
    hosts: "solo\nfe80::1\nweb.x\n[web]\nw1\nw2\nw3\n[db]\nd1\nw1\n[empty]\n[w.y]\nd2\n"
    site.yml: |
      - hosts: localhost
        gather_facts: false
        tasks:
          - debug: {msg: "{{ q('inventory_hostnames', item) }}"}
            ignore_errors: true
            loop: ["web[1:]", "web[1:1]", "web[2:0]", "web[0:0]", "web[0-1]", "web[1-]", "web[-2]", "web[-2:]", "web[:1]",
                   "web[1:9]", "web[9:]", "empty[0]", "w[12]", "w[1:2]", "w*[1]", "web[0]:db[0]", "web[0][0]", "~w[12]", "~(db|so)",
                   "web*", "w.y", "web db", "web:!w1:&all", " web , !db ", "fe80::1", "fe80::1,solo", "solo:22", "web]db",
                   "web[db", "!web", "&db", "127.0.0.1", "db;web"]
- name: seeded-passwords
  args: -i a, site.yml
  files:
    kept: "secret salt=abcdefgh\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: {msg: "{{ lookup('password', '/dev/null seed=s chars=' ~ item) }}"}
            loop: ["x,,", ",,x", "x,,y", "x,,,y", "x,,y,,z", "x,,,,y", "x,", ",x", ",,", "digits,,", "xx,y", "'x, y'", "", "punctuation"]
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='s', chars=item) }}"}
            loop: ["x,,", "x,,y", "x, y", [x, ",", y], [digits, x], "digits,x"]
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='s', chars=[]) }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='s', chars=[1, 2]) }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null chars=,', seed='s') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null', seed=5, length='4') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null seed=s', seed='t', length=9, chars='x', encrypt='md5_crypt') }}"}
          - debug: {msg: "{{ q('password', '/dev/null length=3 seed=t', '/dev/null', seed='s') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null chars=ascii_letters,,', seed='s') == lookup('password', '/dev/null chars=ascii_letters,, seed=s') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null length=0') }}"}
          - debug: {msg: "{{ lookup('password', '/dev/null seed=') == lookup('password', '/dev/null seed=') }}"}
          - debug: {msg: "{{ lookup('password', 'out/two words seed=s') }}"}
          - debug: {msg: "{{ lookup('password', 'out/a length=3 b') }}"}
          - debug: {msg: "{{ lookup('password', 'out/a zz=3') }}"}
          - debug: {msg: "{{ [lookup('password', 'kept'), lookup('password', 'kept encrypt=sha256_crypt')] }}"}
- name: lookup-corners
  args: -i a, site.yml
  files:
    files/ansible.ini: "[global]\nk=v\nmy key=sp\nempty=\n[a b]\nk=w\n[DEFAULT]\nd=inherited\n"
    files/p.properties: "a=1\n[more]\nb=2\n"
    files/ansible.csv: "k\tv1\tv2\nk\tsecond\nshort\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: {msg: "{{ q('ini', 'my key section=global', 'k section=a b', 'd', 'zz default=x y') }}"}
          - debug: {msg: "{{ q('ini', 'empty', ' k ', 'zz') }}"}
          - debug: {msg: "{{ q('ini', '. re=true') }}"}
          - debug: {msg: "{{ q('ini', 'a', 'b', type='properties', file='p.properties', section='more') }}"}
          - debug: {msg: "{{ q('ini', 'section=global k') }}"}
          - debug: {msg: "{{ q('ini', 'zz default=a=b') }}"}
          - debug: {msg: "{{ q('ini', 'zz default=a other=b') }}"}
          - debug: {msg: "{{ q('ini', 'k other=b') }}"}
          - debug: {msg: "{{ q('csvfile', 'k col=-1', 'k col=0') }}"}
          - debug: {msg: "{{ q('csvfile', 'short') }}"}
          - debug: {msg: "{{ q('csvfile', 'v1 keycol=1 col=0') }}"}
          - debug: {msg: "{{ q('sequence', 'start=9 count=3 stride=-2', 'start=9 count=1 stride=-1') }}"}
          - debug: {msg: "{{ q('sequence', 'count=-2 stride=-1') }}"}
          - debug: {msg: "{{ q('sequence', 'count=-1 stride=-1') }}"}
          - debug: {msg: "{{ q('sequence', '2:a=%d', '1-4/2', '2:%s x') }}"}
          - debug: {msg: "{{ q('sequence', '1e1') }}"}
          - debug: {msg: "{{ q('sequence', '3-1/-1') }}"}
          - debug: {msg: "{{ q('subelements', [{'skipped': 0, 'a': [1]}, {'skipped': false, 'a': [2]}], 'a') }}"}
          - debug: {msg: "{{ q('subelements', {'skipped': true, 'x': {'a': [1]}}, 'a') }}"}
          - debug: {msg: "{{ q('subelements', [{'a': {'b': [1, 2], 'c': 3}}], 'a.b') }}"}
          - debug: {msg: "{{ q('subelements', [{'a': none}], 'a', {'skip_missing': true}) }}"}
- name: lookup-options
  args: -i a, site.yml
  files:
    kept: "secret\n"
    salted: "secret salt=abcdefgh ident=2a\n"
    files/ansible.ini: "[global]\nk=v\n"
    files/bare.ini: "[global]\nflag\n"
    files/ansible.csv: "k\tv1\tv2\n"
    files/b.txt: " b \n"
    files/sub/c.txt: "c\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: {msg: "{{ lookup('password', '/dev/null seed=a chars=' ~ item) }}"}
            loop: ["x,,", "ascii_letters,digits,,", "digits,,,hexdigits", "abc,,", "x,,y,x", "whitespace"]
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a', chars=item) }}"}
            loop: ["digits,,", ",,", ["x,,"], ["x,,", y], ["digits,x"], [x, "", y], [" x"], "'a',b", "", 12]
          - debug: {msg: "{{ lookup('password', '/dev/null', seed=item) }}"}
            loop: [0, "0", 1.5, true]
          - debug: {msg: "{{ lookup('password', '/dev/null', seed='a', length=none, chars=none) }}"}
          - debug: {msg: "{{ lookup('password', 'kept length=x') }}"}
          - debug: {msg: "{{ lookup('password', 'kept', length='x') }}"}
          - debug: {msg: "{{ lookup('password', 'kept', encrypt=false) }}"}
          - debug: {msg: "{{ lookup('password', 'kept encrypt=') }}"}
          - debug: {msg: "{{ lookup('password', 'salted') }}"}
          - debug: {msg: "{{ lookup('password', 'salted encrypt=md5_crypt') }}"}
          - debug: {msg: "{{ lookup('password', 'salted encrypt=md5_crypt ident=2b') }}"}
          - debug: {msg: "{{ lookup('password', 'salted ident=2b') }}"}
          - debug: {msg: "{{ q('sequence', end=2, start=none, format=none) }}"}
          - debug: {msg: "{{ q('sequence', end=2, zz=1) }}"}
          - debug: {msg: "{{ q('sequence', 'count=2 start=5 stride=-3') }}"}
          - debug: {msg: "{{ q('sequence', 'start=1 end=0 stride=2') }}"}
          - debug: {msg: "{{ q('sequence', 'count=0 format=a') }}"}
          - debug: {msg: "{{ q('sequence', '3:%d/%%') }}"}
          - debug: {msg: "{{ q('sequence', '2:a-%d/b:c') }}"}
          - debug: {msg: "{{ q('sequence', '2:') }}"}
          - debug: {msg: "{{ q('sequence', ' 2') }}"}
          - debug: {msg: "{{ q('sequence', '-2') }}"}
          - debug: {msg: "{{ q('sequence', '2.0') }}"}
          - debug: {msg: "{{ q('sequence', '', end=2) }}"}
          - debug: {msg: "{{ q('sequence', '2', start=0, format='n%d') }}"}
          - debug: {msg: "{{ q('ini', 'flag', file='bare.ini', allow_none=true) }}"}
          - debug: {msg: "{{ q('ini', 'flag file=bare.ini allow_no_value=yes') }}"}
          - debug: {msg: "{{ q('ini', 'K case_sensitive=true') }}"}
          - debug: {msg: "{{ q('ini', 'K', case_sensitive='false') }}"}
          - debug: {msg: "{{ q('ini', 'k', type='zz') }}"}
          - debug: {msg: "{{ q('ini', 'zz', default=[1, 2]) }}"}
          - debug: {msg: "{{ q('ini', 'k', section=none, re='maybe') }}"}
          - debug: {msg: "{{ q('ini', 'zz default=a  b section=global') }}"}
          - debug: {msg: "{{ q('csvfile', 'k', col='2.0', delimiter=none) }}"}
          - debug: {msg: "{{ q('csvfile', 'zz', col='x') }}"}
          - debug: {msg: "{{ q('csvfile') }}"}
          - debug: {msg: "{{ q('file', 'b.txt', lstrip='maybe', rstrip=none) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': [1]}], 'a', {}) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': [1]}], 'b', {'skip_missing': 'maybe'}) }}"}
          - debug: {msg: "{{ q('subelements', [{'a': {'b': []}}, {'a': [1]}], 'a.b', {'skip_missing': true}) }}"}
          - debug: {msg: "{{ q('first_found', {'files': ['c.txt'], 'paths': 'zz;files/sub'}) }}"}
          - debug: {msg: "{{ q('first_found', 'c.txt', {'files': ['b.txt'], 'paths': 'files'}, paths=['files/sub']) }}"}
          - debug: {msg: "{{ q('first_found', 'files/b.txt', 5) }}"}
