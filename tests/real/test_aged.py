"""Environments that broke with age, and others that did not, with the real import as the judge.

Only the `work` half may be looked at while working on whyload. The figures come from the other.
WHYLOAD_AGED limits how many of each half are tried, from the start of their seeded order.
"""

import os
import statistics
import tempfile

import pytest
from aged import Aged, cases
from environments import CACHE, make_room
from judge import WHYLOAD


def judged(half):
    CACHE.mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(cases(half)[: int(os.environ.get("WHYLOAD_AGED", 1000))]):
        if number % 10 == 0:  # uv's cache would reach 47 GB, and measuring it takes seconds
            make_room()
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            aged = Aged(case, folder, WHYLOAD)
            if aged.built:
                yield aged.judge() | {"id": case["id"]}


@pytest.mark.parametrize("half", ["work", "held-out"])
def test_aged(half):
    results = list(judged(half))
    broken = [result for result in results if result["fails"]]
    named, cured = ([result for result in broken if result[key]] for key in ("named", "cured"))
    print(f"{half}: {len(broken)} of {len(results)} fail; check names {len(named)}, and fix cures {len(cured)}")
    assert [(result["id"], fault) for result in results for fault in ("false", "harmed") if result.get(fault)] == []
    assert len(cured) >= 0.9 * len(broken) > 0 and len(named) >= 0.8 * len(broken)
    assert statistics.median(result["moves"] for result in cured) <= 2
