from matchproof.pages.kind import Headline, KindPages
from matchproof.pages.tables import Column, Table


def tables(protocol, analysis):
    row = [protocol["design"]["seats"][0], analysis["wins"]]
    return [Table("duel", "The duel", [Column("Challenger"), Column("Wins")], [row])]


def headline(study):
    return Headline(f"The challenger won {study.analysis['wins']} duels.")


PAGES = KindPages(tables, headline)
