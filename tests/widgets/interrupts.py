"""Interrupting a piece of work at every call in turn."""

import itertools
import sys
from pathlib import Path

import critickit

PACKAGE = str(Path(critickit.__file__).parent)


def interrupted(make, act, *, every=1, within=(PACKAGE,)):
    """Yields ``make()`` after ``act(subject)`` was interrupted at its 1st, 2nd, ... call.

    A call counts if it enters or leaves code under one of the paths ``within``. ``every`` takes
    larger strides through long work. The last subject is one on which ``act`` ran to its end.
    """
    for call in itertools.count(1, every):
        subject = make()
        reached = interrupt(call, act, subject, within)
        assert reached or call > 1, "there was no call to interrupt"
        yield subject
        if not reached:
            return


def interrupt(call, act, subject, within):
    """Whether ``act(subject)`` got as far as that call."""
    left = call

    def trace(frame, _event, _argument):
        nonlocal left
        # Python drops what is raised in a finaliser, or in a generator that is being closed.
        if frame.f_code.co_name in ("__del__", "<genexpr>"):
            return
        if any(each.f_code.co_filename.startswith(within) for each in (frame, frame.f_back)):
            left -= 1
            if left == 0:
                raise KeyboardInterrupt  # which also ends the tracing

    hook, tracer = sys.unraisablehook, sys.gettrace()
    sys.unraisablehook = lambda each: each.exc_type is KeyboardInterrupt or hook(each)
    sys.settrace(trace)
    try:
        act(subject)
    except KeyboardInterrupt:
        if left > 0:
            raise
    finally:
        sys.settrace(tracer)
        sys.unraisablehook = hook
    return left <= 0
