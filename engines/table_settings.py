"""The settings of pdfplumber's table finder, and of PyMuPDF's port of it."""

from pdfprobe.core.plugins.setting_types import SettingTypes

STRATEGIES = "lines", "lines_strict", "text"
FINDER_SETTINGS: SettingTypes = {
    "edge_min_length": float,
    "edge_min_length_prefilter": float,
    "horizontal_strategy": STRATEGIES,
    "intersection_tolerance": float,
    "intersection_x_tolerance": float,
    "intersection_y_tolerance": float,
    "join_tolerance": float,
    "join_x_tolerance": float,
    "join_y_tolerance": float,
    "min_words_horizontal": int,
    "min_words_vertical": int,
    "snap_tolerance": float,
    "snap_x_tolerance": float,
    "snap_y_tolerance": float,
    "vertical_strategy": STRATEGIES,
}
CELL_TEXT_SETTINGS: SettingTypes = {
    "text_tolerance": float,
    "text_x_tolerance": float,
    "text_y_tolerance": float,
}
