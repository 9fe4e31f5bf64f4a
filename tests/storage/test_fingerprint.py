"""A fingerprint notices every change to the work, and nothing else."""

import os
import subprocess
import sys
import types

import pytest

from deap_coevo.storage.fingerprint import fingerprint, refuse_changes

HEADER = """
import argparse, collections, dataclasses, enum, functools, logging, operator, random, re
import sqlite3, threading
from pathlib import Path
import numba, numpy as np, pandas as pd
from deap import base, creator, gp, tools
from deap_coevo.problems import SymbolicRegression
from deap_coevo.model.species import Species
from deap_coevo.trees import MeanError, arithmetic_pset
"""
TOOLBOX = "f = base.Toolbox()\n"
# Each script defines `f`, and has a 1 or a 2 in place of the @. Then what the error names.
CHANGES = {
    "body": ("def f(x): return x + @", "the code of f"),
    "keyword": ("def f(x): return dict(a@=x)", "the code of f"),
    "inner": ("def f(x): return [y + @ for y in x]", "the code of f"),
    "lambda": ("g, f = lambda: 0, lambda: @", "the code of the lambda in f"),
    "default": ("def f(x, k=@): return k", "the default argument k of f"),
    "keyword default": ("def f(x, *, k=@): return k", "the default argument k of f"),
    "closure": ("f = (lambda k: lambda: k)(@)", "the variable k"),
    "global": ("TARGET = @\ndef f(): return TARGET", "the global TARGET, which f uses"),
    "key": ("C = {'k': @, 'n': 0}\ndef f(): return C['k']", "the global C['k']"),
    "key and whole": ("C = {'k': @, 'n': 0}\ndef f(): return C['n'], g(**C)", "global C['k']"),
    "number as key": ("C = {0: @}\ndef f(k): return C[k]", "the global C[0]"),
    "subtracted": ("T = @\ndef f(): return abs() - T", "the global T"),
    "array": ("A = np.zeros(9999); A[5000] = @\ndef f(): return A.sum()", "the global A"),
    "objects": ("A = np.array([{1: @}, None])\ndef f(): return A", "the global A"),
    "helper": ("def g(): return @\ndef f(): return g()", "the code of g"),
    "looked up": ("def g(): return @\ndef f(name): return globals()[name]()", "the code of g"),
    "choice": ("f = [0, operator.add, operator.sub][@]", ": f"),
    "ufunc": ("f = [0, np.sin, np.cos][@]", ": f"),
    "builtin method": ("f = {0: @}.get", ": f"),
    "namespace": ("a = argparse.Namespace(k=@)\ndef f(): return a.k", "the global a.k"),
    "bound": ("class S:\n def m(s): return s.k\ns = S(); s.k = @; f = s.m", "f.self.k"),
    "slots": ("class S: __slots__ = 'k',\nf = S(); f.k = @", "f.k"),
    "class attribute": ("class S: k = @\nf = S()", "the attribute S.k"),
    "base class": ("class B:\n def m(s): return @\nclass S(B): pass\nf = S()", "code of B.m"),
    "new method": ("class f:\n if @ == 2:\n  def __lt__(s, o): pass", "the class f"),
    "property": ("class S:\n @property\n def p(s): return @\nf = S()", "the code of S.p"),
    "dataclass": ("@dataclasses.dataclass\nclass S: k: int = @\nf = S", "S.k"),
    "enum": ("class E(enum.Enum): A = @\nf = E.A", ": f"),
    "frame": ("D = pd.DataFrame({'a': [0, @], 'b': ['x', 'y']})\nf = lambda: D.a", "global D"),
    "column": ("f = pd.DataFrame({'a@': [0]})", ": f"),
    "pattern": ("f = re.compile('a@')", ": f"),
    "seed": ("f = np.random.default_rng(@)", ": f"),
    "set": ("f = {('a', @), ('b', 0)}", ": f"),
    "deep": ("f = [@]\nfor _ in range(5000): f = [f]", ": f"),
    "beside a lock": ("class S: pass\nf = S(); f.lock = threading.Lock(); f.k = @", "f.k"),
    "jit": ("K = @\n@numba.njit\ndef f(): return K", "the global K"),
    "vectorize": ("@numba.vectorize\ndef f(x): return x + @", "the code of f"),
    "np.vectorize": ("f = np.vectorize(lambda x: @)", "the code of the lambda in f"),
    "cached": ("@functools.cache\ndef f(): return @", "the code of f"),
    "argument": (TOOLBOX + "f.register('m', tools.mutFlipBit, indpb=@)", "f.m.indpb"),
    "decorator": (
        TOOLBOX + "f.register('m', gp.cxOnePoint); f.decorate('m', gp.staticLimit(len, @))",
        "max_value",
    ),
    "penalty": ("f = tools.DeltaPenalty(bool, @)(len)", "delta"),
    "individual": (
        "class P(list):\n def move(s): return @\ncreator.create('Marked', P)\n"
        "def f(): return creator.Marked()",
        "the code of P.move",
    ),
    "weights": ("creator.create('Marked', base.Fitness, weights=(@,)); f = creator.Marked", "weig"),
    "primitive": (
        "f = gp.PrimitiveSet('', 1); f.addPrimitive(lambda x: @, 1, 'p')",
        "lambda in f.context['p']",
    ),
    "terminal": ("f = gp.PrimitiveSet('', 1); f.addTerminal(@)", ": f"),
    "ephemeral": (
        "f = gp.PrimitiveSet('', 1)\n"
        "f.addEphemeralConstant('c', functools.partial(random.randint, 0, @))",
        "c.func",
    ),
    "species": ("class S(Species):\n mutpb = @ / 9\n def draw(s): pass\nf = S()", "S.mutpb"),
    "regression": ("f = SymbolicRegression([[0], [1]], [0, @])", "f.y"),
    "mean error": ("f = MeanError(arithmetic_pset('x'), [[0], [1]], [0, @])", ": f"),
}
SAME = {
    "comments": ("def f(x):\n return x, None", "\n\ndef f(x):\n 'Doc.'\n # Why.\n return x, None"),
    "layout": ("def f(x):\n if x: return g(x, 1)", "def f(x):\n if x:\n  return g(x,\n 1)"),
    "class docstring": ("class f:\n 'One.'", "class f:\n 'Two.'"),
    "unused": ("K = 1\ndef f(): pass", "K = 2\ndef f(): pass"),
    "unused option": tuple(
        f"a = argparse.Namespace(k=0, ngen={n})\ndef f(): return a.k" for n in (1, 2)
    ),
    "unused key": tuple(f"C = {{'k': 0, 'ngen': {n}}}\ndef f(): return C['k']" for n in (1, 2)),
    "scratch": tuple(f"D = '/scratch/tmp{n}_x3kq9z/in'\ndef f(): return D" for n in "ab"),
    "stopwatch": ("import time\nT = time.time()\ndef f(): return time.time() - T",) * 2,
    "deadline": ("from time import time\nT = time() + 9\ndef f(): return time() > T",) * 2,
    "map": (TOOLBOX, TOOLBOX + "f.register('map', lambda *a: 0)"),
    "unseeded": ("f = np.random.default_rng(), random.Random()",) * 2,
    "machinery": (
        "f = threading.Lock(), sqlite3.connect(':memory:'), logging.getLogger(__name__), iter([])",
    )
    * 2,
    "beside the script": ("D = Path(__file__).parent / 'data'\ndef f(): return D, __file__",) * 2,
    "used cache": tuple("@functools.cache\ndef f(): pass\n" + call for call in ("", "f()")),
}
pytestmark = pytest.mark.filterwarnings("ignore:A class named")


