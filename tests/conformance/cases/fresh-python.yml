- name: locales
  args: -i hosts site.yml
  env: {LC_ALL: "", LANG: C.UTF-8}
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          environments:
            - {}
            - {LC_ALL: xx_YY.UTF-8}
            - {LANG: xx_YY.UTF-8}
            - {LC_CTYPE: xx_YY.UTF-8}
            - {LC_ALL: C}
            - {LANG: C}
            - {LC_TIME: xx_YY}
            - {LANG: xx_YY, LC_ALL: C}
            - {LANG: C, PYTHONCOERCECLOCALE: 0}
            - {LC_ALL: xx_YY, PATH: "{{ playbook_dir }}/bin"}
        tasks:
          - command: ./show.sh
            environment: "{{ environments[item] }}"
            loop: "{{ range(environments | length) | list }}"
            register: native
          - show:
            environment: "{{ environments[item] }}"
            loop: "{{ range(environments | length) | list }}"
            register: real
          - script: show.sh
            environment: {LANG: xx_YY}
            register: script
          # Hosts spell the name in either way.
          - debug:
              msg: "{{ (native.results + real.results + [script]) | map(attribute='stdout')
                | map('trim') | map('replace', 'C.utf8', 'C.UTF-8') }}"
    show.sh: |
      #!/bin/sh
      echo "$LANG,$LC_ALL,$LC_CTYPE,$LC_MESSAGES"
    bin/locale: |
      #!/bin/sh
      echo POSIX
    library/show.py: |
      from ansible.module_utils.basic import AnsibleModule

      module = AnsibleModule({})
      module.exit_json(stdout=module.run_command(["./show.sh"])[1])
    hosts: |
      a ansible_connection=local
  modes: {show.sh: "755", bin/locale: "755"}
- name: environment-picks-python
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        vars:
          first: {PATH: "{{ playbook_dir }}/venv/bin:/usr/bin:/bin"}
        tasks:
          - name: Before the virtual environment exists
            which_python:
            vars: {ansible_python_interpreter: python3}
            environment: "{{ first }}"
            register: before
          - shell: |
              /usr/bin/python3 -m venv --without-pip venv
              ln -s python3 venv/bin/only-here
              site=$(HOME=$PWD/other /usr/bin/python3 -m site --user-site)
              mkdir -p $site && touch $site/planted.py
          - which_python:
            vars: {ansible_python_interpreter: "{{ item }}"}
            environment: "{{ first }}"
            loop: [python3, only-here, /usr/bin/python3]
            register: after
          - name: A wrapper that goes by a variable
            which_python:
            vars: {ansible_python_interpreter: "{{ playbook_dir }}/shim"}
            environment: {CHOSEN: "{{ item }}"}
            loop: [/usr, "{{ playbook_dir }}/venv"]
            register: wrapped
          - name: Another home has other packages
            which_python:
            environment: {HOME: "{{ playbook_dir }}/other"}
            register: moved
          - debug:
              msg: "{{ ([before] + after.results + wrapped.results + [moved]) | map(attribute='found') }}"
    shim: |
      #!/bin/sh
      exec "${CHOSEN:-/usr}/bin/python3" "$@"
    library/which_python.py: |
      import importlib.util
      import sys
      from ansible.module_utils.basic import AnsibleModule

      AnsibleModule({}).exit_json(found=[sys.prefix, bool(importlib.util.find_spec("planted"))])
    hosts: |
      a ansible_connection=local
  modes: {shim: "755"}
- name: what-a-module-leaves-open
  args: -i hosts site.yml
  files:
    site.yml: |
      - hosts: a
        gather_facts: false
        tasks:
          - careless:
            timeout: 60
          - shell: gunzip out/packed.gz
    library/careless.py: |
      import ctypes
      import logging.handlers
      from concurrent.futures import ThreadPoolExecutor
      from ansible.module_utils import basic, kept

      module = basic.AnsibleModule({})
      kept.writer("out/cached").write("cached")
      kept.packed.write(b"packed")
      basic.log = open("out/on-basic", "w")
      basic.log.write("on basic")
      module.farewell = kept.Farewell("out/on-the-module")
      logging.getLogger().addHandler(logging.handlers.MemoryHandler(9, target=logging.FileHandler("out/log")))
      logging.warning("logged")
      libc = ctypes.CDLL(None)
      libc.fopen.restype = ctypes.c_void_p
      libc.fputs(b"from C", ctypes.c_void_p(libc.fopen(b"out/stdio", b"w")))
      pool = ThreadPoolExecutor()
      pool.submit(int).result()
      module.exit_json(changed=True)
    module_utils/kept.py: |
      import functools
      import gzip
      import os
      import tempfile

      class Farewell:
          def __init__(self, path):
              self.path = path

          def __del__(self):
              os.mkdir(self.path)

      farewell = Farewell("out/in-module-utils")
      packed = gzip.open("out/packed.gz", "wb")
      scratch = tempfile.NamedTemporaryFile(dir="out")

      @functools.lru_cache
      def writer(path):
          return open(path, "w")
    hosts: |
      a ansible_connection=local
