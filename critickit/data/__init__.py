"""The one place that knows tables. A table is read once, and its schema is fitted once.

    anything ─ read ─▶ Table ─ inferred ─▶ Columns ─ encode ─▶ Features: a matrix and its Schema

- Reading: ``reading`` makes a ``tables.Table`` of ``columns``, through ``frames``, ``series`` and
  ``matrices``. ``pairing`` aligns the roles, and ``index`` names the rows.
- Inference: ``schema`` tries the conversions of ``dates``, ``quantities``, ``classes`` and
  ``missing_codes``. ``contents`` tells IDs and prose from values, and ``usable`` chooses columns.
- Encoding: ``encoding`` makes ``features``, through ``layouts``, ``scaling`` and ``missing``.
- Applying a schema: to ``new_rows``, to two sets in ``joining``, and from a file in ``records``.
"""
