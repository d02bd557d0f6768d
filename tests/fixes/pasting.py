"""Hands a test the rules' own code, to run as a reader would paste it."""

import ast
import inspect
import multiprocessing
import re
import subprocess
import sys
from pathlib import Path

import pytest
from fixes.snippets import matches, snippets_like


class Paste:
    """A snippet, with the imports of the test's module as those of the reader's program."""

    def __init__(self, snippet, imports):
        self.snippet, self.imports = snippet, imports
        self.was_used = multiprocessing.RawValue("b")  # A forked rank can set it too.

    def code(self, /, **names):
        """The text, with each {placeholder} filled in."""
        self.was_used.value = True
        return re.sub(r"\{(\w+)(?::raw)?\}", lambda at: str(names[at[1]]), self.snippet.code)

    def scope(self, /, *args, **names):
        """Runs it, with `args` in place of a call's "...", and returns the variables."""
        return self._run(self._parse(names), args, names)

    def __call__(self, /, *args, **names):
        """The same, but returns the value of the last line."""
        tree = self._parse(names)
        tree.body[-1] = ast.Assign([ast.Name("_value", ast.Store())], tree.body[-1].value)
        return self._run(tree, args, names)["_value"]

    def keywords(self):
        """A snippet such as `fused=True`, to pass on with **."""
        return eval(f"dict({self.code()})", dict(self.imports))

    def environment(self):
        """A snippet such as `export NAME=value`, as a mapping."""
        return dict([self.code().removeprefix("export ").split("=", 1)])

    def shell(self, folder, then="", **names):
        """Runs it in a shell whose `python` is this one, and returns all that it printed."""
        script = f'PATH="{Path(sys.executable).parent}:$PATH"\n{self.code(**names)}\n{then}'
        done = subprocess.run(
            ["bash", "-ec", script], cwd=folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def must_say(self, words, unless_at=""):
        """Asserts that all advice that offers this code holds the regular expression."""
        for advice in self.snippet.advice:
            if not matches(advice.place, unless_at):
                assert re.search(words, advice.prose, re.IGNORECASE), f"{advice.place}: {words}"

    def names_something_in(self, *owners):
        """Whether a bare name is an import's member, or a member or parameter of an owner."""
        name = self.code().removesuffix("()").removeprefix(".")
        if "." in name:
            return eval(name, dict(self.imports)) is not None
        return any(hasattr(owner, name) or name in parameters_of(owner) for owner in owners)

    def _parse(self, names):
        return ast.parse(self.code(**names).replace("(...", "(*_args"))

    def _run(self, tree, args, names):
        scope = self.imports | names | {"_args": args}
        exec(compile(ast.fix_missing_locations(tree), "<fix>", "exec"), scope)
        return scope


def parameters_of(owner):
    return inspect.signature(owner).parameters if inspect.isroutine(owner) else ()


def patterns_of(claim):
    return [claim] if isinstance(claim, str) else claim


def pastes(at="*", **claims):
    """Runs a test for each snippet that fits a pattern, as the argument of that name.

    `at` narrows the places. test_coverage.py reads these calls, so write the patterns as literals.
    """

    def decorate(test):
        imports = inspect.unwrap(test).__globals__
        for argument, claim in claims.items():
            cases = [
                pytest.param(Paste(snippet, imports), id=snippet.code.split("\n")[0][:50])
                for pattern in patterns_of(claim)
                for snippet in snippets_like(pattern, at)
            ]
            # pytest would skip a test with no cases. This one fails for lack of its argument.
            test = pytest.mark.parametrize(argument, cases)(test) if cases else test
        return test

    return decorate
