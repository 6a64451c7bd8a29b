import json

import pytest
from msgspec.structs import asdict
from rich.color import Color, ColorSystem

from callboard.themes.palette import load_palettes
from callboard.themes.preferences import Preferences, load_preferences, save_preferences


def contrast(one, other):
    def luminance(colour):
        channels = [int(colour[n : n + 2], 16) / 255 for n in (1, 3, 5)]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    darker, lighter = sorted(map(luminance, (one, other)))
    return lighter / darker


@pytest.mark.parametrize(("name", "least"), [("dark", 4), ("light", 4), ("colour-blind-safe", 4), ("high-contrast", 6)])
def test_all_text_can_be_read_on_every_ground(tmp_path, name, least):
    colours = asdict(load_palettes(tmp_path)[0][name].colours)
    backgrounds = [colours.pop(role) for role in ("background", "surface", "selection")]
    del colours["border"], colours["faint"]
    assert not [
        role
        for role, colour in colours.items()
        if min(contrast(colour, background) for background in backgrounds) < least
    ]


@pytest.mark.parametrize("name", ["dark", "light", "colour-blind-safe", "high-contrast"])
def test_with_256_colours_a_dialog_and_a_hang_still_stand_out(tmp_path, name):
    colours = asdict(load_palettes(tmp_path)[0][name].colours)
    numbers = {role: Color.parse(colour).downgrade(ColorSystem.EIGHT_BIT).number for role, colour in colours.items()}
    assert numbers["surface"] != numbers["background"]
    assert numbers["slow"] not in (numbers["changed"], numbers["waiting"])


def test_a_users_theme_names_only_what_it_changes(tmp_path):
    (tmp_path / "mine.yml").write_text('extends: light\ncolours: {accent: "#aa00aa"}\n')
    palettes, problems = load_palettes(tmp_path)
    assert not problems
    assert (palettes["mine"].dark, palettes["mine"].colours.accent) == (False, "#aa00aa")
    assert palettes["mine"].colours.text == palettes["light"].colours.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'colours: {acent: "#aa00aa"}', "Did you mean 'accent'?"),
        (b"colours:\n  accent: #aa00aa", "with the quotes"),
        (b"extends: drak", "Did you mean 'dark'?"),
        (b"colors: {}", "Did you mean 'colours'?"),
        (b"- a", "mapping"),
        (b"dark: true\ncolours: a: b", "line 2 is not valid YAML"),
        (b"\xff\x00\xfe", "mine.yml"),
    ],
)
def test_a_bad_theme_is_left_out_with_the_reason(tmp_path, content, words):
    (tmp_path / "mine.yml").write_bytes(content)
    palettes, (problem,) = load_palettes(tmp_path)
    assert "mine" not in palettes
    assert words in problem


def test_preferences_have_a_version_and_survive_damage(tmp_path):
    save_preferences(tmp_path, Preferences(theme="light"))
    assert json.loads((tmp_path / "screen.json").read_text()) == {"version": 1, "theme": "light"}
    (tmp_path / "screen.json").write_text('{"theme": ')
    assert load_preferences(tmp_path).theme == "dark"


def test_a_newer_file_is_read_and_not_overwritten(tmp_path):
    (tmp_path / "screen.json").write_text('{"version": 2, "theme": "light", "more": 1}')
    assert load_preferences(tmp_path).theme == "light"
    with pytest.raises(OSError, match="newer"):
        save_preferences(tmp_path, Preferences())
