"""How each kind of study is shown. A module named after its kind has:

    tables(protocol, analysis) -> list[Table]    for `report`; the headline table first

and any of these, each given a `publish.study.Study`:

    headline(study) -> Headline     the finding, in a computed sentence
    overview(study) -> Blocks       what follows it; without this, every table
    pages(study) -> list[Page]      further pages and tabs
    player(study, name) -> Blocks   the top of a player's page
    method(study) -> Blocks         the schedule, what intervals cover, and what is not claimed

The frame adds the rest. Pages must follow from the evidence alone, with no clock, path or
chance in them, because a check of a built site writes them again and compares.
"""
