from tests.pictures.studio import picture


@picture
def robot_pair(studio):
    studio.page.resize(1280, 780)
    address = f"{studio.showcase('cheetah')}studies/cheetah/watch/?match=0&beside=cem-2&step=140"
    studio.page.open(address)
    studio.page.wait(lambda: len(studio.page.all("mp-robot[data-drawn]")) == 2, "both robots")
    studio.shoot(selector=".courts", height=362)
    studio.page.resize(900)
