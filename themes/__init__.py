"""Palettes as data, and the stylesheet. Private, except the palette file format."""
