import jinja2
import pytest

from callboard.core.plugin_loader import registry
from callboard.plugins import filter as filters
from callboard.plugins import lookup as lookups
from callboard.plugins import test as tests
from support.templating import make_templar, value_of


@pytest.mark.parametrize(("kind", "package"), [("filter", filters), ("test", tests), ("lookup", lookups)])
def test_every_listed_plugin_loads_under_its_full_name(kind, package):
    make_templar()
    for name in package.PLUGINS:
        assert callable(registry.loaders[kind].get(f"ansible.builtin.{name}"))


def test_nothing_of_jinjas_is_missing():
    assert set(jinja2.filters.FILTERS) <= set(filters.PLUGINS)
    assert set(jinja2.tests.TESTS) <= set(tests.PLUGINS)


def test_sets_of_text_keep_the_order_of_their_input():
    assert value_of("['c', 'a', 'b', 'a'] | union(['z', 'c'])") == ["c", "a", "b", "z"]
    assert value_of("['c', 'a', 'b'] | difference(['a'])") == ["c", "b"]


def test_a_users_filter_replaces_the_builtin_but_not_under_its_full_name(project):
    project.write(
        "filter_plugins/mine.py",
        """
        class FilterModule:
            def filters(self):
                return {"basename": lambda path: "mine"}
        """,
    )
    done = project.play("""
        - hosts: a
          gather_facts: false
          tasks:
            - debug: {msg: "{{ '/a/b' | basename }} {{ '/a/b' | ansible.builtin.basename }}"}
    """)
    assert '"msg": "mine b"' in done.stdout
