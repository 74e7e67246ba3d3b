"""Naming hidden uploads from their bodies.

    releases ─▶ ladder ─▶ candidates ─▶ dispatcher ⇄ lanes
                 ▲  │                        │
                 │  └▶ par2 lists ─▶ merger  └▶ inspections
                 └──────────────────────┴───────────┘

The ladder is a function of a release and the cached answers, so any change to either is met by asking it again.
"""
