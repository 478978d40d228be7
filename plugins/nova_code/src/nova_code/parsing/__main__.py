"""Answers one JSON line with another, until the input ends."""

import faulthandler
import json
import sys
import warnings
from importlib import import_module

SECONDS_A_FILE = 3


def main() -> None:
    warnings.simplefilter("ignore")
    for line in sys.stdin.buffer:
        job, *texts = json.loads(line)
        try:
            work = getattr(import_module(f"nova_code.parsing.{job}"), job)
            # This watchdog needs no interpreter lock, so it can end a parser that is stuck in C.
            faulthandler.dump_traceback_later(SECONDS_A_FILE, exit=True)
            answer = work(*texts)
        except ImportError as error:
            answer = str(error)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


main()
