"""One module per kind of study, named as in study.toml, each with a `KIND`.

They also run in the browser, so they import only the standard library and NumPy.
"""
