"""Shaping beside HarfBuzz on whole lines, order beside FriBidi, breaks beside ICU, and the finding of fonts."""

import ctypes
import ctypes.util
import itertools
import subprocess
from xml.etree import ElementTree

import icu
import numpy as np
import pytest
import uharfbuzz as hb

import inkplane as ip
from inkplane.text import words
from inkplane.text.font import typeface_of
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import Labels, Setting
from support import missing, need_tool, python
from test_export import SVG
from test_paths import made
from test_text import file_of, lines_of

pytestmark = pytest.mark.kernels

LATIN = "office AVATAR Wy T. r, fi ffl 1/2 3.14 -5 (A) é e\u0301 \u0301 Zürich ° V f 11 ’s"  # noqa: RUF001
VOCABULARIES = {
    "Noto Sans": LATIN,
    "DejaVu Sans": LATIN,
    "Noto Serif": "Київ ГА Уд т. 12 Ўў",
    "Noto Sans Arabic": "السلام عليكم لا الله بِسْمِ ـ ء في",
    "Noto Sans Devanagari": "नमस्ते क्षत्रिय र्कि क्\u200d द्ध्य ।",
    "Noto Sans Thai": "สวัสดี ที่นี่ น้ำ ปู่ ำ",
    "WenQuanYi Micro Hei": "你好 世界。 「门」",
}
# No isolate ends in a neutral, which FriBidi 1.0.8 resolves by what follows the isolate.
MIXED = "אבג דהו مرحبا python is 12 3.5% -5 ( ) [ ] , . ! \u2066aא!b\u2069 \u2067a!א\u2069 \u2068א!a\u2069 😀"


def sentences(vocabulary, count, seed=0, most=7):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        chosen = rng.choice(vocabulary, rng.integers(1, most))
        yield "".join(word + rng.choice([" ", " ", " ", "", "  "]) for word in chosen)


def as_harfbuzz(text, face, sample):
    (guess := hb.Buffer()).add_str(sample)
    guess.guess_segment_properties()
    (buffer := hb.Buffer()).add_str(text)
    buffer.direction, buffer.script, buffer.language = guess.direction, guess.script, "und"
    hb.shape(face.font, buffer)
    pens = np.cumsum([0, *[place.x_advance for place in buffer.glyph_positions]])
    pairs = zip(buffer.glyph_infos, buffer.glyph_positions, pens, strict=False)
    return [(glyph.codepoint, glyph.cluster, pen + at.x_offset, -at.y_offset) for glyph, at, pen in pairs]


@pytest.mark.parametrize("wrap", [None, 4])
@pytest.mark.parametrize("family", VOCABULARIES)
def test_remembered_words_give_the_glyphs_of_each_whole_line(family, wrap):
    typeface, vocabulary = typeface_of(ip.Font(file_of(family))), VOCABULARIES[family].split()
    strings = [text + vocabulary[0] for text in sentences(vocabulary, 200)]
    labels, face = Labels(strings, Setting(typeface), wrap and np.full(len(strings), float(wrap))), typeface.face
    lines = [line for label in range(len(strings)) for line, _, _ in labels.lines(label) if line.text]
    assert len(lines) > len(strings) if wrap else len(lines) == len(strings)
    for line in lines:
        ours = [
            (GLYPHS.glyphs[each.number].id, each.cluster, each.x / face.unit, each.y / face.unit)
            for each in line.glyphs
        ]
        assert np.round(ours).tolist() == np.array(as_harfbuzz(line.text, face, vocabulary[0])).tolist(), line.text


