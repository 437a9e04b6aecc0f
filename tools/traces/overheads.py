#!/usr/bin/env python3
"""Prints what a CUDA library or a framework takes from GPU 0 beyond a bare context. Give one name to each run."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path

from backends import Driver

CUFFT_C2C = 0x29
CURAND_RNG_PSEUDO_DEFAULT = 100
CREATORS = {
    "cublas": "cublasCreate_v2",
    "cublasLt": "cublasLtCreate",
    "cudnn": "cudnnCreate",
    "cusolver": "cusolverDnCreate",
    "cusparse": "cusparseCreate",
}


def load(name: str) -> ctypes.CDLL:
    """From NVIDIA's wheels, or else from the toolkit."""
    folders = [*(lib for site in sys.path for lib in Path(site).glob("nvidia/*/lib")), Path("/usr/local/cuda/lib64")]
    return ctypes.CDLL(str(next(path for folder in folders for path in sorted(folder.glob(f"lib{name}.so.*")))))


def make_handle(name: str, driver: Driver) -> int:
    library, handle = load(name), ctypes.c_void_p()
    if name == "cufft":
        status = library.cufftPlan2d(ctypes.byref(handle), 1024, 512, CUFFT_C2C)  # a size with no workspace
    elif name == "nccl":
        status = library.ncclCommInitAll(ctypes.byref(handle), 1, None)
    elif name == "curand":
        library.curandCreateGenerator(ctypes.byref(handle), CURAND_RNG_PSEUDO_DEFAULT)
        block = driver.alloc("cuMemAlloc_v2", 4 << 20)
        assert block is not None
        status = library.curandGenerateUniform(handle, block[0], ctypes.c_size_t(1 << 20))
        driver.call("cuMemFree_v2", block[0])
    else:
        status = getattr(library, CREATORS[name])(ctypes.byref(handle))
    if status != 0:
        raise RuntimeError(f"{name} returned {status}")
    return 0


def use_cupy() -> int:
    import cupy

    (cupy.ones(1 << 20) * 2).sum().item()
    return int(cupy.get_default_memory_pool().total_bytes())


def use_rmm() -> int:
    import rmm

    rmm.mr.set_current_device_resource(rmm.mr.PoolMemoryResource(rmm.mr.CudaMemoryResource(), 64 << 20))
    return 64 << 20


def use_pytorch_stream() -> int:
    import torch

    with torch.cuda.stream(torch.cuda.Stream()):
        torch.empty(1, device="cuda")
    return int(torch.cuda.memory_reserved())


# Each returns the bytes in its pool.
FRAMEWORKS: dict[str, Callable[[], int]] = {"cupy": use_cupy, "rmm": use_rmm, "pytorch-stream": use_pytorch_stream}


def main() -> None:
    name = sys.argv[1]
    driver = Driver()
    free = driver.free_bytes()
    for use in ["once"] if name in FRAMEWORKS else ["first", "second"]:
        pool = FRAMEWORKS[name]() if name in FRAMEWORKS else make_handle(name, driver)
        print(name, use, free - driver.free_bytes() - pool)
        free = driver.free_bytes()


if __name__ == "__main__":
    main()
