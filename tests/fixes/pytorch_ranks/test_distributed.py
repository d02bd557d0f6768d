"""Fixes to data parallelism and collectives, over Gloo."""

import contextlib  # noqa: F401
import functools

import pytest
import torch
import torch._dynamo  # Once, and not in each rank.
import torch.distributed as dist
from fixes.pasting import pastes
from fixes.pytorch.models import gradients, mlp, randn
from fixes.pytorch_ranks.ranks import on_two_ranks
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks  # noqa: F401
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard
from torch.nn.functional import mse_loss
from torch.nn.parallel import DistributedDataParallel
from torch.testing import assert_close


def own_batch(step=0):
    return randn(4, 8, seed=10 * step + dist.get_rank()), randn(4, 2)


def backward(model, step=0):
    x, y = own_batch(step)
    mse_loss(model(x), y).backward()
    return gradients(model)


def after_steps(model):
    for step in range(3):
        model.zero_grad()
        backward(model, step)
    return gradients(model)


@pastes(reduce="flat = *")
@on_two_ranks
def test_one_buffer_reduces_every_tensor(reduce):
    before = [own_batch()[0].T.contiguous(), own_batch(1)[0][0, 0]]
    after = [own_batch()[0].T, own_batch(1)[0][0, 0]]
    for tensor in before:
        dist.all_reduce(tensor)
    reduce.scope(tensors=after)
    assert_close(after, before)


@pastes(accumulate="with *no_sync():*", no_sync="model.no_sync()")
@on_two_ranks
def test_one_exchange_after_the_last_micro_batch_gives_the_same_gradients(accumulate, no_sync):
    before, after, by_hand = (DistributedDataParallel(mlp()) for _ in range(3))
    for step in range(2):
        backward(before, step)
        x, y = own_batch(step)
        accumulate.scope(model=after, loss_fn=mse_loss, x=x, y=y, is_last=step == 1)
    with no_sync(model=by_hand):
        assert_close(backward(by_hand), backward(mlp()))
    assert_close(gradients(after), gradients(before))
    assert_close(backward(by_hand, 1), gradients(before))


@pastes(name="bucket_cap_mb")
@on_two_ranks
def test_smaller_buckets_give_the_same_gradients(name):
    after = DistributedDataParallel(mlp(), **{name.code(): 1e-4})
    assert_close(after_steps(after), after_steps(DistributedDataParallel(mlp())))


@pastes(compress="model.register_comm_hook(*")
@on_two_ranks
def test_compressed_gradients_keep_two_digits(compress):
    before, after = DistributedDataParallel(mlp()), DistributedDataParallel(mlp())
    compress(model=after)
    assert_close(backward(after), backward(before), rtol=0.01, atol=0.005)
    assert not torch.equal(gradients(after)[0], gradients(before)[0])
    compress.must_say("check accuracy")


@pytest.mark.filterwarnings("ignore:.*broadcast_buffers")
@pastes(option=["forward_sync_buffers=*", "broadcast_buffers=*"])
@on_two_ranks
def test_without_the_broadcast_the_ranks_statistics_drift_apart(option):
    def ranks_agree(**options):
        model = DistributedDataParallel(mlp(nn.BatchNorm1d(8)), **options)
        after_steps(model)
        model.eval()(own_batch()[0])
        own = model.module[1].running_mean
        first = own.clone()
        dist.broadcast(first, 0)
        return torch.equal(own, first)

    assert ranks_agree()
    assert ranks_agree(**option.keywords()) == (dist.get_rank() == 0)
    option.must_say("drift apart")


@pastes(no_search="find_unused_parameters=*", static="static_graph=*")
@on_two_ranks
def test_without_the_search_an_unused_parameter_needs_a_static_graph(no_search, static):
    def train(has_unused, **options):
        model = mlp()
        if has_unused:
            model.unused = nn.Parameter(torch.ones(1))
        return after_steps(DistributedDataParallel(model, **options))

    assert_close(train(False, **no_search.keywords()), train(False, find_unused_parameters=True))
    assert_close(
        train(True, **no_search.keywords(), **static.keywords()),
        train(True, find_unused_parameters=True),
    )
    with pytest.raises(RuntimeError, match="Expected to have finished reduction"):
        train(True, **no_search.keywords())
    no_search.must_say("raises")


@pastes(option="async_op=*", wait="work.wait()")
@on_two_ranks
def test_an_early_all_to_all_is_whole_after_the_wait(option, wait):
    sent, before, after = own_batch()[0], torch.zeros(4, 8), torch.zeros(4, 8)
    dist.all_to_all_single(before, sent)
    wait(work=dist.all_to_all_single(after, sent, **option.keywords()))
    assert_close(after, before)


@pastes(wrap="FSDP(*", option="forward_prefetch=*")
@on_two_ranks
def test_prefetching_in_fsdp1_gives_the_same_gradients(wrap, option):
    fsdp = functools.partial(
        FullyShardedDataParallel,
        device_id=torch.device("cpu"),
        auto_wrap_policy=torch.distributed.fsdp.wrap.ModuleWrapPolicy([nn.Linear]),
    )
    for after in wrap(mlp(), FSDP=fsdp), fsdp(mlp(), **option.keywords()):
        assert after.forward_prefetch
        assert_close(after_steps(after), after_steps(fsdp(mlp())))


@pastes(prefetch="*layer.set_modules_to_forward_prefetch(*")
@on_two_ranks
def test_prefetching_in_fsdp2_gives_the_same_gradients(prefetch):
    def sharded():
        torch.manual_seed(0)
        model, mesh = mlp(nn.Linear(8, 8), nn.Linear(8, 8)), init_device_mesh("cpu", (2,))
        layers = [fully_shard(each, mesh=mesh) for each in model if isinstance(each, nn.Linear)]
        return fully_shard(model, mesh=mesh), layers

    (before, _), (after, layers) = sharded(), sharded()
    prefetch.scope(layers=layers)
    whole = [[each.full_tensor() for each in after_steps(model)] for model in (after, before)]
    assert_close(*whole)


@pastes(command="torchrun *")
def test_every_process_sees_every_sample_unless_a_sampler_splits_them(command, tmp_path):
    (tmp_path / "train.py").write_text(
        "import os, pathlib\npathlib.Path(os.environ['RANK']).write_text(os.environ['WORLD_SIZE'])"
    )
    command.shell(tmp_path, devices=2)
    assert [(tmp_path / rank).read_text() for rank in "01"] == ["2", "2"]
    samplers = [torch.utils.data.DistributedSampler(range(8), 2, rank) for rank in range(2)]
    assert sorted(at for sampler in samplers for at in sampler) == list(range(8))
    command.must_say("divide the batch size.*DistributedSampler")
