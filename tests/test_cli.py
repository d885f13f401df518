"""The command line."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from foreign import milton, page, stroke, xournal
from inkplane.cli.main import main
from oracle import Stroke
from reference import assert_close, expected
from support import python


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.xopp").write_bytes(xournal(page(stroke("0 0 30 15"))))
    (tmp_path / "blank.xopp").write_bytes(xournal(page()))
    (tmp_path / "b.mlt").write_bytes(milton(9))
    (tmp_path / "misnamed.png").write_bytes(milton(1))


def rendered(command, name="out.png"):
    assert main([*command.split(), "-o", name]) == 0
    with Image.open(name) as image:
        return np.asarray(image)


def test_with_no_options_the_whole_drawing_is_shown_with_a_margin():
    pixels = rendered("render a.xopp")
    assert pixels.shape[1] == 1600
    rows, columns = np.nonzero(pixels[..., 1] < 128)
    assert 0 < rows.min() < 60 > len(pixels) - 1 - rows.max() > 0
    assert 0 < columns.min() < 60 > 1599 - columns.max() > 0


def test_region_scale_and_background():
    pixels = rendered("render a.xopp --region -10,-5,30,15 --scale 2 --background blue --renderer cpu")
    assert_close(pixels, expected([Stroke([(20, 10), (100, 50)], 8, (1, 0, 0, 1))], (80, 40), (0, 0, 1, 1)), 1)


def test_width_jpeg_and_a_blank_drawing():
    assert rendered("render a.xopp --width 333", "out.jpg").shape[1:] == (333, 3)
    assert (rendered("render blank.xopp") == 255).all()


def test_info(capsys):
    assert main(["info", "b.mlt", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {"layers": 3, "strokes": 4, "erasers": 1, "points": 8, "bounds": [-2, -3, 21, 1.5]}
    assert err == "inkplane: warning: b.mlt: left out 1 layer effect\n"
    assert main(["info", "a.xopp"]) == main(["info"]) == 0
    out = capsys.readouterr().out
    assert "bounds:   -2,-2,42,22" in out
    assert "threads" in out


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("render gone.mlt -o out.png", 1, "gone.mlt: No such file"),
        ("info gone.mlt", 1, "gone.mlt: No such file"),
        ("render a.xopp -o gone/out.png", 1, "out.png: there is no folder gone"),
        ("render a.xopp -o out.png --scale 1e9", 1, "limit"),
        ("render misnamed.png -o misnamed.png", 1, "overwrite"),
        ("render a.xopp", 2, "--output"),
        ("render a.xopp -o out.txt", 2, ".png"),
        ("render a.xopp -o out.png --scale 2 --width 9", 2, "not both"),
        ("render a.xopp -o out.png --scale nan", 2, "--scale"),
        ("render a.xopp -o out.png --width 0", 2, "--width"),
        ("render a.xopp -o out.png --region 1,2,3", 2, "--region"),
        ("render a.xopp -o out.png --region 0,0,0,5", 2, "--region"),
        ("render a.xopp -o out.png --background blurple", 2, "blurple"),
        ("render a.xopp -o out.png --renderer abacus", 2, "abacus"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(command, status, words, capsys, tmp_path):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(command.split()) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_files_control_characters_never_reach_the_terminal(capsys, tmp_path):
    (tmp_path / "a\x1b[2J.obj").write_text("v \x1b]0;x\x07\x9b 5\n")
    assert main(["info", "a\x1b[2J.obj"]) == 1
    line = capsys.readouterr().err
    assert (line[:-1].isprintable(), r"a\x1b[2J.obj" in line, r"]0;x\x07\x9b" in line) == (True, True, True)


@pytest.mark.parametrize("suffix", [".png", ".pdf", ".inkplane"])
def test_a_missing_folder_and_a_long_path_are_named(suffix, capsys):
    for name, cause in (("lost/a", "there is no folder lost"), ("a" * 300, "too long")):
        assert main(["render", "a.xopp", "-o", name + suffix]) == 1
        assert cause in capsys.readouterr().err


def test_a_document_in_a_folder_too_deep_or_missing_says_so(tmp_path):
    (deep := tmp_path.joinpath(*["d" * 200] * 3)).mkdir(parents=True)
    assert main(["render", "a.xopp", "-o", "a.inkplane"]) == 0
    shutil.copy("a.inkplane", deep)
    for path in (deep / "a.inkplane", deep / "new.inkplane", "a" * 241 + ".inkplane"):
        with pytest.raises(ip.InkplaneError, match="path is too long"):
            ip.Document(path)
    with pytest.raises(ip.InkplaneError, match="there is no folder lost"):
        ip.Document("lost/a.inkplane")


def test_a_document_copied_in_the_middle_of_a_write_says_so(tmp_path):
    path, states = tmp_path / "a.inkplane", []
    for _ in range(2):
        with ip.Document(path) as document:
            document.layers[0].strokes(np.random.default_rng(0).random((3000, 9, 2)))
        states.append(path.read_bytes())
    for cut in range(16384, len(states[1]), 65536):  # a write goes through the file from its start
        path.write_bytes(states[1][:cut] + states[0][cut:])
        with pytest.raises(ip.InkplaneError, match="copied in the middle of a write"):
            ip.Document(path)


def test_sigterm_during_an_export_leaves_no_file(tmp_path):
    program = """if True:
        import os, signal, inkplane as ip
        picture = ip.Picture()
        picture.disc((0, 0), radius=50)
        def terminate(share): print(len(os.listdir("out")), flush=True), signal.raise_signal(signal.SIGTERM)
        ip.export(picture, "out/a.png", progress=terminate)"""
    (tmp_path / "out").mkdir()
    done = python("-c", program, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout, list((tmp_path / "out").iterdir())) == (-15, "1\n", [])
