"""Tiny models, and a loop that trains them."""

import torch
from torch import nn
from torch.nn.functional import mse_loss


def mlp(*middle, width=8):
    """The same weights in each call."""
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(width, width), *middle, nn.Tanh(), nn.Linear(width, 2))


def randn(*shape, seed=1):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def gradients(model):
    return [each.grad for each in model.parameters()]


def trained(model, optimizer=None, steps=3):
    """The weights after a few steps."""
    optimizer = optimizer or torch.optim.SGD(model.parameters(), lr=0.1)
    device = next(model.parameters()).device
    for step in range(steps):
        optimizer.zero_grad()
        mse_loss(model(randn(4, 8, seed=step).to(device)), randn(4, 2).to(device)).backward()
        optimizer.step()
    return model.state_dict()


def written_out_attention(q, k, v, hide=None):
    scores = q @ k.transpose(-2, -1) / q.shape[-1] ** 0.5
    if hide is not None:
        scores = scores.masked_fill(hide, float("-inf"))
    return scores.softmax(-1) @ v
