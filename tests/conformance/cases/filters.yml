- name: corners-of-filters-tests-and-headers
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        vars:
          nl: "\n"
          ml: "a\nb\n"
          gaps: "a\n\n \nb\n\n"
          hashes: "a # \n# \nb # "
          low: {"l": [1, 2, 2], "d": {"l": [1], "x": 1}, "a": 1}
          high: {"z": 0, "d": {"l": [3, 1]}, "l": [2, 3]}
          people: [{"n": "x", "t": "red", "k": [1, 2]}, {"n": "y", "t": "blue", "k": []}, {"n": "z", "t": "red"}]
        tasks:
          - debug: {msg: "{{ ['plain', 'c', 'cblock', 'erlang', 'xml'] | map('extract', {'plain': ml | comment, 'c': ml | comment('c'), 'cblock': ml | comment('cblock'), 'erlang': ml | comment('erlang'), 'xml': ml | comment('xml')}) }}"}
          - debug: {msg: "{{ ['' | comment, nl | comment, gaps | comment, gaps | comment(decoration='; '), gaps | comment(decoration=''), gaps | comment('xml', decoration='  ')] }}"}
          - debug: {msg: "{{ [ml | comment(prefix='', postfix=''), ml | comment(prefix=nl, postfix=nl), ml | comment(prefix='--', prefix_count='2', postfix_count=0), ml | comment(prefix_count=-1, postfix='=', postfix_count=3)] }}"}
          - debug: {msg: "{{ ['a|b||c' | comment(newline='|'), ml | comment(beginning='<', end='>'), ml | comment('cblock', beginning='', end=''), 'a' | comment(unknown=1), 'a' | comment(prefix=none)] }}"}
          - debug: {msg: "{{ 'a' | comment(postfix=none) }}"}
          - debug: {msg: "{{ [[nope] | bool | default('undefined'), {'a': nope} | bool | default('undefined')] }}"}
          - debug: {msg: '{{ hashes | comment }}'}
          - debug: {msg: "{{ 'a' | comment('perl') }}"}
          - debug: {msg: '{{ 5 | comment }}'}
          - debug: {msg: "{{ 'a' | comment(postfix_count='2') }}"}
          - debug: {msg: '{{ [''ab12'' | regex_search(''[0-9]''), ''ab'' | regex_search(''x''), ''ab'' | regex_search(''(a)(?P<n>b)(c)?'', ''\2'', ''\g<n>'', ''\0'', ''\3''), ''AB'' | regex_search(''b'', ignorecase=true), ml | regex_search(''^b'', multiline=true), 12 | regex_search(''2'', other=1)] }}'}
          - debug: {msg: '{{ [''ab'' | regex_search(''(a)(b)'', ''\1-\2''), ''ab'' | regex_search(''(?P<n>b)'', ''\g<n> x''), ''ab'' | regex_search(''x'', ''\9'')] }}'}
          - debug: {msg: '{{ ''ab'' | regex_search(''(a)'', ''\g<1>'') }}'}
          - debug: {msg: '{{ ''ab'' | regex_search(''(a)'', ''\2'') }}'}
          - debug: {msg: "{{ 'ab' | regex_search('x', '1') }}"}
          - debug: {msg: "{{ 'ab' | regex_search('(a)', true) }}"}
          - debug: {msg: '{{ [''a.b*[c]^$+?(d){e}|\ -'' | regex_escape, ''a.b*[c]^$+?(d){e}|\ -'' | regex_escape(''posix_basic''), 1.5 | regex_escape(re_type=''python'')] }}'}
          - debug: {msg: "{{ 'a' | regex_escape('posix_extended') }}"}
          - debug: {msg: "{{ ['http://u:p@H.example:81/a/b?q=1#f' | urlsplit, 'x' | urlsplit, '//h:1' | urlsplit('port'), 'a:b' | urlsplit(query='scheme')] }}"}
          - debug: {msg: "{{ 'http://h' | urlsplit('host') }}"}
          - debug: {msg: "{{ 'http://h:port/' | urlsplit('scheme') }}"}
          - debug: {msg: "{{ [{'b': [1, {}], 'a': 'é'} | to_nice_json, {'b': 1, 'a': 2} | to_nice_json(1, false), [1, 2] | to_nice_json(indent=none), {'a': 'é'} | to_nice_json(separators=[';', '='], ensure_ascii=false)] }}"}
          - debug: {msg: "{{ [{'b': [1], 'a': 'é'} | to_yaml, {'b': [1]} | to_yaml(true), {'b': {'c': [1]}} | to_nice_yaml(2, 9), {'b': [1]} | to_nice_yaml(default_flow_style=true), {'b': 1, 'a': 2} | to_nice_yaml(sort_keys=false)] }}"}
          - debug: {msg: "{{ [none | from_yaml, none | from_yaml_all, [1] | from_yaml, 5 | from_yaml_all, '' | from_yaml, '' | from_yaml_all, 'a: 1' | from_yaml_all] }}"}
          - debug: {msg: "{{ [[] | combine, [{'a': 1}] | combine([{'b': 2}], {'a': 3}), none | combine({'a': 1}, none, 'None'), 5 | combine, {'a': 1} | combine(list_merge='unknown')] }}"}
          - debug: {msg: "{{ ['replace', 'keep', 'append', 'prepend', 'append_rp', 'prepend_rp'] | map('extract', {'replace': low | combine(high), 'keep': low | combine(high, list_merge='keep'), 'append': low | combine(high, list_merge='append', recursive=true), 'prepend': low | combine(high, list_merge='prepend'), 'append_rp': low | combine(high, list_merge='append_rp', recursive=true), 'prepend_rp': low | combine(high, list_merge='prepend_rp', recursive=true)}) }}"}
          - debug: {msg: "{{ [low | combine(low, list_merge='append'), low | combine(low, high, list_merge='append'), {'a': {'x': 1}} | combine({'a': 1}, {'a': {'y': 1}}, recursive=true)] }}"}
          - debug: {msg: "{{ {'a': 1} | combine({'b': nope}) | default('undefined') }}"}
          - debug: {msg: "{{ {'a': 1} | combine({'a': 2}, list_merge='unknown') }}"}
          - debug: {msg: "{{ {'a': 1} | combine({'a': 2}, deep=true) }}"}
          - debug: {msg: "{{ {'a': 1} | combine(5) }}"}
          - debug: {msg: "{{ {'a': 1} | combine([[{'b': 1}]]) }}"}
          - debug: {msg: "{{ [[] | items2dict, [{'key': 1, 'value': 2}, {'key': 1, 'value': 3}] | items2dict, [['a', 'b']] | items2dict(0, 1), ['ab'] | items2dict(key_name=1, value_name=0)] }}"}
          - debug: {msg: "{{ {'key': 1, 'value': 2} | items2dict }}"}
          - debug: {msg: "{{ [{'key': 1}] | items2dict }}"}
          - debug: {msg: '{{ [1] | items2dict }}'}
          - debug: {msg: "{{ [{'key': [], 'value': 1}] | items2dict }}"}
          - debug: {msg: "{{ [people | rekey_on_member('n'), {'x': people[0]} | rekey_on_member('t'), people | rekey_on_member('t', 'overwrite'), [] | rekey_on_member('n')] }}"}
          - debug: {msg: "{{ people | rekey_on_member('t') }}"}
          - debug: {msg: "{{ people | rekey_on_member('k') }}"}
          - debug: {msg: "{{ people | rekey_on_member('n', duplicates='keep') }}"}
          - debug: {msg: "{{ '' | rekey_on_member('n') }}"}
          - debug: {msg: "{{ [['a']] | rekey_on_member(0) }}"}
          - debug: {msg: "{{ [people | subelements('k', true), {'x': {'a': {'b': [1]}}} | subelements('a.b'), [{'a.b': [[1]]}] | subelements(['a.b', 0]), [[1, 2]] | subelements([])] }}"}
          - debug: {msg: "{{ people | subelements('k') }}"}
          - debug: {msg: "{{ people | subelements('n', skip_missing=true) }}"}
          - debug: {msg: "{{ people | subelements('n.x', skip_missing=true) }}"}
          - debug: {msg: "{{ 'a' | subelements('k') }}"}
          - debug: {msg: '{{ [] | subelements(1) }}'}
          - debug: {msg: "{{ [[1, [none, 'null', ('None', [2])], range(2), 'ab', {'a': [1]}] | flatten, [[[[1]]], none] | flatten(1.5, false), [[[1]]] | flatten(true), [[1]] | flatten(-1), 'ab' | flatten, [1] | flatten('x')] }}"}
          - debug: {msg: "{{ [100 | random(seed='web1'), 100 | random(10, 7, 'web1'), 100 | random(seed=0), 100 | random(seed=''), 0 | random(9, -2, seed=1.5), 'abcdef' | random(seed=2), range(50) | random(0, 0, seed='x'), true | random] }}"}
          - debug: {msg: '{{ 0 | random }}'}
          - debug: {msg: '{{ 1.5 | random }}'}
          - debug: {msg: '{{ [] | random }}'}
          - debug: {msg: '{{ [1] | random(step=2) }}'}
          - debug: {msg: "{{ [range(9) | shuffle(seed='web1'), 'abcdef' | shuffle(seed=7), {'a': 1, 'b': 2, 'c': 3} | shuffle(seed=1.5), 5 | shuffle, none | shuffle] }}"}
          - debug: {msg: "{{ [['a', 'A', 'a'] | unique, ['a', 'A'] | unique(true), [[1], [1], 'a', 'A'] | unique, people | unique(attribute='t'), [{}, {}] | unique(case_sensitive=true)] }}"}
          - debug: {msg: '{{ [[1], [1]] | unique(false) }}'}
          - debug: {msg: "{{ [{'a': []}] | unique(attribute='a') }}"}
          - debug: {msg: "{{ [1000 | log(10), 8 | log(2), 1 | log, 9 | root, 27 | root(3), 16 | root('4'), 2 | pow(3)] }}"}
          - debug: {msg: '{{ -1 | root }}'}
          - debug: {msg: "{{ ['1' | human_to_bytes, '.5K' | human_to_bytes, '1.5 MB ' | human_to_bytes, '2 kilobyte' | human_to_bytes, '1Mb' | human_to_bytes(isbits=true), 3 | human_to_bytes('G'), '1b' | human_to_bytes, '2.5' | human_to_bytes] }}"}
          - debug: {msg: "{{ '1.' | human_to_bytes }}"}
          - debug: {msg: "{{ ' 1K' | human_to_bytes }}"}
          - debug: {msg: "{{ '1e3' | human_to_bytes }}"}
          - debug: {msg: "{{ '1Kb' | human_to_bytes }}"}
          - debug: {msg: "{{ ['a' | password_hash('md5', 'salt'), 'a' | password_hash('sha256', 'salt', rounds=1000), 'a' | password_hash(salt=12345, rounds=5000), 'a' | password_hash('sha512_crypt', 'salt', rounds='1000', ident='2a'), 'a' | password_hash('sha256', salt_size=4, rounds=5000) | length] }}"}
          - debug: {msg: "{{ 'a' | password_hash('des_crypt', 'ab') }}"}
          - debug: {msg: "{{ 'a' | password_hash('md5', 'not valid') }}"}
          - debug: {msg: "{{ 'a' | password_hash('md5', salt_size='4') }}"}
          - debug: {msg: "{{ 'a' | password_hash('md5', 'salt', rounds=1000) }}"}
          - debug: {msg: "{{ 5 | password_hash('md5', 'salt') }}"}
          - debug: {msg: "{{ ['Yes', 'on', 'TRUE', '1', 1, 1.0, true, 'y', ' yes', 2, 'off', 0, none, []] | map('bool') }}"}
          - debug: {msg: "{{ [1 | mandatory, none | mandatory('unused')] }}"}
          - debug: {msg: "{{ nope | mandatory('needed') | default(1) }}"}
          - debug: {msg: "{{ ['ab' is match('b'), 'ab' is search('b'), 'ab' is regex('A', true, match_type='match'), 'ab' is regex('a', match_type='fullmatch'), ml is search('^b', multiline=true), 12 is match('1'), 'a' is regex] }}"}
          - debug: {msg: "{{ 'a' is regex('a', match_type='sub') }}"}
          - debug: {msg: "{{ '1.a' is version('1.1', '!=') }}"}
          - debug: {msg: "{{ ['a' | password_hash('bcrypt', '1234567890123456789012', rounds=4), 'a' | password_hash('blowfish', 'abcdefghijklmnopqrstuv', rounds=4, ident='2y')] }}"}
          - debug: {msg: "{{ [nope() | default(1), nope.a(2) | default(2), 'a'.join(nope) | default(3), 'a'.join([nope]) | default(4), dict(a=nope) | default(5), namespace(a=nope).a | default(6), nope | abs | default(7), '{}'.format(nope) | default(8)] }}"}
          - debug: {msg: "{{ [(2 ** 70) | random(seed='web1'), lookup('list'), lookup('list', 'a', 'b'), lookup('list', 'a', 1), lookup('file', 'absent', errors='ignore'), q('file', 'absent', errors='warn')] }}"}
          - debug: {msg: "{{ ['1.2' is version('1.10', 'lt'), '1.0' is version('1.0', operator='ge', strict=false), '1' is version('2', '<', version_type='')] }}"}
          - debug: {msg: "{{ '1' is version('') }}"}
          - debug: {msg: "{{ [now(true, '%Y') == now(utc=true).strftime('%Y'), now().tzinfo, now(true).tzinfo, undef() | default(1), undef(hint='x') is defined] }}"}
          - debug: {msg: '{% set a = ''\t'' %}{{ a }}|{{ ''\t'' }}|{{ "\\" }}|{{ ''a\n'' ''b\n'' }}|{% if ''\x41'' == ''A'' %}{{ {''\n'': {''a'': ''\d''}} }}{% endif %}'}
          - debug: {msg: '{% raw %}{{ ''\n'' }}{% endraw %}{{ ''\'''' }}'}
          - debug: {msg: '{{ ''a\'' }}'}
          - debug: {msg: "{{ lookup('list', ['{{ 1 + 1 }}', {'k': '{{ nl }}'}], '{{ 3 }}') }}"}
          - debug: {msg: "{{ ['{{ 1 }}', '{' '{ 2 }}', '{% x %}' | length] }}"}
          - debug: {msg: "{% macro m(a='{{ 1 }}') %}{{ a }}{% endmacro %}{{ m() }}{{ lookup('list', m()) }}"}
          - debug: {msg: '{% for i in [1, 2] %}{% block b scoped %}{{ i }}{{ self.c() }}{% endblock %}{% endfor %}{% block c %}c{% endblock %}'}
          - debug: {msg: "#jinja2:variable_start_string:'[[', variable_end_string : ']]'\n[[ '\\n' ]]{{ 1 }}"}
          - debug: {msg: "#jinja2: trim_blocks:False,trim_blocks: True \n{% if 1 %}\na{% endif %}"}
          - debug: {msg: "#jinja2:line_comment_prefix:'::'\na :: b"}
          - debug: {msg: "#jinja2:trim_blocks:True,\na"}
          - debug: {msg: "#jinja2:\na"}
          - debug: {msg: "#jinja2:trim_blocks\na"}
          - debug: {msg: "#jinja2:trim_blocks:true\na"}
          - debug: {msg: "#jinja2:trim_blocks:1\na"}
          - debug: {msg: "#jinja2:trim_blocks:1,trim_blocks:True\na"}
          - debug: {msg: "#jinja2:line_comment_prefix:','\na"}
          - debug: {msg: "#jinja2:autoescape:True\na"}
          - debug: {msg: '#jinja2:trim_blocks:True'}

- name: faulty-input-that-holds-an-undefined-value
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: a
        gather_facts: false
        ignore_errors: true
        tasks:
          - debug: {msg: "{{ [nope] | log | default('hidden') }}"}
          - debug: {msg: "{{ [nope] | root | default('hidden') }}"}
          - debug: {msg: "{{ [nope] | pow(2) | default('hidden') }}"}
          - debug: {msg: "{{ [nope] | comment | default('hidden') }}"}
          - debug: {msg: "{{ [nope] | human_readable | default('hidden') }}"}
          - debug: {msg: "{{ [{'a': nope}] | rekey_on_member('b') | default('hidden') }}"}
          - debug: {msg: "{{ [{'a': nope}] | items2dict | default('hidden') }}"}
          - debug: {msg: "{{ [{'a': nope}] | subelements('b') | default('hidden') }}"}
