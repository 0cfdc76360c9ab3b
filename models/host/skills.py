"""Choose the turn's step: a reaction to what the user meant, or else the planner's next step that is still open."""

from collections.abc import Sequence
from enum import StrEnum

from models.host.listener import Intent
from models.host.standing import Standing
from models.host.things import Things
from models.scenario import NO_TOPIC, Step

GREET, GOODBYE, LEAD, PLAY = "Greetings", "Say goodbye", "Lead", "Play music"
_MAX_REFUSALS = 2  # of items other than the target


class Skill(StrEnum):
    LEAD_ON = "Lead on"
    ANSWER = "Answer"
    RECALL = "Recall"
    ADMIT = "Admit"
    OFFER_ANOTHER = "Offer another"
    BACK_OFF = "Back off"
    SYMPATHISE = "Sympathise"
    SMALL_TALK = "Small talk"


def reaction(skill: Skill, topic: str = NO_TOPIC) -> tuple[Skill, Step]:
    return skill, Step(skill.value, topic)


def choose(standing: Standing, things: Things, path: Sequence[Step], target: Step) -> tuple[Skill, Step]:
    """For any message but a question. `path` is the plan, with nothing barred on it."""
    *_, before, intent = (None, None, *standing.intents)
    if intent is Intent.BYE:
        return Skill.LEAD_ON, Step(GOODBYE, NO_TOPIC)
    if intent is Intent.BAD_NEWS or (before is Intent.BAD_NEWS and intent in (Intent.GO_ON, Intent.ACCEPT)):
        return reaction(Skill.SYMPATHISE)
    if intent in (Intent.REFUSE, Intent.STOP) and not (intent is Intent.REFUSE and _changes_subject(path, things)):
        another = None if standing.stopped or standing.quiet else _another(standing, things, path, target)
        return (Skill.OFFER_ANOTHER, another) if another and standing.offered else reaction(Skill.BACK_OFF)
    # Until something is on offer, small talk is met every other turn, so that a talkative user still gets there.
    chatting = intent is Intent.SMALL_TALK and (standing.offered or before is not Intent.SMALL_TALK)
    # A bare "OK" gives small talk nothing to go on, and the generator would make something up.
    idle = Skill.SYMPATHISE if standing.quiet else Skill.BACK_OFF
    holding_back = reaction(Skill.SMALL_TALK if intent in (Intent.SMALL_TALK, Intent.GREET) else idle)
    if standing.stopped or standing.quiet or chatting:
        return holding_back

    if things.target in standing.barred or (intent is Intent.REQUEST and standing.offered == things.target):
        if intent is Intent.REQUEST or not (standing.offered or standing.refusals):
            another = _another(standing, things, (), target)
            return (Skill.LEAD_ON, another) if another else reaction(Skill.BACK_OFF)
        path = ()
    if path and (path[0].action != GOODBYE or intent is Intent.ACCEPT):
        return Skill.LEAD_ON, path[0]
    if standing.offered and standing.offered not in standing.barred:
        return Skill.LEAD_ON, Step(target.action, standing.offered)
    return holding_back


def _changes_subject(path: Sequence[Step], things: Things) -> bool:
    """Whether the plan's own next step is away from any item, as DuRecDial's are after "no films just now"."""
    return bool(path) and path[0].action != LEAD and path[0].topic not in (NO_TOPIC, *things.items)


def _another(standing: Standing, things: Things, path: Sequence[Step], target: Step) -> Step | None:
    """The plan's next item or, once the target is gone, the nearest to it."""
    open_items = [item for item in things.items if item not in standing.barred and item != standing.offered]
    if things.target in open_items:
        return next((step for step in path if step.topic in open_items), target)
    return Step(target.action, open_items[0]) if open_items and standing.refusals < _MAX_REFUSALS else None
