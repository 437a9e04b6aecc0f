#!/usr/bin/env python3
"""calls.py > FILE: does sequences of driver calls on the real GPU, each in a fresh process, and writes a table.

It has the status of each call and the memory in use after it. tests/driver/calls_test.cpp makes the same calls of
`driver::Device`. The sizes that fill the card suit an H100 with 80 GB.
"""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint64, c_void_p

MIB = 1 << 20
GIB = 1 << 30
STATUSES = {
    0: "success",
    1: "invalid_value",
    2: "out_of_memory",
    201: "invalid_context",
    701: "launch_out_of_resources",
}
LIMITS = {"stack": 0, "heap": 2}
OPEN = "context a"
FILL = f"allocate filler {76 * GIB}"

EXPERIMENTS = {
    "refusal": f"{OPEN}; {FILL}; allocate b {8 * GIB}; allocate c {GIB}; free filler; "
    f"allocate b {8 * GIB}; free filler",
    "no-context": f"allocate b {MIB}; {OPEN}; allocate b 0; destroy a; allocate b {MIB}",
    "refused-stack": f"{OPEN}; set stack 4096; {FILL}; set stack 65536; get stack; launch 0; get stack; "
    "free filler; set stack 65536; get stack",
    "refused-launch": f"{OPEN}; {FILL}; launch 65536; get stack; launch 0; free filler; launch 65536; get stack",
    "smaller-stack": f"{OPEN}; launch 8192; get stack; set stack 2048; get stack; launch 0; "
    "set stack 600000; get stack",
    "heap-in-use": f"{OPEN}; set heap {64 * MIB}; get heap; launch_malloc; set heap {128 * MIB}; get heap",
    "refused-heap": f"{OPEN}; {FILL}; set heap {8 * GIB}; launch_malloc; free filler; launch_malloc",
    "streams": f"{OPEN}; streams 40; destroy_streams 40; streams 20; streams 20; streams 20; "
    "destroy_streams 50; streams 50",
    "contexts": f"{OPEN}; allocate x {GIB}; context b; set stack 4096; allocate y {GIB}; current a; get stack; "
    "destroy b; free x; destroy a; context c; get stack",
    "small-blocks": f"{OPEN}; allocate x 1024; context b; allocate y 1024; destroy b; current a; allocate z 1024",
    "refused-context": f"{OPEN}; allocate filler {80_300 * MIB}; context b; free filler; context b",
    "mapped": f"{OPEN}; reserve r {GIB}; create m {256 * MIB}; map r 0 m; release m; "
    f"unmap r 0 {256 * MIB}; unreserve r",
    "mapped-twice": f"{OPEN}; reserve r {GIB}; create m {256 * MIB}; map r 0 m; map r {512 * MIB} m; map r 0 m; "
    f"unmap r 0 {256 * MIB}; release m; unreserve r; unmap r {512 * MIB} {256 * MIB}; unreserve r",
    "mapped-together": f"{OPEN}; reserve r {GIB}; create m {2 * MIB}; create n {20 * MIB}; map r 0 m; "
    f"map r {2 * MIB} n; "
    f"unmap r 0 {22 * MIB}; release m; release n",
    "refused-memory": f"{OPEN}; {FILL}; create m {8 * GIB}; free filler; create m {8 * GIB}; destroy a; release m",
    "vast-reservation": f"{OPEN}; reserve r {1024 * GIB}; create m {2 * MIB}; map r {512 * GIB} m",
}

KERNEL = """.version 7.0
.target sm_75
.address_size 64
.extern .func (.param .b64 block) malloc(.param .b64 size);
{variables}
.visible .entry kernel(.param .u64 index) {{
  .reg .b64 %r<4>;
  ld.param.u64 %r0, [index];
  {body}
  ret;
}}"""
# The index is not known when this is compiled, so the whole frame stays.
FRAME = """.local .align 8 .b8 frame[{size}];
  mov.u64 %r1, frame;
  add.u64 %r1, %r1, %r0;
  st.local.u64 [%r1], %r0;
  ld.local.u64 %r2, [frame];
  .reg .pred %never;
  setp.ne.u64 %never, %r0, 0;
  @%never st.global.u64 [%r0], %r2;"""
MALLOC = """{ .param .b64 size; .param .b64 block;
  st.param.b64 [size], 16;
  call.uni (block), malloc, (size);
  ld.param.b64 %r1, [block];
  st.global.u64 [kept], %r1; }"""
# A module's variables take a page, which the catalogue's figure for malloc includes.
MALLOC_VARIABLES = ".visible .global .u64 kept;"


class AllocationProperties(ctypes.Structure):
    _fields_ = (("words", ctypes.c_int * 8),)


