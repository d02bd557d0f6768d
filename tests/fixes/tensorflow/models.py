"""Tiny Keras models and their data."""

import keras
import numpy as np


def randn(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape).astype("float32")


def mlp(**last):
    """The same weights in each call. `last` is for the last layer."""
    keras.utils.set_random_seed(0)
    layers = [keras.Input((8,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(2, **last)]
    return keras.Sequential(layers)


def fitted(model, **options):
    """The weights after four steps of a compiled model."""
    model.fit(randn(16, 8), randn(16, 2), batch_size=4, shuffle=False, verbose=0, **options)
    return model.get_weights()


def assert_close(after, before, tolerance=1e-5):
    for one, other in zip(keras.tree.flatten(after), keras.tree.flatten(before), strict=True):
        np.testing.assert_allclose(one, other, rtol=tolerance, atol=tolerance)
