"""What is ours alone: errors, limits, isolation. Agreement with Ansible is in the conformance cases."""

import pickle
import subprocess
import sys
import threading

import pytest

from callboard.core.errors import CancelledError, LimitError, TemplateError, UndefinedError, VaultError
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.runtime.current import current
from callboard.core.source import Origin
from callboard.core.templating import OMIT, RenderedMapping, Templar, environment, rendering
from support.templating import make_templar, value_of, vaulted, written


@pytest.mark.parametrize(
    ("expression", "hint"),
    [
        ("usr_name", "user_name"),
        ("server.prot", "port"),
        ("user_name.uper()", "upper"),
        ("user_name | regex_replce('a', 'b')", "regex_replace"),
        ("user_name is defind", "defined"),
        ("[1] | map('strng')", "string"),
        ("lookup('filglob', '*')", "fileglob"),
    ],
)
def test_a_misspelt_name_gets_the_nearest_right_one(expression, hint):
    with pytest.raises(TemplateError) as caught:
        value_of(expression, make_templar("{user_name: ann, server: {port: 1}}"))
    assert f"Did you mean '{hint}'?" in caught.value.hint
    assert caught.value.origin == Origin("site.yml", 7, 3)


def test_an_error_inside_a_variable_names_where_the_variable_was_written():
    with pytest.raises(UndefinedError) as caught:
        value_of("outer", make_templar("outer: '{{ inner }}'\ninner: 'x{{ nope }}'"))
    assert (caught.value.message, caught.value.origin) == ("'nope' is undefined", Origin("vars.yml", 2, 8))


@pytest.mark.parametrize("fault", ["{{ nope }}", "{{ 1 / 0 }}", "{{ 1 + }}", "{{ 'x' | to_datetime }}"])
@pytest.mark.parametrize("header", ["", "#jinja2:trim_blocks:False\n"])
def test_an_error_in_a_file_names_its_line(tmp_path, header, fault):
    (tmp_path / "main.j2").write_text(f"{header}one\n{{{{ 2 }}}}\n{fault}\nfour\n")
    with pytest.raises(TemplateError) as caught:
        make_templar().render_file(str(tmp_path / "main.j2"))
    assert caught.value.origin == Origin(str(tmp_path / "main.j2"), 4 if header else 3)


@pytest.mark.parametrize("fault", ["{{ nope }}", "{{ 1 / 0 }}", "{% if %}"])
def test_an_error_in_an_included_file_names_that_file(tmp_path, fault):
    (tmp_path / "main.j2").write_text("{% include 'part.j2' %}")
    (tmp_path / "part.j2").write_text(f"one\n{fault}\n")
    with pytest.raises(TemplateError) as caught:
        make_templar().render_file(str(tmp_path / "main.j2"))
    assert caught.value.origin == Origin(str(tmp_path / "part.j2"), 2)


def test_edited_files_are_seen_at_once(tmp_path):
    templar = make_templar("n: 1")
    for word in ("old", "new"):
        (tmp_path / "main.j2").write_text(word + " {% include 'part.j2' %}")
        (tmp_path / "part.j2").write_text(word + "{{ n }}")
        assert templar.render_file(str(tmp_path / "main.j2")) == f"{word} {word}1"


@pytest.mark.parametrize(
    "expression",
    ["{}[secret]", "secret | to_datetime", "[secret] | subelements('a')", "lookup('file', secret)", "[].index(secret)"],
)
def test_errors_hold_no_decrypted_value(expression):
    with pytest.raises(TemplateError) as caught:
        value_of(expression, make_templar(vaulted("secret", "correct\thorse's")))
    assert "********" in caught.value.report()
    assert "horse" not in caught.value.report()


def test_a_value_that_cannot_be_decrypted_fails_only_where_it_is_used():
    templar = make_templar(vaulted("locked", "x", b"another password"))
    assert value_of("1 if true else locked", templar) == 1
    with pytest.raises(VaultError, match="undecryptable"):
        value_of("locked | default(1)", templar)


def test_a_template_never_changes_the_variables():
    templar = make_templar("{flat: [1], deep: {list: [1], text: '{{ flat }}'}}")
    before = pickle.dumps(templar.variables)
    template = "{{ flat.append(2) }}{{ deep.list.append(2) }}{{ deep.update(a=1) }}{{ [flat, deep] }}"
    assert templar.render(written(template)) == [[1, 2], {"list": [1, 2], "text": [1], "a": 1}]
    templar.render(written("{{ flat }}")).append(3)
    assert pickle.dumps(templar.variables) == before


def test_an_imported_file_keeps_no_state_between_renderings(tmp_path):
    (tmp_path / "state.j2").write_text("{% set seen = [] %}")
    (tmp_path / "main.j2").write_text("{% import 'state.j2' as s %}{{ s.seen.append(1) }}{{ s.seen }}")
    assert [make_templar().render_file(str(tmp_path / "main.j2")) for _ in range(2)] == ["[1]", "[1]"]


