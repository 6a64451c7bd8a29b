# secrets.yml opens with "curtain". The file `wrapped` holds that word, vaulted under "outer".
- name: a-bad-source-beside-a-good-one
  args:
    - -i a, site.yml --vault-password-file missing --vault-password-file good
    - -i a, site.yml --vault-id x@good --vault-id y@empty --vault-id z@failing.sh
  modes: &modes {failing.sh: "755", first.sh: "755", second.sh: "755"}
  files: &files
    good: "curtain\n"
    outer: "outer\n"
    empty: "\n"
    failing.sh: "#!/bin/sh\necho failing >> out/order\nexit 3\n"
    first.sh: "#!/bin/sh\necho first >> out/order\necho curtain\n"
    second.sh: "#!/bin/sh\necho second >> out/order\necho other\n"
    wrapped: |
      $ANSIBLE_VAULT;1.1;AES256
      39373164623334623932333466303330346431373562363762663032363961323138643831343666
      3161306139353266343066386361656639643135363262350a656138653432623232663232343230
      31383163376237303934353965613936633834363934383935303039343262346130656135346363
      3131393466663361610a383731376332623465336235356630313935366537323539323966373839
      6464
    secrets.yml: |
      $ANSIBLE_VAULT;1.1;AES256
      33636136316531353932653565663635316631623231343437613837313630386662323137663932
      3531626265313633383062346361353531383638653764320a373637313762333031636432616136
      37353030383434383130376433326464353639386435363139656232366135326237613331313534
      3630323330643065370a666235373564363432373833623733633433306134333161363034306632
      6362
    site.yml: "- {hosts: a, gather_facts: false, vars_files: [secrets.yml], tasks: [debug: {var: s}]}\n"
    open.yml: "- {hosts: a, gather_facts: false, tasks: [debug: {msg: ran}]}\n"
- name: only-bad-sources-stop-a-run-that-needs-no-password
  args:
    - -i a, open.yml --vault-password-file missing --vault-password-file empty
    - -i a, open.yml --vault-password-file empty --vault-password-file missing
    - -i a, open.yml --vault-password-file wrapped
    - -i a, open.yml --vault-password-file failing.sh --list-tasks
  modes: *modes
  files: *files
- name: every-script-runs-once-and-ids-come-first
  args: -i a, site.yml --vault-password-file second.sh --vault-id x@failing.sh --vault-id y@first.sh
  modes: *modes
  files: *files
- name: a-vaulted-password-file-opens-only-with-an-earlier-one
  args:
    - -i a, site.yml --vault-password-file outer --vault-password-file wrapped
    - -i a, site.yml --vault-password-file wrapped --vault-password-file outer
  modes: *modes
  files: *files
