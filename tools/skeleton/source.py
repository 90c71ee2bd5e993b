"""The facts of a text file: the constants that it sets, and the literals in a few named functions."""

import ast
import fnmatch
import functools
import json
import re
import warnings

PLAIN = ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.Name, ast.Load, ast.UnaryOp, ast.USub
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
CATCH_LOADS = {"Exception", "BaseException", "ImportError", "OSError"}
SHORT = 80


@functools.cache
def parse(path):
    with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
        return ast.parse(file.read())


def is_word(node):
    """Prose is somebody's writing. A name, a path or a version is a fact."""
    return not isinstance(node.value, str) or (len(node.value) <= SHORT and len(re.findall(r"\s", node.value)) <= 1)


def literal(node):
    """The text of a value made of words and numbers, looking through wrappers such as `OrderedDict(…)`. Or None."""
    while isinstance(node, ast.Call) and len(node.args) == 1 and isinstance(node.args[0], ast.List | ast.Call):
        node = node.args[0]
    parts = list(ast.walk(node)) if node else []
    constants = [part for part in parts if isinstance(part, ast.Constant)]
    plain = constants and all(isinstance(part, PLAIN) for part in parts) and all(map(is_word, constants))
    return ast.unparse(node) if plain else None


def assignment(node):
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    value = literal(node.value) if targets else None
    return {target.id: value for target in targets if value and isinstance(target, ast.Name)}


def values(path, patterns):
    """The constants of the top level whose names match, unless the module gives them a second value."""
    found, stores = (
        {},
        [
            node.id
            for node in ast.walk(parse(path))
            if isinstance(getattr(node, "ctx", 0), ast.Store) and isinstance(node, ast.Name)
        ],
    )
    for node in parse(path).body:
        found |= assignment(node)
    return {
        name: value
        for name, value in found.items()
        if stores.count(name) == 1 and name != "__all__" and matches(name, patterns)
    }


def matches(name, patterns):
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def literals(node):
    """In the order of the source: constants that are set, passed to a call or compared, and other words."""
    if found := assignment(node):
        yield from ({"set": name, "to": value} for name, value in found.items() if re.search(r"['\"]\w", value))
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and (given := call_literals(node)):
        yield {"call": node.func.id, "with": given}
    elif isinstance(node, ast.Compare) and re.fullmatch(r"\w+ [<>]=? \d+", ast.unparse(node)):
        yield {"test": ast.unparse(node)}
    elif isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 1 and is_word(node):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def call_literals(node):
    given = [literal(value) for value in node.args]
    named = [f"{word.arg}={literal(word.value)}" for word in node.keywords if word.arg and literal(word.value)]
    return ", ".join([*filter(None, given), *named]) if all(given) or named else None


def functions(path, patterns):
    found = (node for node in ast.walk(parse(path)) if isinstance(node, FUNCTIONS) and matches(node.name, patterns))
    facts = {node.name: [fact for line in node.body for fact in literals(line)] for node in found}
    return {name: [fact for at, fact in enumerate(each) if fact not in each[:at]] for name, each in facts.items()}


def names(path, patterns):
    """Those of the words that are variables of the module or of its functions."""
    used = {node.id for node in ast.walk(parse(path)) if isinstance(node, ast.Name)}
    return [word for word in patterns if word in used]


def holds(node, line):
    return node.lineno <= line <= node.end_lineno


def raises(nodes):
    return any(isinstance(part, ast.Raise) for node in nodes for part in ast.walk(node))


@functools.cache
def swallows(path, line, function):
    """Whether a load that fails at this line is caught here, and not raised later by the same function."""
    nodes = [node for node in ast.walk(parse(path)) if isinstance(node, (ast.Try, *FUNCTIONS)) and holds(node, line)]
    inner = [node for node in nodes if isinstance(node, FUNCTIONS) and node.name == function][-1:]
    for node in nodes:
        if not isinstance(node, ast.Try) or not any(holds(part, line) for part in node.body):
            continue
        later = [part for outer in inner for part in outer.body if part.lineno > node.end_lineno]
        for handler in node.handlers:
            if not handler.type or CATCH_LOADS & set(re.findall(r"\w+", ast.unparse(handler.type))):
                return not raises(handler.body) and not raises(later)
    return False


def defines(path):
    found = re.findall(
        r'^#\s*define (\w*(?:VERSION|MAJOR|MINOR|PATCH|TOOLKIT_PATH)\w*) +(\d+|"\S*")', path.read_text(), re.M
    )
    return dict(found)


def json_scalars(path):
    found = json.loads(path.read_text())
    return {key: value for key, value in found.items() if isinstance(value, str | int) and len(str(value)) <= SHORT}
