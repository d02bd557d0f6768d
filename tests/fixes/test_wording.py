"""Advice that is given in words, with no code to run, also says what it changes."""

import re

import pytest
from fixes.snippets import all_advice

# What a fix advises, and what it must then say.
WARNINGS = {
    r"larger batch\b": "converges",
    r"(in|send|use|to|and) (bf16|fp16|fp8)\b(?! soon)|TF32|mixed precision|--dtype": "accuracy",
    r"\bpad\b": "mask",
    r"(another|a background) thread": "cop(y|ies)|does not need",
    r"as a CUDA graph|reduce-overhead|enable_cuda_graph": "reuses its buffers|overwrites|old input",
    r"worker processes\b(?!, see)|Raise num_workers": "random",
    r"\.cache\(\)": "shuffle",
    r"jit_compile=True|model\.compile\(": "rounding",
    r"Remove barriers": "file",
    r"more micro-batches|n_microbatches|smaller micro-batches": "batch-norm",
}


def fixes_that_say(words):
    fixes = [each for each in all_advice() if " fix" in each.place]
    return [each for each in fixes if re.search(words, each.prose, re.IGNORECASE)]


@pytest.mark.parametrize(("advice", "warning"), WARNINGS.items())
def test_a_fix_says_what_it_changes(advice, warning):
    advising = fixes_that_say(advice)
    assert advising
    assert [each.place for each in advising if each not in fixes_that_say(warning)] == []


def test_fixes_use_the_words_that_people_search_for():
    assert fixes_that_say(r"upload|download|16.bit|float ops|\bproducts?\b") == []
