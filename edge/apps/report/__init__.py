"""report.html, and the files beside it that it loads on need.

`parts.py` copies the tables into small files, `cameras.py` sums each camera up, and `page.py` joins that
with the scripts in `static/`. `main.py` runs them in turn.
"""
