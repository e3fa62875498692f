import julesz
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image


def test_the_texture_has_the_exemplars_colour_and_stripes(exemplar):
    texture = julesz.synthesize(exemplar, shape=(40, 96))
    assert (texture.shape, texture.dtype) == ((40, 96, 3), np.uint8)
    assert_allclose(texture.mean((0, 1)), exemplar.mean((0, 1)), atol=4)
    power = (np.abs(np.fft.rfft(texture[..., 0] - texture[..., 0].mean())) ** 2).sum(0)
    assert abs(power.argmax() - 96 / 8) <= 1


@pytest.mark.parametrize(("dtype", "white", "out"), [("u2", 65535, "u2"), ("f8", 1, "f4"), ("i4", 255, "u1")])
def test_the_texture_has_the_exemplars_scale(exemplar, dtype, white, out):
    grey = (exemplar[..., 0] * (white / 255)).astype(dtype)
    texture = julesz.synthesize(grey, 48)
    assert (texture.shape, texture.dtype) == ((48, 48), np.dtype(out))
    assert texture.mean() == pytest.approx(grey.mean(), rel=0.03)


def test_python_and_the_command_give_the_same_pixels(exemplar, python, tmp_path):
    Image.fromarray(exemplar).save(tmp_path / "in.png")
    arguments = ["synth", "in.png", "-o", "out.png", "--size", "40x24", "--seed", "7", "--preset", "novel"]
    python("import _julesz_command; _julesz_command.main()", *arguments)
    texture = julesz.synthesize(exemplar, (24, 40), seed=np.int64(7), preset="novel")
    assert_array_equal(texture, Image.open(tmp_path / "out.png"))
    assert not np.array_equal(texture, julesz.synthesize(exemplar, (24, 40), preset="novel"))
