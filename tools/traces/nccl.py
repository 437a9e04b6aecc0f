#!/usr/bin/env python3
"""Prints what NCCL takes from GPU 0 for each rank, as CSV. Each argument is a case: RANKS[,VARIABLE=VALUE...].

NCCL refuses two ranks on one GPU of one host, so each rank names a host of its own, and they talk over loopback. That
shows the network's transport, and not NVLink's.
"""

import ctypes
import multiprocessing
import os
import sys
from ctypes import byref, c_size_t, c_void_p
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Barrier

from backends import Driver
from overheads import load

BLOCK = 8 << 20
NCCL_UINT8, NCCL_SUM = 1, 0
STAGES = ["open", "all_reduce", "all_to_all", "second_open", "second_all_reduce"]


class UniqueId(ctypes.Structure):
    _fields_ = (("data", ctypes.c_ubyte * 128),)


def run_rank(rank: int, ranks: int, ids: ctypes.Array[UniqueId], barrier: Barrier, out: Connection) -> None:
    os.environ.update(NCCL_HOSTID=f"host{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
    driver, nccl = Driver(), load("nccl")
    block = driver.alloc("cuMemAlloc_v2", BLOCK * (ranks + 1))
    assert block is not None
    start, readings = block[0].value, []

    def read() -> None:
        driver.call("cuCtxSynchronize")
        barrier.wait()
        readings.append(driver.free_bytes())
        barrier.wait()

    def open_and_reduce(number: int) -> c_void_p:
        communicator, data = c_void_p(), c_void_p(start)
        assert rank > 0 or nccl.ncclGetUniqueId(byref(ids[number])) == 0
        barrier.wait()
        assert nccl.ncclCommInitRank(byref(communicator), ranks, ids[number], rank) == 0
        read()
        for count in (1024, BLOCK):  # a small one goes by a tree, and a large one by a ring
            assert nccl.ncclAllReduce(data, data, c_size_t(count), NCCL_UINT8, NCCL_SUM, communicator, None) == 0
        read()
        return communicator

    read()
    first = open_and_reduce(0)
    nccl.ncclGroupStart()
    for peer in range(ranks):
        nccl.ncclSend(c_void_p(start), c_size_t(BLOCK), NCCL_UINT8, peer, first, None)
        nccl.ncclRecv(c_void_p(start + BLOCK * (peer + 1)), c_size_t(BLOCK), NCCL_UINT8, peer, first, None)
    assert nccl.ncclGroupEnd() == 0
    read()
    open_and_reduce(1)
    if rank == 0:
        out.send([(before - after) // ranks for before, after in zip(readings, readings[1:], strict=False)])


def main() -> None:
    print("ranks", "variables", *STAGES, sep=",", flush=True)
    for case in sys.argv[1:]:
        count, *variables = case.split(",")
        ranks, usual = int(count), dict(os.environ)
        os.environ.update(dict(variable.split("=") for variable in variables))
        receiver, sender = multiprocessing.Pipe(duplex=False)
        shared = (multiprocessing.RawArray(UniqueId, 2), multiprocessing.Barrier(ranks), sender)
        processes = [multiprocessing.Process(target=run_rank, args=(rank, ranks, *shared)) for rank in range(ranks)]
        for process in processes:
            process.start()
        if receiver.poll(20):
            print(ranks, " ".join(variables), *receiver.recv(), sep=",", flush=True)
        for process in processes:
            process.kill()
            process.join()
        os.environ.clear()
        os.environ.update(usual)


if __name__ == "__main__":
    main()
