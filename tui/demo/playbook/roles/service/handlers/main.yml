- name: Restart shop
  command: "{{ shopctl }} restart"
