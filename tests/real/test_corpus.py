"""No false alarms on popular packages."""

from collections import Counter
from pathlib import Path

from environments import CONDA_CORPUS, CORPUS
from judge import Real, findings, predicted, record


def packages(home):
    for name, lines in ("corpus", CORPUS), ("conda-corpus", CONDA_CORPUS):
        real = Real(name, home)
        yield from ((real, line.split()[1]) for line in lines)


def test_the_corpus(tmp_path):
    count, wrong = Counter(), []
    for real, module in packages(tmp_path):
        (done, mapped), report = real.load(module), real.report(module)
        objects = {path: when for path, when in predicted(report).items() if ".so" in path}
        sure = {path for path, when in objects.items() if when == "import"}
        if bool(findings(report)) != bool(done.returncode):
            wrong.append((module, done.stderr[-200:], findings(report)[:1]))
        if done.returncode:
            continue
        undecided = "undecided" in [finding["code"] for finding in findings(report, "warning")]
        optional = {path for path, when in objects.items() if when == "optional"}
        count.update(
            healthy=1,
            undecided=undecided,
            mapped=len(mapped),
            listed=len(mapped & set(objects)),
            sure=len(sure),
            loaded=len(sure & mapped),
            optional=len(optional),
            never=len(optional - mapped),
        )
        if undecided or sure - mapped or len(mapped - set(objects)) > 1:
            record(
                module,
                (
                    undecided,
                    *([Path(path).name[:24] for path in paths][:6] for paths in (mapped - set(objects), sure - mapped)),
                ),
            )
    record("corpus", dict(count))
    assert not wrong
    assert count["listed"] >= 0.98 * count["mapped"] and count["loaded"] >= 0.99 * count["sure"]
    assert count["undecided"] <= 0.05 * count["healthy"]
