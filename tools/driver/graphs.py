#!/usr/bin/env python3
"""graphs.py > FILE: does sequences with graphs' allocation nodes and managed memory on the real GPU, as calls.py does.

`graph g +a:100,+b:50,-a` captures a graph that allocates 100 and 50 bytes and frees the first. `run g 1` launches it on
stream 1. The value is what the driver says that it holds for graphs.
"""

import random
from ctypes import byref, c_size_t, c_uint64, c_void_p

from calls import GIB, MIB, OPEN, Process, tabulate

RESERVED_FOR_GRAPHS = 2  # CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT
START = f"{OPEN}; streams 4"


def passing(*sizes: int) -> str:
    return ",".join(f"+x:{size},-x" for size in sizes)


def random_graph(seed: int) -> str:
    rng, live, nodes = random.Random(seed), [], []
    for number in range(rng.randint(3, 24)):
        live.append(f"b{number}")
        nodes.append(f"+b{number}:{int(2 ** rng.uniform(rng.choice([10, 22, 26]), 29))}")
        while live and rng.random() < 0.45:
            nodes.append("-" + live.pop(rng.randrange(len(live))))
    return ",".join(nodes + [f"-{name}" for name in live])


def each_alone(graphs: list[str]) -> str:
    return "; ".join([START, *(f"graph g {nodes}; run g 0; sync; destroy_graph g; trim" for nodes in graphs)])


ONE = passing(64 * MIB)
EXPERIMENTS = {
    "sizes": each_alone([passing(size) for size in (1, MIB, 32 * MIB, 32 * MIB + 1, 100 * MIB, GIB + 1)]),
    "in-turn": each_alone([passing(*(size * MIB for size in sizes)) for sizes in ((64, 64), (64, 96), (96, 64, 200))]),
    "together": each_alone(
        [f"+x:{a * MIB},+y:{b * MIB},-x,+z:{c * MIB},-y,-z" for a, b, c in ((1, 1, 1), (40, 40, 40), (64, 64, 128))]
    ),
    "random": each_alone([random_graph(seed) for seed in range(40)]),
    "one-stream": f"{START}; graph g {ONE}; graph h {passing(200 * MIB)}; run g 0; run h 0; sync; run g 0; sync; "
    "destroy_graph g; destroy_graph h; sync; trim",
    "other-streams": f"{START}; graph g {ONE}; graph h {ONE}; graph i {ONE}; run g 0; sync; run h 1; sync; run i 2; "
    "sync; run g 3; sync; trim; run g 0; run h 1; run i 2; sync; trim",
    "kept": f"{START}; graph g +x:{100 * MIB}; graph h +y:{100 * MIB}; graph i {ONE}; run g 0; run h 0; run i 0; sync; "
    "trim; free x; sync; trim; free y; trim",
    "full-card": f"{START}; graph g {passing(8 * GIB)}; run g 0; sync; allocate filler {76 * GIB}; trim; "
    f"allocate filler {76 * GIB}; run g 0",
    "managed": f"{OPEN}; managed x {GIB}; touch x; managed y {100 * MIB + 1}; touch y; managed z {8 * GIB}; touch z; "
    "free x; free y; free z",
    "managed-small": "; ".join(
        [
            OPEN,
            *(f"managed b{n} {size}; touch b{n}" for n, size in enumerate([1, 4096, MIB, MIB, MIB + 1, 3 * MIB] * 3)),
        ]
    ),
    "managed-many": "; ".join([OPEN, *(f"managed b{n} {37 * MIB + n}; touch b{n}" for n in range(12))]),
}


class GraphProcess(Process):
    def graph(self, name: str, nodes: str) -> int:
        stream, captured = self.live_streams[0], c_void_p()
        status = self.cuda.cuStreamBeginCapture_v2(stream, 0)
        for node in nodes.split(","):
            block, _, size = node[1:].partition(":")
            if size:
                status |= self.cuda.cuMemAllocAsync(self.new(block), c_size_t(int(size)), stream)
                status |= self.cuda.cuMemsetD8Async(self.handles[block], 0, c_size_t(1), stream)
            else:
                status |= self.cuda.cuMemFreeAsync(self.handles[block], stream)
        status |= self.cuda.cuStreamEndCapture(stream, byref(captured))
        status |= self.cuda.cuGraphInstantiateWithFlags(self.new(name), captured, c_uint64())
        return int(status | self.cuda.cuGraphDestroy(captured))

    def run(self, name: str, stream: str) -> int:
        return int(self.cuda.cuGraphLaunch(self.handles[name], self.live_streams[int(stream)]))

    def destroy_graph(self, name: str) -> int:
        return int(self.cuda.cuGraphExecDestroy(self.handles[name]))

    def sync(self) -> int:
        return int(self.cuda.cuCtxSynchronize())

    def trim(self) -> int:
        return int(self.cuda.cuDeviceGraphMemTrim(0))

    def managed(self, name: str, size: str) -> int:
        self.sizes[name] = int(size)
        return int(self.cuda.cuMemAllocManaged(self.new(name), c_size_t(int(size)), 1))

    def touch(self, name: str) -> int:
        return int(self.cuda.cuMemsetD8_v2(self.handles[name], 1, c_size_t(self.sizes[name])) or self.sync())

    def reading(self) -> str:
        held = c_uint64()
        self.cuda.cuDeviceGetGraphMemAttribute(0, RESERVED_FOR_GRAPHS, byref(held))
        return str(held.value)


if __name__ == "__main__":
    tabulate(EXPERIMENTS, GraphProcess)
