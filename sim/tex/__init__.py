"""Formulas in TeX's notation: reading them, and finding them in captions. Nothing here draws.

Matplotlib's mathtext is not used, because it takes about a whole frame over each new formula, and because subtitles
need a formula as plain text, which it cannot give.
"""