def script(text, name="__main__", file="/one/script.py"):
    module = types.ModuleType(name)
    module.__file__ = file
    exec(compile(HEADER + text, file, "exec"), vars(module))
    return module


def with_number(text, number):
    return "\n".join(
        line if line.strip().startswith("@") else line.replace("@", str(number))
        for line in text.splitlines()
    )


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_is_refused_by_name(case):
    text, named = CHANGES[case]
    first, again, changed = (fingerprint(f=script(with_number(text, n)).f) for n in (1, 1, 2))
    assert first == again
    with pytest.raises(ValueError, match="allow_changes=True") as error:
        refuse_changes("the file", [first, again], changed)
    assert named in str(error.value)


@pytest.mark.parametrize("case", SAME)
def test_what_does_not_change_the_work_does_not_count(case):
    before, after = SAME[case]
    moved = script(after, "__mp_main__", "/two/renamed.py")
    assert fingerprint(f=script(before).f) == fingerprint(f=moved.f)


@pytest.mark.parametrize(
    "text",
    [
        "import marked\ndef f(): return marked.K",
        "def f():\n import marked\n return marked.K",
        "def f():\n from marked import g\n return g()",
        "import marked\ndef f(name): return getattr(marked, name)",
    ],
)
def test_the_users_modules_count_by_content(text, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    prints = []
    for value in (1, 1, 22):
        (tmp_path / "marked.py").write_text(f"K = {value}\ndef g(): return K")
        prints.append(fingerprint(f=script(text).f))
        del sys.modules["marked"]
    assert prints[0] == prints[1]
    with pytest.raises(ValueError, match="K"):
        refuse_changes("the file", prints[:1], prints[2])


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("def f(): return np.loadtxt('data.txt')", True),
        ("P = Path('data.txt').resolve()\ndef f(): return P.read_text()", True),
        ("def f(path='data.txt'): return open(path).read()", True),
        ("import os\ndef f(): return open(os.path.join('in', 'side', 'data.txt'))", True),
        ("D = Path('in')\ndef f(): return np.loadtxt(D / 'side' / 'data.txt')", True),
        ("D = 'in'\ndef f(): return np.loadtxt(f'{D}/side/data.txt')", True),
        ("N = 'ata'\ndef f(): return np.loadtxt(f'd{N}.txt')", True),
        ("a = argparse.Namespace(n='da')\ndef f(e='txt'): return open(f'{a.n:2}ta.{e}')", True),
        ("D, N = Path('in/side'), 'da'\ndef f(): return (D / f'{N}ta.txt').read_text()", True),
        ("N = 'ata'\ndef f(): np.load(); print(1, file=open(f'd{N}.txt', 'a'))", False),
        ("def g(path): return np.loadtxt(path)\ndef f(): return g('data.txt')", True),
        ("f = functools.partial(lambda path: open(path), 'data.txt')", True),
        ("class S:\n def m(s): return open(s.path)\nf = S(); f.path = 'data.txt'", True),
        ("F = ['data.txt']\ndef f(): return [np.loadtxt(each) for each in F]", True),
        ("def f(x): return open('data.txt').read(), x.w", True),
        ("def f(): np.save('out', np.loadtxt('data.txt'))", True),
        ("P = 'data.txt'\ndef f(): pd.read_csv(P).to_csv('out')", True),
        ("def f(): np.savetxt('data.txt', np.loadtxt('data.txt'))", False),
        ("def f(): return 'data.txt'", False),
        ("L = 'data.txt'\ndef g(): open(L, 'a')\ndef f(): return g(), np.load(), L", False),
        ("def f(): print(1, file=open('data.txt', 'a'))", False),
    ],
)
def test_a_file_counts_if_it_is_only_read(text, counts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prints = []
    (tmp_path / "in/side").mkdir(parents=True)
    for content in "112":
        (tmp_path / "in/side/data.txt").write_text(content)
        (tmp_path / "data.txt").write_text(content)
        prints.append(fingerprint(f=script(text).f))
    assert prints[0] == prints[1]
    assert (prints[0] != prints[2]) == counts


def test_counters_and_caches_may_move_but_the_settings_beside_them_may_not():
    module = script(
        "memo, calls, state = {}, [], {'n': 0, 'target': 1}\n"
        "def f(x): memo[str(x)] = x; calls.append(x); state['n'] += 1; return state['target']"
    )
    saved = [fingerprint(f=module.f)]
    module.f(1)
    saved.append(fingerprint(f=module.f))
    module.f(2)
    refuse_changes("the file", saved, fingerprint(f=module.f))
    module.state["target"] = 2
    with pytest.raises(ValueError, match=r"changed: the global state\['target'\], which f uses\."):
        refuse_changes("the file", saved, fingerprint(f=module.f))
    refuse_changes("a file without fingerprints", [], fingerprint(f=module.f))


def test_another_python_compares_names_numbers_and_operators():
    def as_other_version(text):
        rough = fingerprint(f=script(text).f)["the code of f"].split()[-1]
        return [{"the code of f": f"3.0 other {rough}"}]

    current = fingerprint(f=script("def f(x): return x + 1").f)
    refuse_changes("the file", as_other_version("def f(x): return x + 1"), current)
    with pytest.raises(ValueError, match="the code of f"):
        refuse_changes("the file", as_other_version("def f(x): return x - 1"), current)


def test_a_new_process_gives_the_same_fingerprint(tmp_path):
    cases = [with_number(text, 1) + "\nshow(f)" for text, _ in CHANGES.values()]
    cases.append(
        "W = set('abcdef')\nD = dict.fromkeys(W)\nshow(lambda x: x in {'a', 'b'} or W or D)"
    )
    (tmp_path / "all.py").write_text(
        f"{HEADER}from deap_coevo.storage.fingerprint import fingerprint\n"
        "def show(f): print(fingerprint(f=f))\n" + "\n".join(cases)
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-W", "ignore", tmp_path / "all.py"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        ).splitlines()
        for seed in "12"
    )
    assert len(first) == len(cases)
    assert first == second


def test_the_class_of_individuals_that_were_made_by_hand_counts():
    text = (
        "import deap_coevo\ncreator.create('Marked', base.Fitness, weights=(1,))\n"
        "class P(list):\n fitness = creator.Marked()\n def move(s): return @\n"
        "t = base.Toolbox(); t.register('evaluate', max)\n"
        "f = deap_coevo.ToolboxProblem(t, t, 0, 0, hosts=[P()], parasites=[P()])"
    )
    first, changed = (fingerprint(f=script(with_number(text, n)).f) for n in (1, 2))
    with pytest.raises(ValueError, match=r"the code of P\.move"):
        refuse_changes("the file", [first], changed)


@pytest.mark.parametrize(("name", "counts"), [("TARGET", True), ("SLURM_JOB_ID", False)])
def test_an_environment_variable_counts_unless_it_places_the_job(name, counts, monkeypatch):
    prints = []
    for value in "112":
        monkeypatch.setenv(name, value)
        prints.append(fingerprint(f=script(f"import os\ndef f(): return os.environ['{name}']").f))
    assert prints[0] == prints[1]
    assert (prints[0] != prints[2]) == counts
