import sys
from contextlib import ExitStack

from tests.parts.processes import finish, started

WORKER = """
from rngc.jit import kernel
from rngc_jobs.pipeline.compiling import load_kernels

@kernel
def double(x):
    return 2 * x

print(flush=True)
input()
load_kernels({__file__: lambda: double(1)})
print(len(double.stats.cache_hits), double(21))
"""


def test_workers_that_start_together_compile_a_kernel_once(tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    command = [sys.executable, tmp_path / "worker.py"]
    options = {"stdin": -1, "stdout": -1, "env": {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    with ExitStack() as stack:
        workers = [stack.enter_context(started(*command, **options)) for _ in range(3)]
        for worker in workers:
            worker.stdout.readline()
        for worker in workers:
            print(file=worker.stdin, flush=True)
        loaded_from_cache = sorted(finish(worker).stdout for worker in workers)
    assert loaded_from_cache == ["0 42\n", "1 42\n", "1 42\n"]