def test_results_are_plain_data():
    templar = make_templar("d: {l: [1, '{{ 1 + 1 }}']}")
    result = value_of("[d, d.l | zip(d.l), {'k': '<' | e}, '{{ x }}']", templar)
    assert result == [{"l": [1, 2]}, [[1, 1], [2, 2]], {"k": "&lt;"}, "{{ x }}"]
    assert b"templating" not in pickle.dumps(result)
    assert pickle.loads(pickle.dumps(value_of("omit"))) is OMIT


def test_text_that_the_user_did_not_write_is_never_run():
    templar = make_templar().extended({"output": "{{ 1 / 0 }}"})
    assert templar.render("{{ 1 / 0 }}") == value_of("lookup('list', output)", templar) == "{{ 1 / 0 }}"
    for condition in ("true", written("{{ output }}")):
        with pytest.raises(TemplateError, match="untrusted"):
            templar.is_true(condition)


def test_only_the_named_variables_are_read(tmp_path):
    class Unlisted(dict):
        def __iter__(self):
            raise AssertionError("the variables were listed")

    plain = make_templar()
    templar = Templar(Unlisted(n=1), plain.loader, plain.settings)
    (tmp_path / "main.j2").write_text("{% set a = 1 %}{% for i in [1] %}{% include 'part.j2' %}{% endfor %}")
    (tmp_path / "part.j2").write_text("{{ n }}{{ a }}{{ i }}{{ nope | default('-') }}")
    assert templar.render_file(str(tmp_path / "main.j2")) == "111-"


def test_a_rendered_mapping_serves_as_a_dictionary():
    class Host(RenderedMapping):
        def __getitem__(self, name):
            return {"a": 1}[name]

        def __iter__(self):
            return iter("a")

        def __len__(self):
            return 1

    templar = make_templar().extended({"h": Host()})
    expression = "[h, h is mapping, h | to_json, h | to_yaml, h | combine({'b': 2}), h | dict2items, 'a' | extract(h)]"
    expected = [{"a": 1}, True, '{"a": 1}', "{a: 1}\n", {"a": 1, "b": 2}, [{"key": "a", "value": 1}], 1]
    assert value_of(expression, templar) == expected


def test_lenient_rendering_lists_what_was_undefined():
    assert make_templar("n: 1").render_leniently(written("{{ n }} {{ a }} {{ b }}")) == (
        "1 << error 1 - 'a' is undefined >> << error 2 - 'b' is undefined >>",
        ["'a' is undefined", "'b' is undefined"],
    )


def chain(first, template, length):
    return f"v0: {first}\n" + "".join(f"v{n + 1}: {template.replace('@', f'v{n}')}\n" for n in range(length))


@pytest.mark.parametrize(
    "variables",
    [
        "v40: '{{ v40 }}'",
        "v40: {a: '{{ v40 }}'}",
        "v40: \"{{ lookup('vars', 'v40') }}\"",
        "v40: '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}'",
        "v40: \"{{ q('vars', 'v40', 'w') }}\"\nw: \"{{ q('vars', 'w', 'v40') }}\"",
        chain("[x]", "'{{ [@, @, @] }}'", 40),
        chain("x", "['{{ @ }}', '{{ @ }}', '{{ @ }}']", 40),
        chain("x", "'{{ @ }}{{ @ }}'", 40),
        chain("x", "'{{ @ ~ @ }}'", 40),
    ],
    ids=["itself", "container", "lookup", "macro", "fork", "shared lists", "many templates", "text", "joined text"],
)
def test_runaway_variables_meet_a_limit(variables, monkeypatch):
    monkeypatch.setattr(rendering, "TEMPLATE_LIMIT", 5000)
    monkeypatch.setattr(environment, "TEXT_LIMIT", 1_000_000)
    with pytest.raises((LimitError, TemplateError), match="limit"):
        value_of("v40", make_templar(variables))


def test_a_long_chain_of_variables_is_within_the_limit():
    assert value_of("v70", make_templar(chain("0", "'{{ @ + 1 }}'", 70))) == 70


def test_a_cancelled_task_leaves_an_endless_loop(monkeypatch):
    monkeypatch.setattr(current, "cancellation", cancellation := Cancellation())
    threading.Timer(0.05, cancellation.cancel, ["timed out"]).start()
    with pytest.raises(CancelledError):
        make_templar().render(written("{% for i in range(10 ** 12) %}{% endfor %}"))


def test_simple_templates_do_not_import_jinja():
    script = """if True:
        import sys
        from callboard.core.settings import Settings
        from callboard.core.source import trusted
        from callboard.core.templating import Templar
        templar = Templar({"a": {"b": trusted("{{ c }}")}, "c": 1, "t": True}, None, Settings())
        print(templar.render(trusted("x{{ a.b }}")), templar.is_true(trusted("t")), "jinja2" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "x1 True False\n"
