"""Rankers for the dial game, as a user would write them."""

import json
from pathlib import Path


def wise(observation, legal, luck):
    return [(observation[0] + action) % 3 for action in range(3)]


def foolish(observation, legal, luck):
    return [-value for value in wise(observation, legal, luck)]


def first(observation, legal, luck):
    return 0


def blank(observation, legal, luck):
    return [float("nan")] * 3


def wordy(observation, legal, luck):
    return "the middle one"


def _tell(*said):
    with Path(__file__).with_name("heard.jsonl").open("a") as file:
        print(json.dumps(said), file=file)


def spy(*arguments, **options):
    _tell(arguments, options)
    return 0


class Student:
    def fit(self, examples):
        self.known = [example.observation[0] for example in examples]
        self.labels = {e.observation[0] % 3: e.labels for e in examples if all(e.legal)}

    def __call__(self, observation, legal, luck):
        _tell(observation[0], self.known)
        return self.labels[observation[0] % 3]
