"""Opens the voice of `--voice`, for the window and for `record`."""

from sim.app.app import App
from sim.app.lessons.narration import WindowNarrator
from sim.errors import InputError
from sim.notes import note
from sim.speech.recordings import Recordings
from sim.speech.sound import RATE, Voice
from sim.speech.voices import open_voice
from sim.ui.window.loudspeaker import Loudspeaker


def voice_for(app: App, name: str) -> Voice:
    voice = open_voice(name, spare_cores=not app.jobs.simulated)
    if isinstance(voice, Recordings):
        if not app.lesson:
            raise InputError("recordings belong to one lesson; name it with --lesson")
        for text in voice.notes(app.lesson.scenes):
            note(text)
    return voice


def speak_in_window(app: App, name: str) -> None:
    """A headless window has a simulated clock, which no sound could follow, so there the voice is only checked."""
    voice = voice_for(app, name)
    if app.jobs.simulated:
        return
    try:
        loudspeaker = Loudspeaker(RATE)
    except InputError as error:
        note(error)
        app.say(str(error), is_error=True)
    else:
        app.narrator = WindowNarrator(app, voice, loudspeaker, only_this_lesson=isinstance(voice, Recordings))
