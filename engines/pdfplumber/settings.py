"""The settings that pdfplumber's calls take."""

from collections.abc import Mapping
from typing import Any

import pdfplumber
from pdfplumber.utils.text import WordExtractor, WordMap

from pdfprobe.core.plugins.setting_types import SettingTypes, select_parameters

_DIRECTIONS = "ttb", "btt", "ltr", "rtl"
_TYPES: SettingTypes = {
    "char_dir": _DIRECTIONS,
    "char_dir_render": _DIRECTIONS,
    "char_dir_rotated": _DIRECTIONS,
    "expand_ligatures": bool,
    "horizontal_ltr": bool,
    "keep_blank_chars": bool,
    "layout": bool,
    "layout_height": float,
    "layout_height_chars": int,
    "layout_width": float,
    "layout_width_chars": int,
    "line_dir": _DIRECTIONS,
    "line_dir_render": _DIRECTIONS,
    "line_dir_rotated": _DIRECTIONS,
    "split_at_punctuation": bool,
    "unicode_norm": ("NFC", "NFD", "NFKC", "NFKD"),
    "use_text_flow": bool,
    "vertical_ttb": bool,
    "x_density": float,
    "x_shift": float,
    "x_tolerance": float,
    "x_tolerance_ratio": float,
    "y_density": float,
    "y_shift": float,
    "y_tolerance": float,
    "y_tolerance_ratio": float,
}

OPEN_SETTINGS = select_parameters(_TYPES, pdfplumber.open)
WORD_SETTINGS = select_parameters(_TYPES, pdfplumber.open, WordExtractor)
TEXT_SETTINGS = select_parameters(_TYPES, pdfplumber.open, WordExtractor, WordMap.to_textmap)


def select_open_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `settings` for `pdfplumber.open`."""
    return {key: value for key, value in settings.items() if key in OPEN_SETTINGS}


def select_page_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `settings` for a method of a page."""
    return {key: value for key, value in settings.items() if key not in OPEN_SETTINGS}
