//! The machine by itself. What programs print is held against CPython in the evidence.

use super::{Catalog, Machine, RunState, parse};
use crate::error::{ErrorKind, Result};
use crate::testing::test;

static BARE: Catalog = Catalog {
    files: &[],
    packages: &[],
    homes: &[],
    wholes: &[],
    natives: ("none", &[]),
    asides: "none",
    real_names: "",
    usual: &[],
};

fn started(code: &str) -> Result<Machine> {
    let mut machine = Machine::new(&BARE);
    machine.start(code, &parse(code)?, false, Box::new(())).map(|()| machine)
}

fn printed(code: &str) -> Result<String> {
    let run = |mut machine: Machine| machine.resume(u64::MAX).map(|_| machine.printed().into());
    started(code).and_then(run).map_err(|error| error.in_code(code))
}

const BUSY: &str = "
import random
random.seed(3)
class Counter:
    def __init__(self): self.seen = []
    def take(self, numbers):
        for number in numbers:
            self.seen.append(number)
            yield number * 2
counter = Counter()
try:
    for doubled in counter.take(random.randrange(100) for _ in range(4)):
        print(doubled, counter.seen)
finally:
    print('done')
";

#[test]
fn a_copy_made_at_any_pause_ends_as_the_whole_run_does() {
    let wanted = "60 [30]\n150 [30, 75]\n138 [30, 75, 69]\n32 [30, 75, 69, 16]\ndone\n";
    let (mut machine, mut pauses) = (started(BUSY).unwrap(), 0);
    while machine.resume(1).unwrap() == RunState::Paused {
        let mut copy = machine.clone();
        assert_eq!((copy.resume(u64::MAX).unwrap(), copy.printed()), (RunState::Finished, wanted));
        pauses += 1;
    }
    assert_eq!(machine.printed(), wanted);
    assert!(pauses > 20, "{pauses}");
}

#[test]
fn names_and_objects_mean_what_they_do_in_python() {
    let cases = [
        ("fs = [lambda: i for i in range(3)]\nprint([f() for f in fs])", "[2, 2, 2]"),
        (
            "def g():\n  try: yield 1\n  finally: print('closed', end=' ')\nfor x in g(): break\nkept = g()\nfor x in kept: break\nprint('kept', end=' ')\nkept = None\nprint('end')",
            "closed kept closed end",
        ),
        (
            "def g(): yield next(iter([]))\ntry: list(g())\nexcept RuntimeError as e: print(e)",
            "generator raised StopIteration",
        ),
        (
            "try: import math\nexcept ImportError: print(1)\ntry: import flash_attn.ops\nexcept ImportError as e: print(e)",
            "No module named 'flash_attn'",
        ),
        ("def f(a=[]):\n  a.append(1)\n  return a\nf()\nprint(f())", "[1, 1]"),
        (
            "def f():\n  n = 1\n  def g():\n    nonlocal n\n    n += 1\n  g()\n  return n\nprint(f())",
            "2",
        ),
        (
            "class A:\n  def f(s): return 'A'\nclass B(A):\n  def f(s): return 'B' + super().f()\nclass C(A):\n  def f(s): return 'C' + super().f()\nclass D(B, C): pass\nprint(D().f())",
            "BCA",
        ),
        ("print(1 // 0.1, -7 // 2, -7 % 2, round(2.5), 2 ** -1, 1e16)", "9.0 -4 1 2 0.5 1e+16"),
        (
            "a, *b, c = 'word'\nprint(a, b, c, {1: 'a', 1.0: 'b', True: 'c'})",
            "w ['o', 'r'] d {1: 'c'}",
        ),
        ("print(f'{1234.5:>10,.2f}|{\"a\"!r}|%05.1f' % 2.25)", "  1,234.50|'a'|002.2"),
        ("entre\u{301}e = 1\nprint(entr\u{e9}e)", "1"),
        (
            "s = set(range(30000))\nwhile s: last = s.pop()\nprint(last, {100, 7, 64, 32})",
            "29999 {64, 32, 100, 7}",
        ),
        ("import nowhere\ndef never(): return nowhere.call()\nprint('fine')", "fine"),
    ];
    for (code, wanted) in cases {
        assert_eq!(printed(code).unwrap().trim_end(), wanted, "{code}");
    }
}

#[test]
fn an_error_starts_with_its_innermost_line_and_names_those_that_led_there() {
    let error =
        printed("def f(a):\n    return a[3]\ndef g():\n    return f([1])\ng()").unwrap_err();
    let message = error.to_string();
    assert!(message.starts_with("line 2: "), "{message}");
    assert!(message.contains("line 4") && message.contains("line 5"), "{message}");
}

#[test]
fn garbage_does_not_count_against_the_limit_on_memory() {
    let code = "for i in range(40):\n  a = [i] * 1000000\n  a.append(a)\nprint(a[0])";
    assert_eq!(printed(code).unwrap(), "39\n");
}

#[test]
fn what_is_endless_or_huge_is_refused_and_cannot_be_caught() {
    let bodies = [
        "while True: pass",
        "a = [0] * 10 ** 12",
        "a = 'x' * 2 ** 40",
        "a = 10 ** 10 ** 10",
        "a = list(range(2 ** 40))",
        "print(['x' * 100000] * 60000)",
        "a = ''.join(['x' * 100000] * 60000)",
        "a = f'{1:{2 ** 40}}'",
        "a = []\n  while True: a = [a, 'x' * 1000]",
        "a = []\n  for i in range(1000): a = [a]\n  print(a)",
        "a = (1,)\n  for i in range(100): a = (a, a)\n  hash(a)",
        "while True: print('x' * 1000)",
    ];
    for body in bodies {
        let error =
            printed(&format!("try:\n  {body}\nexcept BaseException:\n  pass")).expect_err(body);
        assert_eq!(error.kind(), ErrorKind::Limit, "{body}: {error}");
    }
}
