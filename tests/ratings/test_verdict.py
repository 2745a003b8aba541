from seedrank.ratings.evaluation.verdict import verdict


def check(statistic, p_higher, kind="retrodictive"):
    return {"kind": kind, "statistic": statistic, "p_higher": p_higher}


def band(share, compared):
    return {"scope": "racer", "statistic": "finish_times", "share": share, "compared": compared}


def test_a_prior_that_misses_and_a_few_stray_bands_are_no_fault():
    checks = [check("median_seconds", 0.5), check("median_seconds", 0, "prior"), check("finish_times", 0)]
    assert "describes these races well" in verdict(checks, [band(0.12, 500), band(0.5, 4)], rejected=False)


def test_each_fault_is_named_with_its_direction():
    said = verdict([check("time_skewness", 0.01), check("forfeit_share", 0.99)], [band(0.3, 200)], rejected=False)
    assert "skewness of times is higher" in said and "share of forfeits is lower" in said
    assert "30% of the checks of finish times per racer" in said and "well" not in said


def test_a_rejected_fit_is_never_said_to_have_converged():
    assert "converged" not in verdict([], [], rejected=True) + verdict(
        [check("median_seconds", 0.5)], [], rejected=True
    )
