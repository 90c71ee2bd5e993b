"""What a real import does that leads to native code or to another recorded wheel."""

import functools
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import source
from real_stacks import with_driver_stub


def observe(python, modules, stack):
    with tempfile.TemporaryDirectory() as work:
        command = [python, Path(__file__).with_name("observe.py"), f"{work}/out", *modules]
        subprocess.run(
            command,
            env=with_driver_stub(stack, python, work),
            cwd=work,
            check=True,
            timeout=300,
            stdin=subprocess.DEVNULL,
        )
        return json.loads(Path(work, "out").read_text())


class Imports:
    def __init__(self, environment, modules):
        self.environment, self.modules = environment, modules
        self.observed, self.events = (
            observe(environment.python, modules, environment.stack),
            defaultdict(list),
        )
        for event in self.observed["events"]:
            if event.get("done"):
                self.events[environment.relative(event["calls"][0][0])].append(event)

    def file_of(self, module):
        path = self.observed["files"].get(module)
        return self.environment.relative(path) if path and path.startswith("/") else None

    @functools.cache  # noqa: B019
    def doors(self, wheel):
        """The modules by which a person or another wheel enters this one."""
        names = {module.rsplit(".", depth)[0] for module in self.modules for depth in range(module.count(".") + 1)}
        names |= {
            event.get("imports")
            for path, events in self.events.items()
            for event in events
            if self.environment.owners.get(path) is not wheel
        }
        tops = {path for path in wheel.files if re.fullmatch(r"([^/]+/__init__|[^/]+)\.py", path)}
        return tops | {path for path in map(self.file_of, names) if path in wheel.files and path.count("/") < 3}

    def step(self, event, wheel):
        """One of `open` and `import`, and the file that it means. The step is None if it leads nowhere."""
        owners = self.environment.owners
        if "opens" in event:
            name = self.environment.relative(event["opens"]) if "/" in event["opens"] else event["opens"]
            return {"open": name, "global": event["shared"]} if name in owners or "/" not in name else None, None
        path = self.file_of(event["imports"])
        if owners.get(path) not in self.environment.chosen:
            return None, None
        shared = path in owners[path].natives and bool(event["flags"] & os.RTLD_GLOBAL)
        return {"import": event["imports"], "global": shared}, path

    def steps(self, path, wheel, seen):
        """The modules in between are folded into the one that imported them. `seen` is shared by a wheel's modules."""
        steps, words = [], self.environment.words_for(path)
        for event in self.events.get(path, []):
            step, target = self.step(event, wheel)
            owner = self.environment.owners.get(target)
            if not step:
                continue
            if target and target not in owner.natives and (owner is not wheel or not self.stands_alone(target, wheel)):
                key = target if owner is wheel else (owner.key, step["import"].partition(".")[0])
                inner = [] if key in seen else [step] if owner is not wheel else None
                seen.add(key)
                found = self.steps(target, wheel, seen) if inner is None else inner
            else:
                found = [step]
            called = [name for file, _, name in event["calls"][1:] if self.environment.relative(file) == path]
            for each in found:
                caught = each.get("caught") or any(
                    source.swallows(*call) for call in event["calls"] if os.path.isfile(call[0])
                )
                each = each | {
                    "in": next((name for name in called if source.matches(name, words)), None),
                    "caught": caught,
                }
                each = {key: value for key, value in each.items() if value}
                steps += [each] * (each not in steps)
        return steps

    def stands_alone(self, path, wheel):
        return path in self.doors(wheel) or self.environment.is_read(path) or self.calls_named(path)

    def calls_named(self, path):
        """Whether it defines a function that a package file stands in for."""
        hooked = self.environment.hooked(path)
        return bool(hooked and path.endswith(".py") and source.functions(self.environment.site / path, hooked))
