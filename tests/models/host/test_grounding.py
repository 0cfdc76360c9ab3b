import pytest

from models.host.grounding import Sources

SOURCES = Sources(["Foxglove Ridge", "Rating: 4.6", "9 km", "I live in Lyon"])


@pytest.mark.parametrize(
    "reply", ["Try Foxglove Ridge. It is rated 4.6.", "OK, I think 9 km is near Lyon.", "Lovely! That one is good."]
)
def test_names_and_numbers_from_the_sources_pass(reply):
    assert SOURCES.support(reply)


@pytest.mark.parametrize("reply", ["It is 11 km.", "It is rated 4.", "Try Foxglove Hill.", "It takes three hours."])
def test_any_other_name_or_number_fails(reply):
    assert not SOURCES.support(reply)


@pytest.mark.parametrize("date", ["2018-04-06", "20 18 - 4 - 6"])
def test_a_date_may_be_put_in_words(date):
    assert Sources([date]).support("It opens on April 6, 2018.")
    assert not Sources([date]).support("It opens on June 4, 2018.")


def test_a_word_that_is_still_growing_only_has_to_begin_one():
    assert SOURCES.support("Try Fox", finished=False) and SOURCES.support("It is rated 4.", finished=False)
    assert not SOURCES.support("Try Fox now", finished=False) and not SOURCES.support("Try Box", finished=False)
