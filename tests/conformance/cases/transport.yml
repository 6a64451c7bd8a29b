- name: su-prompts-in-other-languages
  args: -i hosts site.yml
  modes: {su: "755"}
  files:
    hosts: |
      box ansible_connection=local
    su: |
      #!/bin/sh
      # su PROMPT USER -c COMMAND
      printf '%s' "$1"
      read -r password
      echo
      [ "$password" = right-pw ] && exec sh -c "$4"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - raw: "true"
            become: true
            become_method: su
            become_user: someone
            vars:
              ansible_become_exe: "{{ playbook_dir }}/su"
              ansible_become_flags: "{{ item | quote }}"
              ansible_become_password: right-pw
            loop: ["Password: ", "PASSWORD:", "someone's Password: ", "Passwort: ", "Mot de passe : ", "Hasło: ",
                   "Пароль: ", "ססמה: ", "शब्दकूट: ", "パスワード:", "密码：", "口令：", "암호: "]
          - raw: "true"
            become: true
            become_method: su
            become_user: someone
            vars:
              ansible_become_exe: "{{ playbook_dir }}/su"
              ansible_become_flags: "'Secret word: '"
              ansible_become_password: right-pw
              ansible_su_prompt_l10n: [Secret word]

- name: ssh-retries
  args: -i hosts site.yml
  modes: {ssh: "755"}
  files:
    hosts: |
      none ansible_ssh_retries=0
      twice ansible_ssh_retries=2
      [all:vars]
      ansible_connection=ssh
      ansible_host=127.0.0.1
      ansible_port=1
      ansible_ssh_args=-C
      ansible_ssh_extra_args=-o HostKeyAlias={{ inventory_hostname }}
      ansible_ssh_executable={{ playbook_dir }}/ssh
    ssh: |
      #!/bin/sh
      # Notes each login, and fails as ssh does.
      cd "$(dirname "$0")" && mkdir -p out
      case " $* " in *" -O "* | *" -G "*) exit 255 ;; esac
      for word; do case $word in HostKeyAlias=*) echo login >>"out/${word#*=}" ;; esac; done
      exit 255
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - raw: "true"
