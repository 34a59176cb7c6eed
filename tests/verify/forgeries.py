"""Ways to alter a study, each with the finding that catches a forger who recomputes everything."""

import shutil

import numpy as np

from matchproof.engine.canary import canary
from matchproof.games.load import restore_game
from matchproof.store.records import result_of
from tests.support.networks import mlp, random_layers, random_model
from tests.support.projects import Project
from tests.verify.forger import Forger

FORGERIES = {}


def forgery(code, study="volleyball"):
    def register(alter):
        FORGERIES[alter.__name__] = (alter, study, code)
        return alter

    return register


def forge(name, honest, root, careful):
    """A copy of the honest project, altered."""
    project = Project(shutil.copytree(honest.root, root))
    forger = Forger(project)
    FORGERIES[name][0](forger)
    forger.write(careful)
    return project


def trace(number):
    return lambda project: project.json("catalog.json")["matches"][number]["trace"]


def flip(record):
    record["points"].reverse()
    record["result"] = result_of(record["points"], ())


# Results


@forgery("records.outcome")
def a_flipped_result(forger):
    record = forger.decisive()
    record["result"] = 1 - record["result"]


@forgery("replay.outcome")
def a_flipped_winner(forger):
    flip(forger.decisive())


@forgery("replay.outcome")
def a_wider_margin(forger):
    record = forger.decisive()
    record["points"][0 if record["result"] else 1] += 1


@forgery("replay.outcome")
def a_loss_made_a_draw(forger):
    forger.decisive().update(points=[1, 1], result=0.5)


@forgery("replay.outcome")
def a_capped_match_passed_off_as_finished(forger):
    forger.records[0]["ending"] = "rules"


@forgery("records.outcome", "turns")
def a_finished_match_passed_off_as_capped(forger):
    forger.records[0]["ending"] = "cap"


@forgery("records.outcome")
def more_steps_than_the_cap(forger):
    forger.records[0]["steps"] += 1


@forgery("replay.outcome")
def an_invented_metric(forger):
    forger.records[0]["metrics"] = [{"aces": 3}, {"aces": 0}]


@forgery("audit.metrics")
def an_invented_search_total(forger):
    forger.records[0]["player_metrics"] = [{"work": 1}, {}]


@forgery("records.incomplete")
def a_loss_relabelled_as_failed(forger):
    record = forger.decisive()
    record["ending"] = "failed"
    del record["result"]


@forgery("records.incomplete")
def a_loss_relabelled_as_unrun(forger):
    record = forger.decisive()
    record["ending"] = "unrun"
    del record["result"]


@forgery("audit.forfeit")
def a_forfeit_that_never_happened(forger):
    forger.meddle(0, lambda step, seat, action, legal: -2 if (step, seat) == (50, 1) else action)


@forgery("replay.outcome")
def a_forfeit_after_the_match_ended(forger):
    forger.records[0] |= {"ending": "forfeit", "forfeits": [None, "error"], "result": 1}


@forgery("audit.forfeit", "turns")
def a_forfeit_by_a_player_whose_turn_it_was_not(forger):
    forger.meddle(0, lambda step, seat, action, legal: -2 if step == 4 else action)
    forger.records[0] |= {"forfeits": [None, "illegal"], "result": 1}


@forgery("audit.forfeit", "fragile")
def an_error_relabelled_as_an_illegal_move(forger):
    record = forger.records[forger.first(lambda record: "forfeits" in record)]
    record["forfeits"] = [fault and "illegal" for fault in record["forfeits"]]


@forgery("audit.forfeit", "fragile")
def a_forfeit_shared_with_the_opponent(forger):
    match = forger.first(lambda record: "forfeits" in record)
    forger.records[match] |= {"forfeits": ["error", "error"], "result": 0.5}


@forgery("audit.action", "fragile")
def a_failure_played_over(forger):
    match = forger.first(lambda record: "forfeits" in record)
    forger.meddle(match, lambda step, seat, action, legal: max(action, 0))


# The schedule


@forgery("records.schedule")
def a_dropped_match(forger):
    dropped = forger.decisive()
    forger.keep(lambda record: record is not dropped)


@forgery("records.schedule")
def a_dropped_last_match(forger):
    forger.records.pop()
    forger.logs.pop()


@forgery("records.schedule")
def a_dropped_seed(forger):
    forger.keep(lambda record: record["seed"] != 2)


@forgery("records.schedule")
def an_added_match(forger):
    forger.records.append(forger.records[0])
    forger.logs.append(forger.logs[0])


@forgery("records.schedule")
def a_repeated_match(forger):
    forger.records[1], forger.logs[1] = forger.records[0], forger.logs[0]


