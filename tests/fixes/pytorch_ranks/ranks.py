"""Runs a test on two ranks. They are forked, so this process must never have run autograd."""

import datetime
import functools
import os
import tempfile

import torch
import torch.distributed as dist


def on_two_ranks(test):
    def rank_main(rank, store, arguments):
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        torch.set_num_threads(1)
        timeout = datetime.timedelta(minutes=1)
        dist.init_process_group("gloo", f"file://{store}", timeout, world_size=2, rank=rank)
        test(**arguments)
        dist.barrier()

    @functools.wraps(test)
    def fork(**arguments):
        with tempfile.TemporaryDirectory() as folder:
            args = (f"{folder}/store", arguments)
            torch.multiprocessing.start_processes(rank_main, args, nprocs=2, start_method="fork")

    return fork
