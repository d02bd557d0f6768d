"""Fixes to a DataLoader."""

import collections
import random

import pytest
import torch
from fixes.pasting import pastes
from torch.utils.data import DataLoader, Dataset, IterableDataset

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")


class Numbers(Dataset):
    epoch = 0

    def __len__(self):
        return 12

    def __getitem__(self, at):
        return {"at": at, "epoch": self.epoch, "noise": torch.rand(())}


class Stream(IterableDataset):
    files = (range(5), range(5, 10), range(10, 15), range(15, 20))

    def __init__(self, shard=None):
        self.shard = shard

    def __iter__(self):
        files = list(self.shard.scope(self=self)["files"] if self.shard else self.files)
        random.shuffle(files)
        for file in files:
            yield from file


def column(loader, name):
    return torch.cat([batch[name] for batch in loader]).tolist()


@pastes(loader="DataLoader(..., num_workers=*")
def test_workers_keep_a_map_style_datasets_order_but_not_its_random_numbers(loader):
    def epoch(loader, name):
        torch.manual_seed(0)
        return column(loader, name)

    before, after = DataLoader(Numbers(), 4, True), loader(Numbers(), 4, True, workers=2)
    assert epoch(after, "at") == epoch(before, "at")
    assert epoch(after, "noise") != epoch(before, "noise")
    loader.must_say("random")


@pastes(loader="DataLoader(..., num_workers=*")
def test_workers_see_the_datasets_next_epoch(loader):
    dataset = Numbers()
    batches = loader(dataset, 4, workers=2)
    for dataset.epoch in range(2):
        assert set(column(batches, "epoch")) == {dataset.epoch}


@pastes(loader="DataLoader(..., num_workers=*")
def test_each_worker_replays_an_iterable_dataset_so_the_fix_says_to_shard(loader):
    batches = loader(Stream(), 4, workers=3)
    assert sorted(torch.cat(list(batches)).tolist()) == sorted([*range(20)] * batches.num_workers)
    loader.must_say("get_worker_info", unless_at="* map_style")


@pytest.mark.parametrize("workers", [0, 3, 5])
@pastes(at="input/no-workers fix iterable", shard="*get_worker_info*", loader="DataLoader(*")
def test_a_sharded_dataset_yields_each_sample_once(shard, loader, workers):
    batches = list(loader(Stream(shard), 4, workers=workers))
    assert sorted(torch.cat(batches).tolist()) == list(range(20))
    assert (len(batches) > 5) == (workers > 0)
    shard.must_say("order of samples.*short batch")


@pastes(loader="DataLoader(..., persistent_workers=*")
def test_persistent_workers_miss_changes_to_the_dataset(loader):
    def with_workers(*args, **options):
        return DataLoader(*args, num_workers=2, **options)

    dataset = Numbers()
    batches = loader(dataset, 4, DataLoader=with_workers)
    for dataset.epoch in range(2):
        assert column(batches, "at") == list(range(12))
        assert set(column(batches, "epoch")) == {0}
    loader.must_say("set_epoch, then no longer reach")


@pastes(fault="next(iter(loader))")
def test_one_iterator_moves_on_where_a_new_one_repeats_the_first_batch(fault):
    loader = DataLoader(range(4), 2)
    assert [fault(loader=loader).tolist() for _ in loader] == [[0, 1], [0, 1]]
    assert [batch.tolist() for batch in loader] == [[0, 1], [2, 3]]
    fault.must_say("whole dataset")


@pastes(collate="return *")
def test_a_plain_dict_keeps_the_tensors_and_drops_the_rest(collate):
    def tokenize(samples):
        batch = collections.UserDict(ids=torch.tensor(samples))
        batch.offsets = samples
        return batch

    def plain(samples):
        return collate(batch=tokenize(samples))

    after = list(DataLoader(range(4), 2, num_workers=1, collate_fn=plain))
    assert column(after, "ids") == column(DataLoader(range(4), 2, collate_fn=tokenize), "ids")
    assert not hasattr(after[0], "offsets")
    collate.must_say("plain dict")
