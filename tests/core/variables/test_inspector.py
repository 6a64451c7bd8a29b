import textwrap

from callboard.core.vault import encrypt


def test_a_value_comes_with_its_line_and_what_it_overrode_as_of_each_task(project, drive):
    project.write("roles/r/defaults/main.yml", "other: 1\nport: 80\n")
    project.write("group_vars/all.yml", "port: '{{ 8000 + 80 }}'\n")
    run = drive(
        """
        - hosts: a
          gather_facts: false
          roles: [r]
          tasks:
            - {name: before, debug: }
            - set_fact: {port: 9}
            - {name: after, debug: }
        """
    )
    run.finish()
    before = run.evaluate(f"run.describe_variable('a', {run.task_id('before')}, 'port')")
    assert before.value == 8080
    places = [(d.origin.path.removeprefix(f"{project.path}/"), d.origin.line, d.value) for d in before.definitions]
    assert places == [("group_vars/all.yml", 1, "{{ 8000 + 80 }}"), ("roles/r/defaults/main.yml", 2, 80)]
    after = run.evaluate(f"run.describe_variable('a', {run.task_id('after')}, 'port')")
    assert (after.value, after.definitions[0].origin.line) == (9, 7)
    assert run.evaluate("run.evaluate('a', None, 'port * 2')").value == 18
    assert "'prot' is undefined" in run.evaluate("run.evaluate('a', None, 'prot')").error
    assert "other" in run.evaluate("run.variable_names('a', None)")


def test_vault_values_stay_hidden_until_asked_for_and_passwords_always(project, drive):
    envelope = textwrap.indent(encrypt(b"quince-jelly", b"pw").decode(), "  ")
    variables = f"url: 'x:{{{{ secret }}}}'\npin: !vault |\n{textwrap.indent(encrypt(b'7', b'pw').decode(), '  ')}"
    project.write(
        "group_vars/all.yml", f"ansible_become_password: plum-crumble\nsecret: !vault |\n{envelope}\n{variables}"
    )
    password = project.write("pw", "pw\n")
    run = drive("[{hosts: a, gather_facts: false, tasks: [debug: ]}]", vault_password_files=(str(password),))
    run.finish()
    for question in ("describe_variable('a', None, 'url')", "evaluate('a', None, 'secret | upper')"):
        report = run.evaluate(f"run.{question}")
        assert report.hidden
        assert "quince" not in repr(report).lower()
    assert run.evaluate("run.describe_variable('a', None, 'pin')").hidden
    assert run.evaluate("run.describe_variable('a', None, 'url', reveal=True)").value == "x:quince-jelly"
    assert "plum" not in repr(run.evaluate("run.describe_variable('a', None, 'ansible_become_password', reveal=True)"))
