"""How each kind of study is shown. A module named after its kind has:

tables(protocol, analysis) -> list[Table], the headline table first
"""
