"""Fixes to a tf.data pipeline."""

import keras
import tensorflow as tf
from fixes.pasting import pastes
from fixes.tensorflow.models import mlp, randn


def samples(dataset):
    return list(dataset.as_numpy_iterator())


def double(x):
    return 2 * x


def jitter(x):
    return tf.cast(x, tf.float32) + tf.random.uniform(())


@pastes(prefetch="dataset = dataset.prefetch(*")
def test_a_prefetch_keeps_the_samples(prefetch):
    dataset = tf.data.Dataset.range(20)
    assert samples(prefetch.scope(dataset=dataset)["dataset"]) == samples(dataset)


@pastes(parallel="dataset = dataset.map(fn, *")
def test_a_parallel_map_keeps_the_order_and_freezes_nothing(parallel):
    dataset = tf.data.Dataset.range(20)
    assert samples(parallel(dataset=dataset, fn=double)) == samples(dataset.map(double))
    augmented = parallel(dataset=dataset, fn=jitter)
    assert samples(augmented) != samples(augmented)
    parallel.must_say("another order")


@pastes(cache="dataset = dataset.map(decode, *")
def test_augmentation_after_the_cache_differs_in_each_epoch(cache):
    dataset = cache(dataset=tf.data.Dataset.range(20), decode=double, augment=jitter)
    first, second = samples(dataset), samples(dataset)
    assert first != second
    assert [int(x) for x in first] == [int(x) for x in second] == list(range(0, 40, 2))


@pastes(cache="dataset.cache()")
def test_a_cache_freezes_a_shuffle_before_it(cache):
    dataset = cache(dataset=tf.data.Dataset.range(20).shuffle(20))
    assert samples(dataset) == samples(dataset)
    assert sorted(samples(dataset)) == list(range(20))
    cache.must_say("nothing before the cache shuffles")


@pastes(several="*.interleave(make_shard, *")
def test_several_generators_yield_each_sample_once(several):
    def make_shard(shard):
        spec = tf.TensorSpec((), tf.int64)
        return tf.data.Dataset.from_generator(
            lambda at: range(10 * at, 10 * at + 10), args=[shard], output_signature=spec
        )

    dataset = several.scope(shards=2, make_shard=make_shard)["dataset"]
    assert sorted(samples(dataset)) == list(range(20))
    several.must_say("own shard.*order of samples changes")


@pastes(read="*files.interleave(*")
def test_reading_several_files_yields_each_record_once(read, tmp_path):
    paths = [str(tmp_path / name) for name in "ab"]
    for path in paths:
        with tf.io.TFRecordWriter(path) as writer:
            for number in range(3):
                writer.write(f"{path}{number}")
    dataset = read.scope(files=tf.data.Dataset.from_tensor_slices(paths))["dataset"]
    assert sorted(samples(dataset)) == samples(tf.data.TFRecordDataset(paths))
    read.must_say("order of samples changes")


@pastes(pad="*padded_batch(*")
def test_padding_drops_no_sample(pad):
    rows = tf.data.Dataset.range(1, 6).map(lambda length: tf.ones([length]))
    batches = samples(pad(dataset=rows, batch_size=2, shape=[8]))
    assert [row.sum() for batch in batches for row in batch] == [1, 2, 3, 4, 5]
    assert {batch.shape[1] for batch in batches} == {8}
    pad.must_say("mask the padding")


@pastes(repeat="dataset.repeat()", steps="steps_per_epoch")
def test_one_long_epoch_trains_as_two_short_ones(repeat, steps):
    def weights(dataset, **options):
        model = mlp()
        model.compile(keras.optimizers.SGD(), "mse")
        model.fit(dataset, shuffle=False, verbose=0, **options)
        return [each.tolist() for each in model.get_weights()]

    dataset = tf.data.Dataset.from_tensor_slices((randn(8, 8), randn(8, 2))).batch(4)
    assert weights(repeat(dataset=dataset), **{steps.code(): 4}) == weights(dataset, epochs=2)
    repeat.must_say("Lower the epochs to match")
