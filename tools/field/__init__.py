"""Measures the advice on jobs with common mistakes. See docs/accuracy.md.

A job is one script, roundN/NAME.py, with random weights and data and no downloads. Aim for steps
of 20 to 300 ms, and list extra packages in tools/requirements-field.txt. Name the script and its
functions after the workload, because a name that gives away the mistake would reach the report.

The script is started in an empty folder as `python NAME.py flawed|mended|healthy LOGS`. It runs
once with no profiler, and once leaving one profile in LOGS. Its last line of output is the JSON
{"plain": TICKS, "recorded": TICKS}: time.perf_counter() at the boundaries of the same steps, after
warm-up.

Its LABEL is a literal dict. A healthy job has only true_of_both, or nothing.

    mistake, mend   The one mistake, and the change that fixes it.
    words           A case-insensitive regular expression for words that name the cause.
                    Write it before you see a report.
    rules           Optional. The ids of rules that name the cause, whatever their words.
    true_of_both    Optional. The ids of rules whose warning is also true of the mended or healthy
                    job. Say why in a comment.
"""
