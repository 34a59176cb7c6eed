from matchproof.verify.records import first_difference


def test_a_difference_names_the_player_and_says_which_number_is_right():
    published, found = ({"players": [{"name": "ppo", "band": [1, top]}]} for top in (9, 2))
    assert first_difference(published, found) == (
        "players['ppo'].band[1] is given as 9, but should be 2"
    )