class Process:
    """Each method is an operation, and returns the driver's status."""

    def __init__(self) -> None:
        self.cuda = ctypes.CDLL("libcuda.so.1")
        self.nvml = ctypes.CDLL("libnvidia-ml.so.1")
        self.handles: dict[str, c_uint64] = {}
        self.sizes: dict[str, int] = {}
        self.live_streams: list[c_void_p] = []
        self.value = ""
        self.gpu = c_void_p()
        self.cuda.cuInit(0)
        self.nvml.nvmlInit_v2()
        self.nvml.nvmlDeviceGetHandleByIndex_v2(0, byref(self.gpu))

    def used(self) -> int:
        time.sleep(0.05)
        memory = (c_uint64 * 5)(40 | 2 << 24)  # nvmlMemory_v2_t: version, total, reserved, free, used
        self.nvml.nvmlDeviceGetMemoryInfo_v2(self.gpu, memory)
        return int(memory[4])

    def new(self, name: str) -> object:
        self.handles[name] = c_uint64()
        return byref(self.handles[name])

    def address(self, name: str, offset: str) -> c_uint64:
        return c_uint64(self.handles[name].value + int(offset))

    def context(self, name: str) -> int:
        return int(self.cuda.cuCtxCreate_v2(self.new(name), 0, 0))

    def current(self, name: str) -> int:
        return int(self.cuda.cuCtxSetCurrent(self.handles[name]))

    def destroy(self, name: str) -> int:
        return int(self.cuda.cuCtxDestroy_v2(self.handles[name]))

    def set(self, limit: str, size: str) -> int:
        return int(self.cuda.cuCtxSetLimit(LIMITS[limit], c_size_t(int(size))))

    def get(self, limit: str) -> int:
        size = c_size_t()
        status = self.cuda.cuCtxGetLimit(byref(size), LIMITS[limit])
        self.value = str(size.value)
        return int(status)

    def allocate(self, name: str, size: str) -> int:
        return int(self.cuda.cuMemAlloc_v2(self.new(name), c_size_t(int(size))))

    def free(self, name: str) -> int:
        return int(self.cuda.cuMemFree_v2(self.handles[name]))

    def streams(self, count: str) -> int:
        made = [c_void_p() for _ in range(int(count))]
        self.live_streams += made
        return max(int(self.cuda.cuStreamCreate(byref(stream), 0)) for stream in made)

    def destroy_streams(self, count: str) -> int:
        return max(int(self.cuda.cuStreamDestroy_v2(self.live_streams.pop())) for _ in range(int(count)))

    def create(self, name: str, size: str) -> int:
        self.sizes[name] = int(size)
        pinned_on_device_0 = AllocationProperties((1, 0, 1, 0))
        return int(self.cuda.cuMemCreate(self.new(name), c_size_t(int(size)), byref(pinned_on_device_0), c_uint64()))

    def release(self, name: str) -> int:
        return int(self.cuda.cuMemRelease(self.handles[name]))

    def reserve(self, name: str, size: str) -> int:
        self.sizes[name] = int(size)
        anywhere = (c_size_t(), c_uint64(), c_uint64())
        return int(self.cuda.cuMemAddressReserve(self.new(name), c_size_t(int(size)), *anywhere))

    def unreserve(self, name: str) -> int:
        return int(self.cuda.cuMemAddressFree(self.handles[name], c_size_t(self.sizes[name])))

    def map(self, name: str, offset: str, memory: str) -> int:
        size = c_size_t(self.sizes[memory])
        return int(self.cuda.cuMemMap(self.address(name, offset), size, c_size_t(), self.handles[memory], c_uint64()))

    def unmap(self, name: str, offset: str, size: str) -> int:
        return int(self.cuda.cuMemUnmap(self.address(name, offset), c_size_t(int(size))))

    def run_kernel(self, body: str, variables: str = "") -> int:
        module, function, index = c_void_p(), c_void_p(), c_uint64()
        arguments = (c_void_p * 1)(ctypes.addressof(index))
        return int(
            self.cuda.cuModuleLoadData(byref(module), KERNEL.format(body=body, variables=variables).encode())
            or self.cuda.cuModuleGetFunction(byref(function), module, b"kernel")
            or self.cuda.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
            or self.cuda.cuCtxSynchronize()
        )

    def launch(self, frame: str) -> int:
        return self.run_kernel(FRAME.format(size=frame) if int(frame) else "")

    def reading(self) -> str:
        """For the table's last column."""
        return self.value

    def launch_malloc(self) -> int:
        return self.run_kernel(MALLOC, MALLOC_VARIABLES)


def tabulate(experiments: dict[str, str], start: Callable[[], Process]) -> None:
    """Runs the script again for each experiment, with its name as the argument."""
    if len(sys.argv) == 1:
        print("experiment", "operation", "status", "used_bytes", "value", sep="\t", flush=True)
        for name in experiments:
            subprocess.run([sys.executable, sys.argv[0], name], check=True)
        return
    name, process = sys.argv[1], start()
    for operation in experiments[name].split("; "):
        verb, *arguments = operation.split()
        process.value = ""
        status = getattr(process, verb)(*arguments)
        print(name, operation, STATUSES.get(status, status), process.used(), process.reading(), sep="\t")


if __name__ == "__main__":
    tabulate(EXPERIMENTS, Process)
