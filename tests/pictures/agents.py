from tests.pictures.studio import picture


@picture
def confined_agent(studio):
    studio.page.open(studio.example("guides/agents.md") + "studies/guests/")
    link = studio.page.run(
        "return [...document.querySelectorAll('main a')].find((a) => a.text == 'curious').href"
    )
    studio.shoot(link, "dl.facts", height=420)
