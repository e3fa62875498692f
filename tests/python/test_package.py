import ast
import inspect
import re
from pathlib import Path

import julesz
import numpy as np
import pytest
from julesz import _core
from PIL import Image

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = re.findall(r"^```python\n(.*?)^```", (DOCS / "python.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    (tmp_path / "docs").symlink_to(DOCS)
    monkeypatch.chdir(tmp_path)
    return lambda examples: exec("\n".join(examples), {})


def test_the_manuals_examples_run(run_examples, tmp_path):
    run_examples(example for example in EXAMPLES if "torch" not in example)
    assert (tmp_path / "tile.png").exists()


@pytest.mark.gpu
def test_the_manuals_pytorch_example_runs(run_examples):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    run_examples(EXAMPLES)


def test_importing_loads_neither_scikit_learn_nor_opencv(python):
    python("""
import sys
from julesz import *
assert "sklearn" not in sys.modules
assert "opencv" not in open("/proc/self/maps").read()
""")


def test_the_estimator_says_what_it_lacks(python):
    done = python("""
import sys, julesz
sys.modules["sklearn"] = None
try:
    julesz.KMeans
except ImportError as error:
    print(error)
""")
    assert "needs scikit-learn" in done.stdout


def test_the_engines_libraries_come_from_the_package(python):
    maps = python("import julesz; print(open('/proc/self/maps').read())").stdout
    [folder] = {Path(path).parent for path in re.findall(r"/\S*lib(?:tbb|hwy|fmt|cudart)\.so\S*", maps)}
    assert not re.search(r"/lib(?:tbb|hwy|fmt|cudart)\.so", maps), "another package would be handed these"
    assert folder == Path(julesz.__file__).resolve().with_name("lib")


def test_the_module_needs_no_libstdcxx_from_the_process():
    assert b"libstdc++.so" not in Path(_core.__file__).read_bytes()


def test_the_stub_declares_the_compiled_modules_names():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    names = {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    names |= {node.name for node in stub.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert {name for name in names if name[0] != "_"} == {name for name in dir(_core) if name[0] != "_"}


def test_the_manual_names_every_function():
    manual = (DOCS / "python.md").read_text()
    functions = [name for name in julesz.__all__ if inspect.isfunction(getattr(julesz, name))]
    assert [name for name in functions if not re.search(rf"[`.]{name}\b", manual)] == []


def test_devices():
    cpu, *gpus = julesz.devices()
    assert (cpu.id, cpu.problem, cpu.architecture) == ("cpu", "", julesz.instruction_sets()[0])
    usable = [gpu.id for gpu in gpus if not gpu.problem]
    assert julesz.kmeans([[0]], 1).device == [*usable, "cpu"][0]


def test_the_command_writes_and_reads_openexr(exemplar, python, tmp_path):
    Image.fromarray(exemplar[..., 0] * np.float32(-10)).save(tmp_path / "in.tif")
    for source, texture in [("in.tif", "between.exr"), ("between.exr", "out.tif")]:
        python("import _julesz_command; _julesz_command.main()", "synth", source, "-o", texture, "--size", 32)
    with Image.open(tmp_path / "out.tif") as texture:
        assert np.mean(texture) == pytest.approx(-1600, rel=0.1)
