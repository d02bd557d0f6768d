"""Every snippet of advice is run by a test, or is listed with the reason why it cannot be."""

import ast
from pathlib import Path

import pytest
import yaml
from fixes.pasting import patterns_of
from fixes.snippets import all_uses, code_in, matches

HERE = Path(__file__).parent


def claimed():
    """The pattern and place of each `pastes`, read from the source, as no framework may be here."""
    for file in sorted(HERE.glob("*/test_*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "pastes":
                claims = {each.arg: ast.literal_eval(each.value) for each in node.keywords}
                at = claims.pop("at", "*")
                for claim in claims.values():
                    yield from ((pattern, at) for pattern in patterns_of(claim))


def excused():
    for group in yaml.safe_load((HERE / "not_run.yaml").read_text()):
        assert group["needs"]
        yield from ((pattern, group.get("at", "*")) for pattern in group["snippets"])


def covered_by(claims):
    claims = list(claims)
    return {
        (code, advice.place)
        for code, advice in all_uses()
        if any(matches(code, pattern) and matches(advice.place, at) for pattern, at in claims)
    }


def test_each_snippet_is_run_or_excused():
    left = {(code, advice.place) for code, advice in all_uses()}
    left -= covered_by([*claimed(), *excused()])
    assert not left, "add a test, or a reason to not_run.yaml, for:\n" + "\n".join(
        f"{place}: {code}" for code, place in sorted(left)
    )


def test_no_snippet_is_both():
    assert covered_by(claimed()) & covered_by(excused()) == set()


def test_each_pattern_still_fits_a_snippet():
    assert [claim for claim in [*claimed(), *excused()] if not covered_by([claim])] == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Do this:\n  a = f(x)\n  g(a)\nThen:\n  h()", ["a = f(x)\ng(a)", "h()"]),
        ("Call f(g(x), n=2).sum(). Or x[mask].", ["f(g(x), n=2).sum()", "x[mask]"]),
        ('Pass mode="a b", and raise num_workers.', ['mode="a b"', "num_workers"]),
        ("Drop --enforce-eager or use --dtype float16.", ["--enforce-eager", "--dtype float16"]),
        ("Remove .item() and cudaFree.", [".item()", "cudaFree"]),
        ("Pad it (see comm/straggler) to {padded:raw}. It's host-to-device.", []),
    ],
)
def test_code_is_told_from_prose(text, code):
    assert code_in(text) == code
