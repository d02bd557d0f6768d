"""Checks a run against a baseline."""


def against(proflint, now, *baseline, exits=(0, 1), flags=()):
    paths = [f"--baseline={proflint.write(f'base{at}', run)}" for at, run in enumerate(baseline)]
    return proflint.check(proflint.write("now", now), *paths, *flags, exits=exits)


def regression(report):
    return next((each for each in report["findings"] if each["rule"] == "steps/regression"), None)


def outcome(proflint, now, *baseline, flags=()):
    """The comparison's outcome, which must agree with the exit status of the gate alone."""
    report = against(proflint, now, *baseline, flags=("--select=steps/regression", *flags))
    name = report["comparison"]["outcome"]
    assert any(each["fails"] for each in report["findings"]) == (name in ("slower", "unsure"))
    return name


def failure(proflint, now, *baseline):
    """What the gate says of a run that it stops."""
    found = regression(against(proflint, now, *baseline, exits=(1,)))
    assert found["severity"] == "error"
    return f"{found['message']} {found['fix']}"
