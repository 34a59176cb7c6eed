"""Results under the headings and codes that sports, arenas and chess programs give them."""

import gzip
import pickle

import numpy as np
import pytest

from matchproof.errors import InputError
from matchproof.kinds.imported.reading.matches import Dialect, read_matches, read_results


def read(text, **dialect):
    return read_matches(text, "in", Dialect(**dialect))


def table(head, cells):
    return "\n".join([head, *(f"p,q,{cell}" for cell in cells.split())])


def margins(matches):
    assert {match.seats for match in matches} == {("p", "q")}
    return [np.sign(match.points[0] - match.points[1]) for match in matches]


@pytest.mark.parametrize(
    ("head", "cells"),
    [
        ("home,away,outcome", "H D A"),
        ("Home Team,Away Team,Result", "1 X 2"),
        ("home,away,winner", "HOME_TEAM DRAW AWAY_TEAM"),
        ("HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HTR", "2,1,H,0,1,A 1,1,D,1,0,H 0,3,A,0,0,D"),
        ("home_team,away_team,away_score,home_score", "0,1 2,2 4,3"),
        ("Team 1,Team 2,FT", "1-0 0–0 0-3"),
        ("White,Black,Result", "1-0 1/2-1/2 0-1"),
        ("white_id,black_id,winner", "white draw black"),
        ("white,black,result", "W D B"),
        ("model_a,model_b,winner", "model_a tie model_b"),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1,0,0 0,0,1 0,1,0"),
        ("player_a,player_b,result", "A D B"),
    ],
)
def test_usual_headings_give_a_win_a_draw_and_a_loss(head, cells):
    assert margins(read(table(head, cells))) == [1, 0, -1]


def test_a_is_the_away_side_even_where_it_is_the_only_code():
    assert margins(read(table("home,away,result", "A A"))) == [-1, -1]


def test_the_away_side_may_stand_first():
    assert margins(read("away,home,result\nq,p,H\nq,p,A")) == [1, -1]


@pytest.mark.parametrize(
    ("head", "cells", "meanings"),
    [
        ("player_a,player_b,result", "H D A", {"H": "win"}),
        ("player_a,player_b,result", "3 1 0", {"3": "win"}),
        ("player_0,player_1,result", "0 1", {}),
        ("away,home,result", "1 0", {}),
    ],
)
def test_a_code_with_two_readings_is_asked_about(head, cells, meanings):
    with pytest.raises(InputError, match=r"line \d: the result .* could "):
        read(table(head, cells), results=meanings)


def test_matches_that_were_not_played_can_be_skipped(caplog):
    text = table("home,away,result", "H postponed A") + "\np,q,"
    assert margins(read(text, results={"postponed": "skip", "": "skip"})) == [1, -1]
    assert "Skipped 2 line" in caplog.text


def test_a_list_of_winners_gives_no_seat_an_advantage():
    matches = read("winner,loser\np,q\nq,p")
    assert margins(matches) == [1, -1]


def game(white, black, result, moves="1. e4 e5", stage=1, **tags):
    tags = {"Event": "?", "Round": stage, "White": white, "Black": black, "Result": result, **tags}
    return "".join(f'[{tag} "{text}"]\n' for tag, text in tags.items()) + f"\n{moves} {result}\n\n"


def blocks(text):
    seeds = [match.seed for match in read(text)]
    return [None if seed is None else seeds.index(seed) for seed in seeds]


def test_games_are_paired_by_their_book_moves_in_whatever_order_they_ended():
    king, queen = "1. e4 {book} e5\n{book} 2.", "{options} 1. d4 {book, mb=0} d5 {book} 2."
    text = (
        game("p", "q", "1-0", king + " Nf3 {+0.3/9 0.1s, White wins}")
        + game("q", "p", "1/2-1/2", queen + " c4 {[%clk 0:01:00]}", stage=2)
        + game("p", "q", "0-1", queen + " Bf4 {-1/2 1s}", stage=2)
        + game("q", "p", "0-1", king + " f4 {0.00/1 1s}")
    )
    assert blocks(text) == blocks(text.replace("\n", "\r\n")) == [0, 1, 1, 0]
    assert [(*match.seats, match.points[0]) for match in read(text)] == [
        *(("p", "q", 1), ("q", "p", 0.5), ("p", "q", 0), ("q", "p", 0))
    ]


def test_a_position_that_is_played_again_is_the_same_opening():
    boards = [f"4k3/8/8/8/8/8/{pawn}/4K3 w - - 0 1" for pawn in ("P7", "7P", "P7")]
    games = [game("p", "q", "1-0", "1. Kd1", at, FEN=fen) for at, fen in enumerate(boards)]
    assert blocks("".join(games)) == [0, 1, 0]


def test_without_a_book_only_swapped_games_of_one_round_are_a_pair(caplog):
    seatings = [("p", "q", 1), ("p", "q", 2), ("q", "p", 1), ("q", "p", 3)]
    text = "".join(game(white, black, "1-0", stage=stage) for white, black, stage in seatings)
    assert blocks(text) == [0, None, 0, None]
    assert "2 game(s) repeat another" in caplog.text


def test_an_unfinished_game_is_left_out_aloud(caplog):
    assert margins(read(game("p", "q", "*") + game("p", "q", "0-1"))) == [-1]
    assert "Left out 1 unfinished" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (game("p", "q", "*"), "no finished game"),
        (game("p", "q", "1-0").replace("e5 1-0", "e5 0-1"), "Result is 1-0 and whose moves end"),
        (game("p", "q", "1-0", "1. e4 {cut") + game("q", "p", "1-0", "1. e4 {book}"), "left open"),
        (game("?", "q", "1-0"), "line 1: player_a is empty"),
    ],
)
def test_a_damaged_game_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_local_time_zones_name_in_a_tag_needs_no_encoding(tmp_path):
    file = tmp_path / "games.pgn"
    file.write_bytes(game("p", "q", "1-0", GameEndTime="Mitteleuropäische Zeit").encode("cp1252"))
    assert margins(read_results(file, "in", "utf-8", Dialect())) == [1]
    file.write_bytes(game("Zoë", "q", "1-0").encode("cp1252"))
    with pytest.raises(InputError, match="--encoding cp1252"):
        read_results(file, "in", "utf-8", Dialect())


@pytest.mark.parametrize(
    ("write", "sort"),
    [
        (lambda out: np.savez(out, wins=[1]), "NumPy .npz archive"),
        (lambda out: np.savez(out, timesteps=[1], results=[[1]]), "one player's returns"),
        (lambda out: np.save(out, [1]), "NumPy .npy"),
        (lambda out: pickle.dump([], out), "pickle"),
        (lambda out: out.write(gzip.compress(b"home,away")), "gzip"),
        (lambda out: out.write(b"<!DOCTYPE html>"), "web page"),
    ],
)
def test_a_file_of_another_sort_is_named_by_its_content(tmp_path, write, sort):
    with (file := tmp_path / "results.csv").open("wb") as out:
        write(out)
    with pytest.raises(InputError, match=sort):
        read_results(file, "in", "utf-8", Dialect())
