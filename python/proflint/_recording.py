"""One way to record steps, for the profilers of TensorFlow, JAX and PyTorch."""

import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proflint import _machine
from proflint._command import StrPath
from proflint._hook import Hook, never_stopping_training


@dataclass(frozen=True)
class Profiler:
    start: Callable[[Path], object]
    mark_step: Callable[[int], AbstractContextManager[object]]
    stop: Callable[[Path], object]


def _saving_xspace(save: Callable[[], object]) -> Callable[[Path], None]:
    def stop(folder: Path) -> None:
        # Other runs and other hosts may have saved in the same folder.
        pattern = f"plugins/profile/*/{socket.gethostname()}*.xplane.pb"
        earlier = set(folder.glob(pattern))
        save()
        for path in set(folder.glob(pattern)) - earlier:
            _machine.add_to_xspace(path)

    return stop


def tensorflow_profiler() -> Profiler:
    import tensorflow as tf

    api = tf.profiler.experimental
    return Profiler(
        start=lambda folder: api.start(str(folder)),
        mark_step=lambda number: api.Trace("train", step_num=number, _r=1),
        stop=_saving_xspace(api.stop),
    )


def jax_profiler() -> Profiler:
    import jax

    def stop() -> None:
        try:
            # Calls return before their work is done, and the last step's would be lost.
            jax.block_until_ready(jax.live_arrays())
        finally:
            jax.profiler.stop_trace()

    return Profiler(
        start=lambda folder: jax.profiler.start_trace(str(folder)),
        mark_step=lambda number: jax.profiler.StepTraceAnnotation("train", step_num=number),
        stop=_saving_xspace(stop),
    )


def save_torch_trace(profiler: Any, path: Path) -> None:
    profiler.export_chrome_trace(str(path))
    _machine.add_to_chrome_trace(path)


def torch_profiler() -> Profiler:
    import torch

    recorder = torch.profiler.profile(record_shapes=True, with_stack=True, profile_memory=True)

    def stop(folder: Path) -> None:
        recorder.stop()
        save_torch_trace(recorder, folder / "keras.pt.trace.json")

    return Profiler(
        start=lambda _: recorder.start(),
        mark_step=lambda number: torch.profiler.record_function(f"ProfilerStep#{number}"),
        stop=stop,
    )


class Recording(Hook):
    """No method raises."""

    def __init__(self, directory: StrPath | None, options: dict[str, Any]) -> None:
        super().__init__(directory, options)
        self._profiler: Profiler | None = None
        self._open_step = ExitStack()
        self._steps = 0

    def _start(self, make_profiler: Callable[[], Profiler]) -> None:
        with never_stopping_training():
            profiler = make_profiler()
            profiler.start(self._folder())
            self._profiler, self._steps = profiler, 0

    def _begin_step(self) -> None:
        with never_stopping_training():
            if self._profiler is not None:
                self._open_step.enter_context(self._profiler.mark_step(self._steps))
                self._steps += 1

    def _end_step(self) -> None:
        with never_stopping_training():
            self._open_step.close()

    def _finish(self) -> None:
        self._end_step()
        profiler, self._profiler = self._profiler, None
        with never_stopping_training():
            if profiler is not None:
                profiler.stop(self._folder())
                self._advise(self._folder())
        self._discard()
