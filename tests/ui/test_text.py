"""Formulas, other scripts and captions, and what `record` says and leaves out."""

from pathlib import Path

import av
import matplotlib
import pygame
import pytest
from command_line import refusal, tdlab
from lesson_playing import write_lesson

from sim.app.lessons.caption_values import filled
from sim.errors import InputError
from sim.tex.captions import plain
from sim.ui.drawing import faces, fonts
from sim.ui.drawing.canvas import CENTRE, LEFT, Canvas
from sim.ui.drawing.captions import draw_caption
from sim.ui.drawing.formulas import typeset
from sim.ui.drawing.text_runs import broken, from_the_left, starts_right_to_left
from sim.ui.drawing.theme import THEMES

WHITE, RED = (255, 255, 255), (255, 0, 0)
RECORD = "record a.mp4 --size 480x270 --fps 2"


@pytest.fixture(autouse=True)
def without_the_systems_fonts(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(faces, "SYSTEM", faces.SystemFonts())
    monkeypatch.setattr(faces, "system_files", list)


def lesson(*steps):
    return f"{RECORD} --lesson {write_lesson(Path(), *steps)}"


def seconds_recorded():
    with av.open("a.mp4") as file:
        return file.duration / 1e6


def test_a_part_keeps_its_colour_within_its_span():
    sprite, _, spans = typeset((("R +", WHITE), ("Q(S,A)", RED), ("- 1", WHITE)), 40)
    red = pygame.mask.from_threshold(sprite, RED, (1, 1, 1, 255)).overlap_mask(pygame.mask.from_surface(sprite), (0, 0))
    ink = red.to_surface(unsetcolor=(0, 0, 0, 0)).get_bounding_rect()
    assert (ink.left, ink.right) == pytest.approx(spans[1], abs=4)


def test_a_limit_goes_below_its_operator_except_in_a_line_of_text():
    bare, below = (typeset(((tex, WHITE),), 40).sprite for tex in (r"\max", r"\max_a"))
    assert below.width == bare.width < typeset(((r"\max_a", WHITE),), 40, True).sprite.width
    assert below.height > bare.height + 12


@pytest.mark.parametrize(
    ("tex", "cause"), [(r"\gama", "did you mean .gamma"), ("x^{2", "never closed"), ("x_", "missing after _")]
)
def test_bad_tex_names_its_cause(tex, cause):
    with pytest.raises(InputError, match=cause):
        typeset(((tex, WHITE),), 20)


def test_mathematical_letters_are_bundled():
    pictures = {pygame.image.tobytes(fonts.render(each, "regular", 30, WHITE), "RGBA") for each in "𝔼∇∈𝒮𝐰\U0010fffd"}
    assert len(pictures) == 6
    assert faces.missing("𝔼 ∇ ∈ 𝒮 𝐰 迷") == ["迷"]


def test_the_systems_fonts_are_listed_only_for_a_character_that_is_not_bundled(monkeypatch):
    listed = []
    monkeypatch.setattr(faces, "system_files", lambda: listed.append(1) or ["gone.ttf", faces.FACES["mono"]])
    fonts.render("Việt δ → 𝔼", "bold", 31, WHITE)
    assert not listed
    assert faces.file_for("\ue0a0", "regular") == faces.FACES["mono"]  # Only this one has the sign for a branch.


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("אב 0.75 גד", "דג 0.75 בא"),
        ("אב Q(s) גד", "דג Q(s) בא"),
        ("go אב 12 גד!", "go דג 12 בא!"),
        ("אב (ג\u05b8ד)", "(דג\u05b8) בא"),  # Brackets are mirrored, and a vowel stays after its letter.
    ],
)
def test_mixed_directions_are_drawn_in_reading_order(typed, seen):
    assert from_the_left(typed, starts_right_to_left(typed)) == seen


