- name: pause-without-a-terminal
  args: -i hosts site.yml
  mentions: [Not waiting for response to prompt, Pausing for 1 seconds]
  files:
    hosts: "a\nb\n[all:vars]\nansible_connection=local\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        tasks:
          - {name: prompt, pause: {prompt: Go on, echo: "no"}, register: asked}
          - debug: {msg: "{{ asked | dict2items | rejectattr('key', 'in', ['start', 'stop', 'stdout', 'stdout_lines', 'delta', 'warnings']) | items2dict }}"}
          - {name: at least a second, pause: {minutes: 0.01}, register: timed, check_mode: true}
          - debug: {msg: "{{ timed.delta >= 1 }} {{ timed.stdout.split()[-1] }} {{ timed.echo }} [{{ timed.user_input }}]"}
- name: pause-with-bad-arguments
  args: -i hosts site.yml
  files:
    hosts: "a ansible_connection=local\n"
    site.yml: |
      - hosts: all
        gather_facts: false
        ignore_errors: true
        tasks:
          - {name: both, pause: {seconds: 1, minutes: 1}, register: both}
          - {name: not a number, pause: {seconds: "1.5"}, register: text}
          - {name: unknown, pause: {bogus: 1}, register: unknown}
          - {name: not a boolean, pause: {echo: maybe}}
          - debug: {msg: "{{ [both.msg, text.msg, unknown.msg] }}"}
