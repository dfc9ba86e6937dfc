import subprocess
import sys

KERNEL = """
from made.near import FACTOR
from rngc.jit import kernel

@kernel
def times(x):
    return FACTOR * x
"""


def test_the_cache_misses_only_when_a_file_behind_the_kernel_changes(tmp_path):
    (tmp_path / "made").mkdir()
    (tmp_path / "made/kernels.py").write_text(KERNEL)
    (tmp_path / "made/near.py").write_text("from made.far import FACTOR")

    def run(factor):
        (tmp_path / "made/far.py").write_text(f"FACTOR = {factor}")
        code = "from made.kernels import times; print(times(7), len(times.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, text=True)

    assert [run(2), run(2), run(3)] == ["14 0\n", "14 1\n", "21 0\n"]


def test_a_damaged_or_full_cache_costs_only_a_warning(tmp_path):
    (tmp_path / "made").mkdir()
    (tmp_path / "made/kernels.py").write_text(KERNEL)
    (tmp_path / "made/near.py").write_text("FACTOR = 2")

    def run(first="pass"):
        code = f"{first}; from made.kernels import *; print(times(7), len(times.stats.cache_hits))"
        done = subprocess.run(
            [sys.executable, "-Bc", code], cwd=tmp_path, text=True, capture_output=True, check=True
        )
        return done.stdout, "Numba's cache in" in done.stderr

    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    assert [run(full), run()] == [("14 0\n", True), ("14 0\n", False)]
    for file in tmp_path.glob("made/__pycache__/*.nb[ic]"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == [("14 0\n", True), ("14 1\n", False)]