def test_arabic_letters_are_joined_from_the_right(monkeypatch):
    monkeypatch.setattr(faces, "system_files", lambda: [f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"])
    typed = "\N{ARABIC LETTER AIN}\N{ARABIC LETTER GHAIN}"
    joined = "\N{ARABIC LETTER AIN INITIAL FORM}\N{ARABIC LETTER GHAIN FINAL FORM}"
    ours, right = (pygame.image.tobytes(fonts.render(each, "regular", 33, WHITE), "RGBA") for each in (typed, joined))
    assert ours == right


@pytest.mark.parametrize(("word", "first_is_left"), [("so", True), ("אב", False)])
def test_formulas_follow_the_direction_of_the_words(word, first_is_left):
    canvas = Canvas(pygame.Surface((1280, 720), pygame.SRCALPHA), THEMES["dark"])
    area = draw_caption(canvas, rf"$\Bigg|$ {word} $.$", pygame.FRect(0, 0, 400, 100), [30])
    tallest = pygame.surfarray.array_alpha(canvas.surface).astype(bool).sum(axis=1).argmax()
    assert (tallest < canvas.pixels(area).centerx) == first_is_left


def test_chinese_wraps_without_spaces_and_keeps_its_full_stop():
    text = "智能体学。习通往"
    assert [text[a:b] for a, b in broken(text, 4, lambda a, b: b - a)] == ["智能体", "学。习通", "往"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("costs $5 or $10", "costs $5 or $10"),
        ("from ${reward}-${reward}", "from $2-$2"),
        (r"so $\delta = R_{t+1} + \gamma V(S')$ {{x}}", "so δ = Rₜ₊₁ + γV(S′) {x}"),
        (r"$\sum_i \frac{\partial \mathbf{w}^\top}{\|x\|^2} \le \nabla$", "∑ᵢ (∂wᵀ)/(‖x‖²) ≤ ∇"),
        (r"$\frac{reward}{n+1} = \text{reward}$", "2/(n + 1) = reward"),
    ],
)
def test_a_caption_holds_formulas_numbers_and_prices(typed, read):
    assert plain(filled(typed, {"reward": 2})) == read


def test_a_bad_formula_is_refused_with_its_step():
    assert "step 2: in the formula" in refusal(lesson("say = 'Hi'", r"say = '$\gama$'"))


def test_record_names_a_missing_character_and_cuts_a_still_tail():
    ran = tdlab(lesson(r"say = 'See $\gamma^{2}$'", "say = 'A 迷'") + " --seconds 14")
    assert "step 2: no font here has 迷 (U+8FF7" in ran.err
    assert "See γ²" in Path("a.srt").read_text(encoding="utf-8")
    assert "left out" in ran.err
    assert seconds_recorded() == pytest.approx(2 + 5, abs=1)


def test_an_authors_seconds_are_kept_and_a_long_still_is_named():
    assert "step 1 shows one picture" in tdlab(lesson("say = 'Hi'\nseconds = 12")).err
    assert seconds_recorded() == pytest.approx(12)


def test_a_paused_world_is_recorded_for_five_seconds():
    assert "left out 15.0 s" in tdlab(f"{RECORD} --world classic --paused").err
    assert seconds_recorded() == pytest.approx(5)


def test_a_centred_caption_leaves_no_word_alone_on_its_last_line():
    canvas, words = Canvas(pygame.Surface((1280, 720)), THEMES["dark"]), "so many words " * 6 + "more"
    room = pygame.FRect(0, 0, canvas.measure(words, 18) - 5, 60)
    flush, centred = (draw_caption(canvas, words, room, [18], align=each) for each in (LEFT, CENTRE))
    assert flush.h == centred.h
    assert centred.w < 0.6 * room.w < flush.w


def test_a_small_decimal_point_stands_clear_of_the_digit_before_it():
    pixels = 10
    inked = pygame.surfarray.array_alpha(fonts.render("0.1", "regular", pixels, (255, 255, 255))).max(axis=1) > 60
    first_mark = len("".join("#" if each else " " for each in inked).split()[0])
    zero = pygame.surfarray.array_alpha(fonts.render("0", "regular", pixels, (255, 255, 255))).max(axis=1) > 60
    assert first_mark == zero.sum()
