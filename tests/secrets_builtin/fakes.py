"""Fake secrets, made at run time so that none stands in the repository."""

import base64
import random
import re
import string
import uuid

ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "letters": string.ascii_lowercase,
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "url": string.ascii_letters + string.digits + "-_",
    "signs": string.ascii_letters + string.digits + "!@#$%^&*()-_=+",
}
WORDS = ["walnut", "rocket", "marble", "tundra", "velvet", "canyon", "biscuit", "phoenix", "orchid"]


def chosen_password(rng):
    one, two = rng.sample(WORDS, 2)
    number = rng.randint(31, 63)
    leet = one.translate(str.maketrans("aeo", "430"))
    return rng.choice(
        [
            f"{one.title()}{two.title()}{number}",
            f"{one.title()}#{number + 1970}",
            f"{one}_{two}{number}",
            f"{leet.title()}!{number}",
            f"{one}{number + 1970}",
            f"{one.title()}-{two.title()}-{number}",
        ]
    )


def fill(template, seed=0):
    """Expand `<<alphabet:length>>`, `<<bytes:count>>` (in base64), `<<pw>>` and their like."""
    rng = random.Random(f"{seed}{template}")

    def expand(match):
        name, size = match[1], int(match[2] or 0)
        if name in ALPHABETS:
            return "".join(rng.choices(ALPHABETS[name], k=size))
        password = rng.choice([chosen_password(rng), fill("<<alnum:16>>", rng.random())])
        return {
            "bytes": base64.b64encode(rng.randbytes(size)).decode(),
            "pw": password,
            "pw64": base64.b64encode(password.encode()).decode(),
            "login64": base64.b64encode(f"deploy:{password}".encode()).decode(),
            "phrase": " ".join(rng.sample(WORDS, 4)),
            "uuid": str(uuid.UUID(int=rng.getrandbits(128))),
        }[name]

    return re.sub(r"<<(\w+)(?::(\d+))?>>", expand, template)


def planted(template, seed=0):
    """The text of a template, and the values in it that «these signs» mark as secret."""
    marked = fill(template, seed)
    return re.sub("[«»]", "", marked), re.findall("«(.*?)»", marked, re.DOTALL)


def private_key(label="RSA PRIVATE KEY", join="\n"):
    """A key in PEM's layout, and its body."""
    body = join.join([fill("<<bytes:48>>", line) for line in range(5)] + [fill("<<bytes:7>>")])
    return join.join([f"-----BEGIN {label}-----", body, f"-----END {label}-----"]), body
