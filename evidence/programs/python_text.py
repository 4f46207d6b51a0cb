"""Strings, numbers and formatting."""

import json
import math
import statistics
import string

def attempt(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)

texts = ["", "a", " Hello, wide World ", "aXbXXc", "ünï çø", "it's 2nd", "\tA\tb\nc\r\n", "123", "Title Case", "-42"]
plain = """capitalize casefold expandtabs isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable
isspace istitle isupper lower lstrip rsplit rstrip split splitlines strip swapcase title upper""".split()
for text in texts:
    print([getattr(text, name)() for name in plain], repr(text), ascii(text), text[::-2], text[1:-1], len(text))
    print(text.center(9, "*"), text.ljust(5, "."), text.rjust(5), text.zfill(6), text.strip(" ac"), text.removeprefix("a"), text.removesuffix("c"))
    print(text.split("X", 1), text.rsplit("X", 1), text.split(None, 1), text.rsplit(None, 1), text.partition("X"), text.rpartition("X"))
    print(text.replace("X", "--", 2), text.replace("", "|", 3), text.translate(str.maketrans("ab", "12", "X")), "-".join(text))
    for name in ("find", "rfind", "count", "startswith", "endswith"):
        print([getattr(text, name)(sub, *bounds) for sub in ("", "X", "a") for bounds in ((), (2,), (-3,), (1, 4), (4, 1), (30,))])
attempt(
    lambda: "abc".index("z"), lambda: "abca".rindex("a"), lambda: "a".split(""), lambda: "a".startswith(["a"]), lambda: "a".ljust(3, "ab"),
    lambda: "abc"[3], lambda: "abc".nothing, lambda: "a.b".endswith((".b", ".c")), lambda: sum(["a"], ""), lambda: ord("ab"),
)
numbers = [0, 7, -1234567, True, 0.0, -0.0, 0.1, 2.5, -1234.5678, 1e-7, 1e16, 123456789.125, math.inf, math.nan, 2**70]
for spec in ["", "8", "<8", "*^9", "+", " ", "08", ",", "_", ".0f", "#.0f", ".2f", "012,.3f", "e", ".1E", "g", ".3g", ".1%", "=+9.1f"]:
    print([format(number, spec) for number in numbers])
for spec in ["d", "5d", "#x", "#010b", "o", "X", "_b", ",d"]:
    print([format(number, spec) for number in numbers if isinstance(number, int)])
name, width, loss = "net", 7, 0.12345
print(f"{name!r:>{width}}|{loss=:.2f}|{width = }|{{}}|{loss:{width}.{2}}|{[1, 2][0]}|{name[::-1]:.2}|{None}|{65:c}|{'a' if loss else 'b'}")
print("{} {:>{}} {!r}".format(1, 2, 3, "s"), "{1}{0[0]}{k.real}".format([5], 6, k=7), "{a}".format_map({"a": 1}))
print("%5d|%-5s|%05.1f|%+.2e|%x|%r|%c|%%|%*d|%.2s|%g|%i" % (3.9, "ab", 2.25, 12345.678, 255, "q", 65, 4, 2, "xyz", 1e-5, True), "%(a)s" % {"a": 1}, "%s" % [1])
attempt(
    lambda: f"{name:d}", lambda: f"{loss:d}", lambda: f"{[1]:5}", lambda: f"{None:5}", lambda: "%d" % "a", lambda: "%s %s" % (1,),
    lambda: "%s" % (1, 2), lambda: "{} {}".format(1), lambda: "{x}".format(), lambda: "%f" % "a",
)
print(0.1 + 0.2, 1e22, 1e-5, 100.0, 7 // -2, 7 % -2, -7.5 // 2, 7.5 % -2, divmod(-7, 2), 2**-2, 2**100, 10 / 4, True + True, ~5, 5 ^ 3, 1 << 70 >> 68)
print([round(x) for x in (0.5, 1.5, -2.5)], round(2.675, 2), round(1250, -2), round(1351.0, -2), round(7, 1), round(-0.4, 0), round(math.inf, -1))
print(bin(-5), oct(8), hex(255), pow(3, 4, 5), abs(-0.0), (5).bit_length(), 2.0.is_integer(), 0.375.as_integer_ratio(), 1 == 1.0, hash(2.5), hash((1, 2)))
attempt(*[lambda text=text: int(text) for text in (" -12 ", "+5", "1_000", "1__0", "_1", "1.0", "", "--1", "+-1")])
attempt(lambda: int("ff", 16), lambda: int("-0b11", 0), lambda: int(-2.9), lambda: int(math.nan), lambda: int(2.5, 10), lambda: 2.0**5000)
attempt(*[lambda text=text: float(text) for text in (" 1e3", "-inf", "NaN", ".5", "1_0.5", "1_", "1,5", "")])
for function in "sqrt exp log log2 log10 log1p sin cos tan tanh erf floor ceil trunc fabs degrees modf frexp isfinite gamma".split():
    attempt(*[lambda x=x: getattr(math, function)(x) for x in (0, 0.75, -2.5, 8)])
print(math.log(8, 2), math.gcd(12, 18), math.lcm(4, 6), math.comb(5, 2), math.perm(5, 2), math.factorial(20), math.isqrt(99), math.ldexp(3, -2))
print(math.prod([1, 2.5]), math.fsum([0.1] * 10), math.hypot(3, 4), math.dist((0, 0), (1, 1)), math.isclose(1, 1 + 1e-10), math.atan2(-1, -1))
for data in ([1, 2, 3, 6], [0.1, 0.25, 0.7]):
    print([getattr(statistics, name)(data) for name in "mean fmean median variance pvariance stdev pstdev".split()])
print(string.ascii_letters, string.punctuation, string.hexdigits, r"\n", "\x41\u00e9\101" "b", """a
b""")
value = {"b": [1, 2.5, None, (True,)], "a": {"é\n😀": math.inf}, "c": {}}
print(json.dumps(value), json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False), json.dumps({1: {2}}, default=list))
