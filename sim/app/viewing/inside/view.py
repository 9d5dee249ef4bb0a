"""The inside view: predict, compare and move, as far as the update has been played."""

from agents.catalog import description
from sim.app.panel import Panel
from sim.app.step_animation import BEATS
from sim.app.viewing.inside import linear, network, tables  # noqa: F401  (They register their beats.)
from sim.app.viewing.inside.beats import Beats, UpdateFacts, beats_of
from sim.app.viewing.inside.code import listing
from sim.app.viewing.looking import Looking
from sim.inside.explanation import Explanation
from sim.views.cards import Message
from sim.views.ink import Label
from sim.views.inside import Beat, InsideView, Listing, Unit

MOVE = BEATS["after"]


def inside_view(looking: Looking, with_code: bool, with_sentence: bool) -> InsideView:
    panel, explanation, beat = looking.panel, _explanation(looking), looking.panel.motion.beat
    code = code_view(looking) if with_code else None
    if explanation is None or explanation.update is None or looking.source.stopped:
        return InsideView(_why_no_update(looking, explanation), None, "", code)
    reached = MOVE if beat is None else beat
    occasion = explanation, panel.motion.hidden, looking.unit, reached == MOVE
    beats, sentences = panel.memo.once_for(occasion, _beats, panel, explanation, looking.unit, reached == MOVE)
    shown = (each if at <= reached else Beat(each.title, Label(""), ()) for at, each in enumerate(beats))
    return InsideView((*shown,), beat, sentences[reached] * with_sentence, code)


def code_view(looking: Looking) -> Listing:
    explanation, motion = _explanation(looking), looking.panel.motion
    return looking.panel.memo(listing, explanation, motion.beat, motion.hidden) if explanation else Listing((), None)


def step_shown(looking: Looking) -> str:
    """Names the step that is explained, which at speed lags behind the run."""
    explanation = _explanation(looking)
    return f"step {explanation.step:,}" if explanation else looking.source.progress


def _explanation(looking: Looking) -> Explanation | None:
    return looking.panel.live_run.explanation if looking.source.playback() else None


def _beats(panel: Panel, explanation: Explanation, unit: Unit | None, moved: bool) -> Beats:
    assert explanation.update is not None
    return beats_of(explanation.model, UpdateFacts(panel, explanation, explanation.update, unit, moved))


def _why_no_update(looking: Looking, explanation: Explanation | None) -> Message:
    if looking.source.playback() is None:
        return Message("Exact sweeps have no model", "They work each value out from the world's own rules.")
    card = looking.source.card(looking.in_hall)
    if isinstance(card, Message):
        return card
    if explanation is None:
        return Message("Looking inside…", "")
    if explanation.missing:
        return Message("This step cannot be looked into", explanation.missing)
    return Message(f"Step {explanation.step:,} made no update", description(explanation.last.algorithm).waiting)
