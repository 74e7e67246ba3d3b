"""The window: from chunks of overview to releases in the catalog.

    scan ─ frontier ─ strays ─ collector ─▶ batch of sightings ─ shelving ⇄ assembly ─▶ pieces and releases

Everything left of the batch happens per line, in kernels. Everything right of it happens per file, in plain Python.
"""
