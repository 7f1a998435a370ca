"""Seeded damage to text, bytes, JSON and archives, and the loop that feeds it to a parser.

HDSOLVE_FUZZ_SCALE multiplies the number of inputs, and HDSOLVE_FUZZ_SEED picks other ones.
"""

import copy
import io
import json
import os
import random
import re
import traceback
import warnings
import zipfile
from collections import Counter

from hdsolve.model.errors import InputError
from tests.support.mutation import ODD_VALUES, _places

SCALE = float(os.environ.get("HDSOLVE_FUZZ_SCALE", "1"))
SEED = os.environ.get("HDSOLVE_FUZZ_SEED", "0")
LONGEST_MESSAGE = 1000

NUMBERS = [
    *[
        "0",
        "1",
        "2",
        "3",
        "7",
        "-1",
        "-0",
        "+2",
        "007",
        "0.5",
        ".5",
        "5.",
        "1,5",
        "1.000,5",
        "1 000",
        "1/3",
        "1/0",
    ],
    *[
        "0/5",
        "50%",
        "1e3",
        "1e-400",
        "1e400",
        "1e99999",
        "1e",
        "1_0",
        "0x1f",
        "nan",
        "inf",
        "٣",
        "²",
        "½",
        "−1",
    ],
    *[
        "255",
        "256",
        "65536",
        "2147483648",
        "9223372036854775808",
        "9" * 400,
        "9" * 5000,
        "0." + "0" * 999 + "1",
    ],
]
MARKS = [
    *",;\t |\"'\n\r=:@#?-./\\[]{}%$<&",
    *["\r\n", "\n\n", ",,", '""', "\x00", "\x1a", "\x1b[2J", "\x85", "\xa0", "\u2028", "\ufeff", "\ud800"],
    *["é", "İ", "ß", "日本", "🙂", "true", "null", "f1", "x1", "sep=;\n", "x" * 2000, "[" * 2000],
]
_TOKEN = re.compile(r"[\w.]+|.", re.DOTALL)
_ODD_JSON = [
    *ODD_VALUES,
    2**31,
    2**63,
    -(2**63) - 1,
    10**400,
    1e308,
    float("nan"),
    "\ud800",
    "x" * 2000,
    [0],
    {"": 0},
]


def damage_text(text, rng):
    """One to three changes to tokens or lines."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        parts = (text.splitlines(keepends=True) if rng.random() < 0.2 else _TOKEN.findall(text)) or [""]
        at, kind = rng.randrange(len(parts)), rng.randrange(8)
        if kind == 0:
            del parts[at : at + rng.choice([1, 1, 3, len(parts)])]
        elif kind == 1:
            parts.insert(at, rng.choice(parts))
        elif kind == 2:
            parts[at] = rng.choice(parts)
        elif kind == 3:
            parts.insert(at, rng.choice(MARKS))
        elif kind == 4:
            old, new = parts[at], rng.choice(MARKS + NUMBERS)[:20]
            parts = [new if part == old else part for part in parts]
        else:
            words = [i for i, part in enumerate(parts) if part[:1].isalnum()] or [at]
            parts[rng.choice(words)] = rng.choice(NUMBERS if kind > 5 else MARKS)
        text = "".join(parts)
    return text


def damage_bytes(data, rng):
    """A flipped, lost or added byte, or a lost end."""
    data = bytearray(data or b" ")
    at, kind = rng.randrange(len(data)), rng.randrange(6)
    if kind == 0:
        del data[at:]
    elif kind == 1:
        del data[at]
    elif kind == 2:
        data[at:at] = rng.randbytes(rng.randint(1, 4))
    elif kind == 3:
        data[at] = rng.choice([0, 1, 0x7F, 0x80, 0xFF])
    else:
        data[at] ^= 1 << rng.randrange(8)
    return bytes(data)


def damage_json(document, rng):
    """A copy with one or two values lost, repeated, nudged or replaced."""
    root = [copy.deepcopy(document)]
    for _ in range(rng.choice([1, 1, 2])):
        places = list(_places(root))
        (holder, key), kind = rng.choice(places), rng.randrange(6)
        if kind == 0 and holder is not root:
            del holder[key]
        elif kind == 1 and isinstance(holder, list):
            holder.append(copy.deepcopy(holder[key]))
        elif kind == 2:
            holder[key] = copy.deepcopy(rng.choice(_ODD_JSON))
        elif kind > 3 and type(holder[key]) is int:
            holder[key] += rng.choice([-2, -1, 1, 2, 100])
        elif kind > 3 and type(holder[key]) is str:
            holder[key] = damage_text(holder[key], rng)
        else:
            other, other_key = rng.choice(places)
            holder[key] = copy.deepcopy(other[other_key])
    return root[0]


def damage_file(data, rng):
    """Damage at any level that the content has: bytes, text, JSON, or one member of a sound archive."""
    if rng.random() < 0.2:
        return damage_bytes(data, rng)
    if data.startswith(b"PK\x03\x04"):
        return damage_member(data, rng)
    if data.startswith(b"{") and rng.random() < 0.8:
        return json.dumps(damage_json(json.loads(data), rng)).encode()
    return encode(damage_text(data.decode(errors="surrogateescape"), rng))


def damage_member(data, rng):
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(repacked, "w") as new:
        new.comment = old.comment
        [chosen] = rng.choices(old.namelist(), [entry.file_size**0.25 + 1 for entry in old.infolist()])
        for name in old.namelist():
            if name != chosen or rng.random() < 0.95:
                new.writestr(name, damage_file(old.read(name), rng) if name == chosen else old.read(name))
    return repacked.getvalue()


def encode(text):
    """The bytes of text that was decoded from any bytes, and may since have gained a lone surrogate."""
    return text.replace("\ud800", "\udced\udca0\udc80").encode(errors="surrogateescape")


def fuzz(make, parse, inputs, refusal=InputError):
    """Each input of `make(rng)` must be parsed, or be refused in a short message. Both must happen.

    Anything else that `parse` raises is a fault, and so is a Python warning. Each kind is shown once.
    """
    ends, faults = Counter(), {}
    for number in range(max(inputs, round(inputs * SCALE))):
        given = make(random.Random(f"{SEED}/{number}"))
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                parse(given)
            ends["parsed"] += 1
        except Exception as error:
            if isinstance(error, refusal) and 0 < len(str(error)) <= LONGEST_MESSAGE:
                ends["refused"] += 1
                continue
            what = "a long message" if isinstance(error, refusal) else type(error).__name__
            faults.setdefault(
                f"{what} at {_place(error)}", f"{error!s:.200}\n  input {number}: {given!r:.600}"
            )
    assert not faults, "\n".join([f"seed {SEED}", *(f"{kind}: {case}" for kind, case in faults.items())])
    assert set(ends) == {"parsed", "refused"}


def _place(error):
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if f"{os.sep}hdsolve{os.sep}" in frame.filename] or frames
    return f"{os.path.relpath(ours[-1].filename)}:{ours[-1].lineno}"