@forgery("records.schedule")
def reordered_matches(forger):
    forger.swap(0, 2)


@forgery("records.schedule")
def swapped_seats(forger):
    forger.records[0]["seats"].reverse()


@forgery("audit.action")
def both_seatings_swapped(forger):
    forger.swap(0, 1)
    for record in forger.records[:2]:
        record["seats"].reverse()


@forgery("records.schedule")
def a_changed_seed(forger):
    forger.records[0]["seed"] = 99


@forgery("replay.actions", "turns")
def matches_played_on_other_seeds(forger):
    forger.play_again(slot=lambda slot: slot._replace(seed=slot.seed + 100))


@forgery("protocol.invalid")
def a_lucky_seed_counted_twice(forger):
    forger.protocol["seeds"][1] = 1


# Actions


@forgery("records.actions")
def an_edited_log(forger):
    forger.logs[0] = [bytes(len(log)) for log in forger.logs[0]]


@forgery("records.actions")
def bytes_hidden_after_the_logs(forger):
    forger.edit_bytes("actions/00000.bin", lambda data: data + b"\0")


@forgery("replay.actions")
def an_action_that_does_not_exist(forger):
    forger.set_logs(0, [b"\x08" + log[1:] for log in forger.logs[0]])


@forgery("replay.actions", "turns")
def a_move_into_a_full_column(forger):
    opening = [log[:1] for log in forger.logs[0]]
    forger.set_logs(0, [first + bytes([opening[0][0]]) * 5 for first in opening])
    forger.records[0]["steps"] = 12


@forgery("replay.actions", "turns")
def moves_after_the_end(forger):
    forger.set_logs(0, [log + b"\3" for log in forger.logs[0]])
    forger.records[0]["steps"] += 2


@forgery("replay.actions", "turns")
def a_chosen_opening(forger):
    first, second = forger.logs[0]
    forger.set_logs(0, [bytes([(first[0] + 1) % 7]) + first[1:], second])


@forgery("replay.outcome", "turns")
def a_match_stopped_early(forger):
    forger.set_logs(0, [log[:2] for log in forger.logs[0]])
    forger.records[0] |= {"steps": 4, "points": [0, 0], "result": 0.5}


@forgery("audit.action")
def an_opponent_made_to_play_badly_for_a_few_steps(forger):
    forger.meddle(
        0, lambda step, seat, action, legal: action ^ 3 if seat and 60 <= step < 64 else action
    )


@forgery("audit.action")
def one_changed_action_that_changes_nothing(forger):
    forger.meddle(
        0, lambda step, seat, action, legal: action ^ 4 if (step, seat) == (149, 0) else action
    )


@forgery("audit.action")
def a_script_made_to_stand_still(forger):
    match = forger.first(lambda record: record["seats"][1] == "chaser")
    forger.meddle(match, lambda step, seat, action, legal: 0 if seat else action)


@forgery("audit.action")
def random_with_chosen_draws(forger):
    match = forger.first(lambda record: record["seats"][1] == "random")
    forger.meddle(match, lambda step, seat, action, legal: step * 5 % 8 if seat else action)


@forgery("audit.near_ties", "ties")
def near_ties_used_to_reroll_games(forger):
    chance = np.random.default_rng(1)
    for match, record in enumerate(list(forger.records)):
        own = record["seats"].index("flat")

        def reroll(step, seat, action, legal, own=own):
            return int(chance.choice(np.flatnonzero(list(legal)))) if seat == own else action

        for _ in range(200):
            if forger.records[match]["result"] != 1 - own:
                forger.meddle(match, reroll)


# Players


@forgery("audit.action")
def a_swapped_model(forger):
    forger.replace_model("a", random_model(50))


@forgery("protocol.files")
def a_swapped_model_under_the_old_hash(forger):
    forger.project.add("models/a.onnx", random_model(50))


@forgery("audit.action")
def matches_played_by_another_model(forger):
    other = forger.player("c")
    forger.play_as_if("a", path=other["path"], model=other["model"])


@forgery("audit.action")
def one_nudged_weight(forger):
    layers = random_layers(0, (12, 10, 3))
    layers[1][0][0, 0] += 0.1
    forger.replace_model("a", mlp(layers))


@forgery("audit.action")
def greedy_passed_off_as_sampled(forger):
    forger.play_as_if("a", mode="greedy")


@forgery("audit.action")
def sampled_passed_off_as_greedy(forger):
    forger.player("a")["mode"] = "greedy"


@forgery("audit.action")
def a_hidden_temperature(forger):
    forger.play_as_if("b", temperature=1.5)