def test_more_words_than_are_remembered():
    strings = [f"{index} x{index}" for index in range(words._MOST_WORDS * 2 // 3)]
    labels = Labels(strings, setting := Setting(typeface_of(ip.Font())))
    for label in range(0, len(strings), 9973):
        assert labels.lines(label) == Labels([strings[label]], setting).lines(0)
        assert labels.lines(label)[0][0].text == strings[label]


def fribidi_levels(text):
    library = ctypes.CDLL(ctypes.util.find_library("fribidi") or missing("needs the Debian package libfribidi0"))
    levels, codes = (ctypes.c_int8 * len(text))(), (ctypes.c_uint32 * len(text))(*map(ord, text))
    library.fribidi_log2vis(codes, len(text), ctypes.byref(ctypes.c_uint32(0x40)), None, None, None, levels)
    return list(levels)


def in_visual_order(levels):
    order = list(range(len(levels)))
    for least in range(max(levels, default=0), 0, -1):
        stretches = itertools.groupby(order, lambda at, least=least: levels[at] >= least)
        order = [at for turns, stretch in stretches for at in list(stretch)[:: -1 if turns else 1]]
    return order


@pytest.mark.parametrize("wrap", [None, 5])
def test_the_order_is_that_of_fribidi_for_the_whole_paragraph(wrap):
    file_of("DejaVu Sans"), file_of("Noto Color Emoji")
    strings = list(sentences(MIXED.split(), 300, most=12))
    labels = Labels(strings, Setting(typeface_of(ip.Font())), wrap and np.full(len(strings), float(wrap)))
    for label, text in enumerate(strings):
        levels, start = fribidi_levels(text), 0
        for line, _, _ in labels.lines(label):
            start = text.index(line.text, start)
            order = in_visual_order(levels[start : start + len(line.text)])
            seen = [at for at in order if line.text[at] not in " \u2066\u2067\u2068\u2069"]
            clusters = [cluster for cluster, _ in itertools.groupby(glyph.cluster for glyph in line.glyphs)]
            assert [at for at in clusters if at in seen] == seen, ascii(text)
            start += len(line.text)


@pytest.mark.parametrize(
    "parts",
    [
        "it|is|-5|degrees",
        "ภาษา|ไทย|ง่าย|มาก",
        "one\u200b|two|—|three",
        "彼|は|「コー|ヒー」|と",
        "か\u3099|き",
        "中|文,|好.",
    ],
)
def test_where_lines_may_break(parts):
    file_of("WenQuanYi Micro Hei"), file_of("Noto Sans Thai")
    text = parts.replace("|", " " if parts.isascii() else "")
    assert [line.text for line in lines_of(text, wrap=0.01)] == parts.split("|")


def test_each_wrapped_line_ends_at_the_last_of_icus_breaks_that_fits():
    file_of("WenQuanYi Micro Hei"), file_of("Noto Sans Thai"), file_of("Noto Color Emoji")
    breaker, font = icu.BreakIterator.createLineInstance(icu.Locale("und")), ip.Font()
    for text in sentences(["well-known", "-5", "a", "ภาษาไทย", "中文。", "(b)", "😀", "1,000"], 100, most=20):
        breaker.setText(units := icu.UnicodeString(text))
        breaks, start = [len(str(units[:end])) for end in breaker], 0
        for line in lines_of(text, wrap=6):
            later = [end for end in breaks if end > start]
            fits = [end for end in later if font.measure(text[start:end].rstrip(), 1)[2] <= 6]
            end = max(fits, default=later[0])
            assert line.text.rstrip() == text[start:end].rstrip()
            start = end
        assert start == len(text)


def test_a_soft_hyphen_shows_only_at_a_break():
    assert [line.text for line in lines_of("hy\xadphen\xadation", wrap=4.2)] == ["hy\xadphen-", "ation"]
    assert ip.Font().measure("hy\xadphen") == pytest.approx(ip.Font().measure("hyphen"), abs=0.2)


@pytest.mark.parametrize(
    ("text", "lines"),
    [("", [""]), ("a\n", ["a"]), ("a\n\n", ["a", ""]), ("a\r\nb\u2028\0\r\r", ["a", "b", "\ufffd", ""]), ("\n", [""])],
)
def test_lines_end_as_pythons_do(text, lines):
    assert [line.text for line in lines_of(text)] == lines


def test_tabs_go_to_stops_in_svg_too(tmp_path):
    stop = ip.Font().measure("    ")[2]
    assert [ip.Font().measure(f"{cell}\t")[2] / stop for cell in ("", "i", "W", "WW")] == pytest.approx([1, 1, 1, 2])
    ip.export(made("text", "i\tb\t\tc", (0, 20)), tmp_path / "a.svg", region=(0, 0, 99, 30))
    cells = {
        each.text: each.get("transform").split()[4] for each in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")
    }
    assert {text: float(x) / stop for text, x in cells.items()} == pytest.approx({"i": 0, "b": 1, "c": 3}, abs=1e-3)


@pytest.mark.parametrize(
    "emoji", ["\u270c\U0001f3fd", "☝🏽", "1\ufe0f\u20e3", "👩\u200d⚕\ufe0f", "🏳\ufe0f\u200d🌈", "🇯🇵", "❤\ufe0f"]
)
@pytest.mark.parametrize("font", [None, "DejaVu Sans"])
def test_an_emoji_sequence_is_one_picture(emoji, font):
    file_of("Noto Color Emoji"), file_of("DejaVu Sans")
    glyphs = [GLYPHS.glyphs[each.number] for each in lines_of(f"a{emoji}b", font)[0].glyphs]
    assert [bool(each.image) for each in glyphs].count(True) == 1
    assert ip.Font(font).measure(emoji) == ip.Font(font).measure("👍🏽")


def test_plain_labels_do_not_load_icu():
    program = "import sys, inkplane as ip; ip.Font().measure('Zürich 5 °C → Київ'); print('icu' in sys.modules)"
    assert python("-c", program).stdout.strip() == "False"


def face_of(*arguments, **keywords):
    return typeface_of(ip.Font(*arguments, **keywords)).face


def test_fonts_by_style_by_another_language_and_in_a_collection():
    looks = [
        face_of(*each) for each in (["Noto Sans Light"], ["noto sans Semi-Bold Italic"], ["Noto Sans Black", True])
    ]
    assert [(face.weight, face.italic) for face in looks] == [(300, False), (600, True), (900, False)]
    assert ip.Font("Noto Sans Condensed").measure("Wide")[2] < 0.9 * ip.Font().measure("Wide")[2]
    path = file_of("WenQuanYi Micro Hei")
    assert face_of("文泉驿微米黑") is face_of(path)
    assert face_of(f"{path}#1") is face_of(f"{path}#WenQuanYi Micro Hei Mono") is face_of("WenQuanYi Micro Hei Mono")
    assert face_of("DejaVu Sans Bold") is face_of("DejaVu Sans", bold=True)
    with pytest.raises(ip.InkplaneError, match="no face '7'"):
        ip.Font(f"{path}#7")


@pytest.mark.parametrize("name", ["monospace", "serif", "sans-serif"])
def test_generic_names_are_fontconfigs(name):
    need_tool("fc-match", "fontconfig")
    assert face_of(name).family == subprocess.check_output(["fc-match", "-f%{family[0]}", name], text=True)


def test_italic_as_an_axis(tmp_path):
    from fontTools.ttLib import TTFont

    with TTFont(file_of("DejaVu Sans")) as font:
        from fontTools.fontBuilder import addFvar

        addFvar(font, [("slnt", -10, 0, 0, "Slant")], [])
        font.save(tmp_path / "a.ttf")
    assert [face_of(tmp_path / "a.ttf", italic=each).italic for each in (False, True)] == [False, True]


@pytest.mark.parametrize(
    ("language", "region"), [("zh", "SC"), ("zh-TW", "TC"), ("zh-HK", "HK"), ("ja", "JP"), ("ko", "KR")]
)
def test_han_forms_follow_the_language(language, region):
    file_of(family := f"Noto Sans CJK {region}")
    ours = [GLYPHS.glyphs[each.number][:2] for each in lines_of("直骨", language=language)[0].glyphs]
    assert ours == [(face_of(family), face_of(family).font.get_nominal_glyph(ord(each))) for each in "直骨"]


def test_han_forms_follow_the_locale():
    file_of("Noto Sans CJK SC")
    program = "import inkplane as ip; print(len({ip.Font(n).outline('直').length for n in (None, 'Noto Sans CJK SC')}))"
    assert python("-c", program, LC_ALL="zh_CN.UTF-8").stdout.strip() == "1"
