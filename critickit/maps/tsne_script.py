"""The process that fits t-SNE: arrays come on stdin, places go to stdout, and the log to stderr."""

import os
import sys
import threading
import time

SECONDS_BETWEEN_BEATS = 0.05


def beat() -> None:
    """Write a heartbeat of empty lines, so that the parent can cancel. Exit once it has gone."""
    try:
        while True:
            os.write(sys.stderr.fileno(), b"\n")
            time.sleep(SECONDS_BETWEEN_BEATS)
    finally:
        os._exit(1)


def fit() -> None:
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    import numpy as np
    from sklearn.manifold import TSNE

    given = dict(np.load(sys.stdin.buffer))
    model = TSNE(
        perplexity=float(given["perplexity"]),
        max_iter=int(given["iterations"]),
        init=given["start"],
        random_state=0,
        verbose=2,
    )
    np.save(answer, model.fit_transform(given["rows"]))


if __name__ == "__main__":
    threading.Thread(target=beat, daemon=True).start()
    fit()
