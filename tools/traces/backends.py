"""The real allocators behind one interface. Each imports its framework only when it is chosen."""

import ctypes
from collections.abc import Callable
from typing import Any, Protocol

CUDA_ERROR_OUT_OF_MEMORY = 2
CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4
CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5

Settings = dict[str, str]
Block = tuple[Any, int]  # what keeps the block alive, and its address


class Backend(Protocol):
    def alloc(self, size: int, stream: int) -> Block | None: ...
    def free(self, block: Block, stream: int) -> None: ...
    def release(self) -> None: ...
    def sync(self) -> None: ...
    def usage(self) -> tuple[int | None, int]:
        """Allocated bytes, where the allocator counts them, and reserved bytes."""


class Driver:
    """The primary context of GPU 0, through libcuda."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> bool:
        """False when memory ran out; any other error is raised."""
        status: int = getattr(self.library, name)(*arguments)
        if status not in (0, CUDA_ERROR_OUT_OF_MEMORY):
            raise RuntimeError(f"{name} returned {status}")
        return status == 0

    def alloc(self, name: str, size: int, *arguments: object) -> Block | None:
        pointer = ctypes.c_uint64()
        granted = self.call(name, ctypes.byref(pointer), ctypes.c_size_t(size), *arguments)
        return (pointer, pointer.value) if granted else None

    def free_bytes(self) -> int:
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        self.call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
        return free.value


class Uncached:
    """For allocators on which `release` and `sync` do nothing."""

    def release(self) -> None:
        pass

    def sync(self) -> None:
        pass

    def free(self, block: Block, stream: int) -> None:
        """Dropping the last reference frees the block."""


class Cuda(Uncached):
    def __init__(self, settings: Settings, streams: int) -> None:
        self.driver = Driver()
        self.free_at_start: int | None = None

    def alloc(self, size: int, stream: int) -> Block | None:
        self.free_at_start = self.free_at_start or self.driver.free_bytes()
        return self.driver.alloc("cuMemAlloc_v2", size)

    def free(self, block: Block, stream: int) -> None:
        self.driver.call("cuMemFree_v2", block[0])

    def usage(self) -> tuple[int | None, int]:
        free = self.driver.free_bytes()
        return None, (self.free_at_start or free) - free


class CudaAsync:
    def __init__(self, settings: Settings, streams: int) -> None:
        self.driver = Driver()
        self.pool = ctypes.c_void_p()
        self.driver.call("cuDeviceGetDefaultMemPool", ctypes.byref(self.pool), 0)
        threshold = ctypes.c_uint64(int(settings.get("release_threshold", 0)))
        self.driver.call("cuMemPoolSetAttribute", self.pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, ctypes.byref(threshold))
        self.streams = [ctypes.c_void_p() for _ in range(streams)]
        for stream in self.streams[1:]:
            self.driver.call("cuStreamCreate", ctypes.byref(stream), 1)

    def alloc(self, size: int, stream: int) -> Block | None:
        return self.driver.alloc("cuMemAllocAsync", size, self.streams[stream])

    def free(self, block: Block, stream: int) -> None:
        self.driver.call("cuMemFreeAsync", block[0], self.streams[stream])

    def release(self) -> None:
        self.sync()
        self.driver.call("cuMemPoolTrimTo", self.pool, ctypes.c_size_t(0))

    def sync(self) -> None:
        self.driver.call("cuCtxSynchronize")

    def usage(self) -> tuple[int | None, int]:
        reserved = ctypes.c_uint64()
        self.driver.call(
            "cuMemPoolGetAttribute", self.pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, ctypes.byref(reserved)
        )
        return None, reserved.value


class PyTorch(Uncached):
    def __init__(self, settings: Settings, streams: int) -> None:
        import torch

        self.torch = torch
        if "memory_fraction" in settings:
            torch.cuda.set_per_process_memory_fraction(float(settings["memory_fraction"]))
        self.streams = [torch.cuda.default_stream()] + [torch.cuda.Stream() for _ in range(streams - 1)]

    def alloc(self, size: int, stream: int) -> Block | None:
        try:
            with self.torch.cuda.stream(self.streams[stream]):
                tensor = self.torch.empty(size, dtype=self.torch.uint8, device="cuda")
        except self.torch.OutOfMemoryError:
            return None
        return tensor, tensor.data_ptr()

    def release(self) -> None:
        self.torch.cuda.empty_cache()

    def usage(self) -> tuple[int | None, int]:
        return self.torch.cuda.memory_allocated(), self.torch.cuda.memory_reserved()


class CuPy(Uncached):
    def __init__(self, settings: Settings, streams: int) -> None:
        import cupy

        self.cupy = cupy
        self.pool = cupy.get_default_memory_pool()
        self.streams = [cupy.cuda.Stream.null] + [cupy.cuda.Stream() for _ in range(streams - 1)]

    def alloc(self, size: int, stream: int) -> Block | None:
        try:
            with self.streams[stream]:
                memory = self.pool.malloc(size)
        except self.cupy.cuda.memory.OutOfMemoryError:
            return None
        return memory, memory.ptr

    def release(self) -> None:
        for stream in self.streams:
            self.pool.free_all_blocks(stream)

    def usage(self) -> tuple[int | None, int]:
        return self.pool.used_bytes(), self.pool.total_bytes()


class Jax(Uncached):
    def __init__(self, settings: Settings, streams: int) -> None:
        import jax
        import numpy

        self.jax, self.numpy = jax, numpy
        self.device = jax.devices()[0]

    def alloc(self, size: int, stream: int) -> Block | None:
        try:
            array = self.jax.device_put(self.numpy.zeros(size, "uint8")).block_until_ready()
        except (self.jax.errors.JaxRuntimeError, ValueError) as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            return None
        return array, array.unsafe_buffer_pointer()

    def free(self, block: Block, stream: int) -> None:
        block[0].delete()

    def usage(self) -> tuple[int | None, int]:
        stats = self.device.memory_stats()
        return stats["bytes_in_use"], stats["pool_bytes"]


class Rmm(Uncached):
    def __init__(self, settings: Settings, streams: int) -> None:
        import rmm

        def size(key: str) -> int | None:
            return int(settings[key]) if key in settings else None

        self.rmm = rmm
        self.pool = rmm.mr.PoolMemoryResource(rmm.mr.CudaMemoryResource(), size("initial_size"), size("limit"))

    def alloc(self, size: int, stream: int) -> Block | None:
        try:
            buffer = self.rmm.DeviceBuffer(size=size, mr=self.pool)
        except MemoryError:
            return None
        return buffer, buffer.ptr

    def usage(self) -> tuple[int | None, int]:
        return None, self.pool.pool_size()


BACKENDS: dict[str, Callable[[Settings, int], Backend]] = {
    "cuda": Cuda,
    "cuda_async": CudaAsync,
    "pytorch": PyTorch,
    "cupy": CuPy,
    "jax": Jax,
    "rmm": Rmm,
}
