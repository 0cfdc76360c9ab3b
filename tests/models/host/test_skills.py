"""The choice of a skill, given intents that are known to be right."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.host.listener import Intent
from models.host.skills import Skill, choose
from models.host.standing import take_stock
from models.host.things import Things
from models.scenario import Scenario, Step
from models.scene.features import observe

WALKS = Scenario(
    user_profile={"Likes": "hill walking", "Rejected": "Devil's Staircase"},
    knowledge=[
        ["Foxglove Ridge", "Good for", "hill walking"],
        ["Foxglove Ridge", "Length", "9 km"],
        ["Devil's Staircase", "Good for", "hill walking"],
        ["Devil's Staircase", "Length", "21 km"],
        ["Millpond Loop", "Length", "4 km"],
        ["hill walking", "Benefit", "strong knees"],
    ],
    target=["Suggest", "Foxglove Ridge"],
)
OFFERED = ("Hi", "Still hill walking?", "Yes", "Try Foxglove Ridge.")


def step_after(history, intents):
    things = Things(observe(WALKS, history))
    standing = take_stock(things, history, intents, [WALKS.entries[1]])
    path = [] if WALKS.target.topic in standing.barred else [WALKS.target]
    return choose(standing, things, path, WALKS.target)


def test_items_are_the_target_and_its_kind():
    assert Things(observe(WALKS, ())).items == ["Foxglove Ridge", "Devil's Staircase", "Millpond Loop"]


def test_a_refusal_gets_another_item_that_the_profile_does_not_reject():
    intents = [Intent.GREET, Intent.GO_ON, Intent.REFUSE]
    assert step_after((*OFFERED, "No"), intents) == (Skill.OFFER_ANOTHER, Step("Suggest", "Millpond Loop"))


def test_a_refused_topic_takes_its_items_with_it():
    history = ("Hi", "Still hill walking?", "I hate hill walking", "All right.", "OK")
    assert step_after(history, [Intent.GREET, Intent.REFUSE, Intent.GO_ON])[0] is Skill.BACK_OFF


def test_after_a_stop_nothing_is_offered_until_the_user_asks():
    history, intents = (*OFFERED, "Stop", "All right.", "…"), [Intent.GREET, Intent.GO_ON, Intent.STOP]
    assert step_after(history, [*intents, Intent.GO_ON])[0] is Skill.BACK_OFF
    assert step_after(history, [*intents, Intent.REQUEST])[1].topic == "Millpond Loop"


@pytest.mark.parametrize(("later", "offers"), [(0, False), (1, False), (2, False), (3, True)])
def test_bad_news_holds_the_offer_back_for_a_while(later, offers):
    history = ("My dog died", *("Oh.", "Yes") * later)
    assert (step_after(history, [Intent.BAD_NEWS, *[Intent.GO_ON] * later])[1] == WALKS.target) == offers


@given(st.lists(st.sampled_from([intent for intent in Intent if intent is not Intent.ASK]), max_size=8))
def test_whatever_follows_a_refused_or_rejected_item_never_comes_back(later):
    history, intents = (*OFFERED, "No"), [Intent.GREET, Intent.GO_ON, Intent.REFUSE]
    for intent in later:
        _, step = step_after(history, intents)
        assert step.topic not in ("Foxglove Ridge", "Devil's Staircase")
        history, intents = (*history, f"About {step.topic}.", "…"), [*intents, intent]


def test_a_refusal_follows_a_plan_that_changes_the_subject():
    history, step = (*OFFERED[:3], "Try Millpond Loop.", "No walks just now"), Step("Chat", "hill walking")
    things = Things(observe(WALKS, history))
    standing = take_stock(things, history, [Intent.GREET, Intent.GO_ON, Intent.REFUSE], [])
    assert choose(standing, things, [step], WALKS.target) == (Skill.LEAD_ON, step)


@pytest.mark.parametrize(
    ("message", "meant"),
    [("Try Zhen Zhi Wei Roasted Fish.", "Zhenzhiwei Roasted Fish"), ("I like Roasted Fish.", "Roasted Fish")],
)
def test_a_misspelt_item_is_told_from_a_name_inside_it(message, meant):
    knowledge = [["Zhenzhiwei Roasted Fish", "Specials", "Roasted Fish"], ["Roasted Fish", "Type", "Main course"]]
    things = Things(observe(Scenario(user_profile={}, knowledge=knowledge, target=["Suggest", knowledge[0][0]]), ()))
    assert things.latest([message], things.discussed) == meant
