from html.parser import HTMLParser

import pandas as pd

from annotation.report import build_report
from demo.side_by_side.results import render_results


class Page(HTMLParser):
    def __init__(self, judgments, split_by=None):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(render_results(build_report(pd.DataFrame(judgments), split_by)))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if data.strip():
            self.text += f"{data}\n"


def wins(**columns):
    names = {"rater": ["ann", "bo"] * 20, "criterion": "wit", "system_a": "ours", "system_b": "base"}
    return {"item": range(40), "outcome": "win"} | names | columns


def test_the_verdict_comes_before_the_figures_and_says_whom_it_speaks_for():
    text = Page(wins()).text
    assert text.index("ours is better") < text.index("Both raters are for ours") < text.index("Win 100.0")
    assert "Verdicts speak for these 2 raters" in text


def test_each_rater_has_a_button_that_reverses_their_state():
    buttons = [attrs for tag, attrs in Page(wins(excluded=[False, True] * 20)).tags if tag == "button"]
    assert [(each["data-rater"], each["data-exclude"]) for each in buttons] == [("ann", "true"), ("bo", "false")]


def test_raters_can_be_brought_back_when_all_are_excluded():
    page = Page(wins(excluded=True))
    assert "Every rater is excluded" in page.text
    assert page.text.count("Include") == 2


def test_users_text_stays_text_wherever_it_appears():
    name = '"><img src=x>'
    others = [f"{name}1", f"{name}2"] * 20
    page = Page(wins(rater=name, criterion=name, system_a=name, system_b=others, field_f=name, primary=True), "f")
    assert "img" not in {tag for tag, _ in page.tags}
    assert f"{name} is better" in page.text
    assert [attrs["data-rater"] for tag, attrs in page.tags if tag == "button"] == [name]


def test_simulated_votes_are_labelled_first():
    assert Page(wins(source="simulated")).text.startswith("Simulated")


def test_a_study_without_votes_says_so():
    assert Page({}).text.strip() == "No judgments yet."
