import signal

import pytest
from environments import RECIPES
from scenario_data import machine_for


@pytest.fixture
def broken(tmp_path):
    """`import geo` fails for want of libzork.so.1, which lies in ~/zork/lib."""
    return machine_for(tmp_path, "_fails")


@pytest.fixture
def chain(tmp_path):
    """`import geo` finds liba.so by its run path, and that does not find libb.so beside itself."""
    return machine_for(tmp_path, "runpath-is-not-inherited")


def pytest_configure():
    """nohup and a shell's `&` leave these ignored, and the programs that the tests interrupt would inherit that."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)


def pytest_collection_modifyitems(items):
    """The cache cannot hold every real environment at once, so a file's tests of one environment run together."""
    first = {}
    for item in items:
        name = getattr(item, "callspec", None) and item.callspec.params.get("name")
        group = (item.path, name) if isinstance(name, str) and name in RECIPES else item
        first.setdefault(group, []).append(item)
    items[:] = [item for group in first.values() for item in group]
