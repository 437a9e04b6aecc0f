"""Measures an unchanged PyTorch program on a real GPU, once this folder is on PYTHONPATH.

With MEASURE=FILE, each process that used the GPU adds a row to FILE as it ends: NAME, its most allocated bytes,
its most reserved, and what was in use outside its pool. With CAP=BYTES, its pool is capped.
"""

import atexit
import os
import subprocess
import sys

# In another process, since one that has started CUDA cannot fork.
ASK_TOTAL = """import ctypes
cuda, total = ctypes.CDLL("libcuda.so.1"), ctypes.c_size_t()
assert cuda.cuInit(0) == 0 and cuda.cuDeviceTotalMem_v2(ctypes.byref(total), 0) == 0
print(total.value)"""


def write_row() -> None:
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized() or torch.cuda.max_memory_allocated() == 0:
        return
    free, total = torch.cuda.mem_get_info()
    figures = torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved()
    with open(os.environ["MEASURE"], "a") as file:
        print(os.environ["NAME"], *figures, total - free - torch.cuda.memory_reserved(), sep=",", file=file)


def cap_pool(cap: int) -> None:
    total = int(subprocess.check_output([sys.executable, "-c", ASK_TOTAL]))
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = f"per_process_memory_fraction:{cap / total:.12f}"


if "CAP" in os.environ:
    cap_pool(int(os.environ.pop("CAP")))
if "MEASURE" in os.environ:
    atexit.register(write_row)
