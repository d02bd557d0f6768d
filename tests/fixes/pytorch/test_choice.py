"""From a real recording, the built command chooses the fix that fits the dataset."""

import time

import pytest
import torch
from torch.utils.data import DataLoader, IterableDataset, Subset


class Indexed:
    def __len__(self):
        return 64

    def __getitem__(self, at):
        time.sleep(0.01)
        return torch.ones(4)


class Generating(IterableDataset):
    def __iter__(self):
        return (Indexed()[at] for at in range(64))


class Iterating(IterableDataset):
    def __iter__(self):
        return self

    def __next__(self):
        return Indexed()[0]


@pytest.mark.parametrize(
    ("dataset", "with_stack", "words"),
    [
        (Indexed(), True, "Load in worker processes. Random"),
        (Subset(Indexed(), range(32)), True, "Load in worker processes. Random"),
        (Generating(), True, "This is an IterableDataset"),
        (Iterating(), True, "This is an IterableDataset"),
        (Generating(), False, "No Python stack shows the kind of dataset"),
    ],
)
def test_the_stack_tells_the_kind_of_dataset(proflint, dataset, with_stack, words):
    with torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=0, warmup=1, active=4),
        on_trace_ready=lambda prof: prof.export_chrome_trace(str(proflint.folder / "trace.json")),
        with_stack=with_stack,
    ) as prof:
        for _, batch in zip(range(5), DataLoader(dataset, 2), strict=False):
            batch.sum()
            prof.step()
    [finding] = proflint.check("trace.json", "--select", "input/no-workers")["findings"]
    assert words in finding["fix"]
