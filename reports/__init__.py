"""Reports of stored JSON: terminal text, JSON, Markdown, JUnit and HTML.

`views.py` has the entry points. A `*_view.py` module turns stored records into a `ReportView`
(`view_model.py`), and a writer listed in `formats.py` prints it. `html/` builds `report.html`.
"""
