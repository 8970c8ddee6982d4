"""The process that draws a chart: a Vega-Lite spec comes on stdin, and a PNG goes to stdout."""

import sys

PIXEL_RATIO = 2

if __name__ == "__main__":
    from vl_convert import vegalite_to_png

    picture = vegalite_to_png(sys.stdin.read(), scale=PIXEL_RATIO, allowed_base_urls=[])
    sys.stdout.buffer.write(picture)