@forgery("audit.action")
def a_hidden_epsilon(forger):
    forger.play_as_if("b", epsilon=0.05)


@forgery("audit.action")
def a_weak_script_under_a_strong_name(forger):
    forger.player("chaser")["script"]["name"] = "predictor"


@forgery("audit.model")
def a_rival_fed_under_the_wrong_name(forger):
    forger.player("b")["model"]["inputs"][0]["name"] = "wrong"
    forger.play_again()


@forgery("protocol.invalid")
def a_rival_fed_the_wrong_numbers(forger):
    forger.player("b")["model"]["inputs"][0]["offset"] = 4


@forgery("protocol.invalid")
def a_script_excused_from_the_audit(forger):
    forger.player("chaser")["script"]["repeatable"] = False


@forgery("audit.model")
def a_model_that_is_not_one(forger):
    forger.replace_model("a", b"not a model")


# The protocol


@forgery("records.schedule")
def seeds_edited_after_the_run(forger):
    forger.protocol["seeds"] = [1, 2]


@forgery("records.schedule")
def a_player_made_a_baseline_after_the_run(forger):
    design = forger.protocol["design"]
    design["baselines"].append(design["ranked"].pop())


@forgery("records.outcome")
def a_cap_edited_after_the_run(forger):
    forger.protocol["game"]["cap"] = 3000


@forgery("audit.action", "turns")
def an_opening_edited_after_the_run(forger):
    forger.protocol["game"]["opening"] = 0
    forger.protocol["canary"] = canary(restore_game(forger.protocol["game"], None), [])


@forgery("protocol.invalid")
def a_game_described_otherwise(forger):
    forger.protocol["game"]["title"] = "Chess"


@forgery("replay.canary")
def another_canary(forger):
    forger.protocol["canary"] = "0" * 64


@forgery("protocol.invalid")
def played_matches_passed_off_as_imported(forger):
    forger.protocol["origin"] = "imported"


@forgery("protocol.invalid")
def an_unknown_analysis(forger):
    forger.protocol["analysis_version"] = 99


# What pages show


@forgery("records.analysis")
def an_edited_interval(forger):
    forger.edit("analysis.json", lambda found: found["ranking"][0]["score"].update(low=0.5))


@forgery("records.analysis")
def a_score_nudged_in_its_seventh_digit(forger):
    def nudge(found):
        found["ranking"][0]["score"]["value"] += 1e-7

    forger.edit("analysis.json", nudge)


@forgery("records.analysis")
def a_narrowed_rank_range(forger):
    forger.edit("analysis.json", lambda found: found["ranking"][0].update(worst_rank=1))


@forgery("records.analysis")
def a_reordered_ranking(forger):
    forger.edit("analysis.json", lambda found: found["ranking"].reverse())


@forgery("records.analysis")
def a_hidden_matchup(forger):
    forger.edit("analysis.json", lambda found: found["matchups"].pop())


@forgery("records.analysis")
def an_inflated_elo(forger):
    forger.edit(
        "analysis.json", lambda found: found["ladders"][0]["ratings"][0]["elo"].update(value=900)
    )


@forgery("records.schema")
def a_claim_that_nothing_checks(forger):
    forger.edit("analysis.json", lambda found: found.update(champion="a"))


@forgery("records.syntax")
def a_key_given_twice(forger):
    forger.edit_bytes("matches.jsonl", lambda data: b'{"result":1,' + data[1:])


@forgery("records.catalog")
def a_hand_picked_catalog(forger):
    forger.edit("catalog.json", lambda catalog: catalog["matches"].reverse())


@forgery("records.trace")
def a_trace_from_another_match(forger):
    forger.edit(trace(0), lambda found: found.update(forger.project.json(trace(1)(forger.project))))


@forgery("replay.trace")
def positions_from_another_match(forger):
    def borrow(found):
        found["shapes"] = forger.project.json(trace(1)(forger.project))["shapes"]

    forger.edit(trace(0), borrow)


@forgery("replay.trace")
def an_invented_event(forger):
    forger.edit(trace(0), lambda found: found["events"].append({"step": 1, "text": "An ace."}))


# Files


@forgery("records.files")
def an_extra_file(forger):
    forger.project.add("evidence/main/better-results.json", "{}")


@forgery("records.files")
def a_missing_log_file(forger):
    forger.last_touches.append((forger.project.study / "actions/00000.bin").unlink)


@forgery("file.path")
def a_path_out_of_the_project(forger):
    forger.sums["../secret"] = "0" * 64


@forgery("bytes.sums")
def two_hashes_for_one_file(forger):
    forger.sums["models/a.onnx"] = "0" * 64
