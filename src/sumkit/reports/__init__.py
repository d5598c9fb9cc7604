"""HTML pages and tables, made from result objects.

page.py       render_page: a template of templates/ becomes one file that works offline
tables.py     Table, and its terminal, Markdown, LaTeX and CSV forms
charts.py     Chart: the numbers of a plot, which assets/charts.js draws with Chart.js
highlight.py  overlapping spans of a text as HTML
sourced.py    the page of a summary or an extract beside its documents, whose long stretches folds.py folds
templates/parts.html has a macro that puts each of these on a page.
"""
