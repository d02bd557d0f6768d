"""Each folder here holds the tests that paste fixes into one framework."""

import importlib.util

import pytest
from fixes.pasting import Paste

FRAMEWORK_OF_FOLDER = {
    "jax": "jax",
    "onnxruntime": "onnxruntime",
    "pytorch": "torch",
    "pytorch_ranks": "torch",
    "tensorflow": "tensorflow",
}


class NeedsFramework(pytest.Module):
    def collect(self):
        framework = FRAMEWORK_OF_FOLDER[self.path.parent.name]
        if importlib.util.find_spec(framework) is None:
            pytest.skip(f"{framework} is not installed; tools/dev test-frameworks runs this")
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.parent.name in FRAMEWORK_OF_FOLDER:
        return NeedsFramework.from_parent(parent, path=module_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test must use each snippet that it claims."""
    result = yield
    for name, value in item.funcargs.items():
        assert not isinstance(value, Paste) or value.was_used.value, f"{name} was never run"
    return result
