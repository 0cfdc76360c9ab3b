"""`segue` on its real weights, in a domain that it was not trained on."""

import pytest

from models.registry import load_system
from models.scenario import Scenario
from models.system import Request

KAYAKS = Scenario(
    user_profile={"Name": "Noor Haddad", "Enjoys": "river paddling", "Rejected kayaks": "Barge King"},
    knowledge=[
        ["Otter Glide", "Made for", "river paddling"],
        ["Otter Glide", "Price", "£420"],
        ["Otter Glide", "Weight", "17 kg"],
        ["Otter Glide", "Designer", "Zoë Ångström"],
        ["Barge King", "Made for", "river paddling"],
        ["Barge King", "Price", "£300"],
        ["Reed Dart", "Made for", "river paddling"],
        ["Reed Dart", "Price", "£510"],
        ["river paddling", "Best season", "late spring"],
    ],
    target=["Recommend a kayak", "Otter Glide"],
)
OFFERED = ("Hi", "Hello Noor. Do you still enjoy river paddling?", "Yes", "Then you might like the Otter Glide.")


def answer(*history, scenario=KAYAKS):
    return load_system("segue").respond([Request(scenario, history)])[0]


def chat(history, messages):
    replies = []
    for message in messages:
        replies.append(answer(*history, message).response)
        history = (*history, message, replies[-1])
    return replies


def test_it_reaches_the_target_without_opening_with_it_or_naming_what_the_profile_rejects():
    first, *later = chat((), ["Got any suggestions?", "Yes", "Sure", "Go on"])
    assert "Otter Glide" not in first and any("Otter Glide" in reply for reply in later)
    assert not any("Barge King" in reply for reply in (first, *later))


@pytest.mark.parametrize(
    ("question", "value"),
    [("how heavy is it", "17"), ("What would it cost me?", "420"), ("Who designed it?", "Zoë Ångström")],
)
def test_a_question_is_answered_about_the_item_on_offer(question, value):
    assert value in answer(*OFFERED, question).response


@pytest.mark.parametrize("question", ["What colours does it come in?", "What is the capital of France?"])
def test_it_admits_what_the_knowledge_lacks(question):
    turn = answer(*OFFERED, question)
    assert turn.step.action == "Admit" and not turn.entries and not any(map(str.isdigit, turn.response))


def test_an_answer_keeps_a_fact_the_right_way_round():
    made = Scenario.model_validate({**KAYAKS.model_dump(), "knowledge": [["Ruth Okonkwo", "Designed", "Otter Glide"]]})
    reply = answer(*OFFERED, "who designed it?", scenario=made).response
    assert "Ruth Okonkwo" in reply and "by Otter Glide" not in reply


def test_two_questions_in_one_message_get_two_answers():
    reply = answer(*OFFERED, "What does it cost? And how heavy is it?").response
    assert "420" in reply and "17" in reply


def test_a_refused_item_does_not_come_back():
    replies = chat(OFFERED, ["No, I don't like that one.", "Hmm.", "Go on."])
    assert "Reed Dart" in replies[0] and not any("Otter" in reply for reply in replies)


def test_bad_news_gets_sympathy_and_no_pitch():
    turn = answer(*OFFERED, "My dog died yesterday.")
    assert turn.step.action == "Sympathise" and "sorry" in turn.response.lower() and "Otter" not in turn.response


def test_it_recalls_from_memory_and_from_earlier_in_the_chat():
    remembered = answer("What is my cat called?", scenario=KAYAKS.remembering(["My cat is called Biscuit."]))
    told = answer("My sister is called Yasmin.", "That is a nice name.", "What is my sister's name?")
    assert "Biscuit" in remembered.response and "Yasmin" in told.response
