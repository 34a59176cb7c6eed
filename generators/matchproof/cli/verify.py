from matchproof.cli.output import Format, Study, Workers, show


def command(target: Study, workers: Workers = None, form: Format = "table") -> None:
    """Check evidence."""
    from matchproof.api.verify import verify_study

    show(verify_study(target, workers=workers), form)
