"""Draws ratios to the fastest peer."""

import math


def bar_chart(bars: list[tuple[float, str]]) -> str:
    """A bar for each name, from 1 to its ratio, on a logarithmic scale."""
    height, one, octave = 20 * len(bars) + 56, 340, 110
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {height}" width="760"',
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="18" font-weight="bold">Speed of Tenon over the fastest peer</text>',
    ]
    for power in range(-1, 4):
        x = one + octave * power
        parts.append(f'<path d="M{x} 28V{height - 22}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{2**power}×</text>')
    for index, (ratio, name) in enumerate(sorted(bars, reverse=True)):
        y, end = 32 + 20 * index, round(one + octave * min(max(math.log2(ratio), -1), 3.3))
        colour = "#2a7ab0" if ratio >= 1 else "#d0702a"
        parts.append(f'<text x="10" y="{y + 11}">{name}</text>')
        parts.append(f'<path d="M{one} {y}H{end}v14H{one}" fill="{colour}"/>')
        parts.append(f'<text x="{max(end, one) + 5}" y="{y + 11}">{ratio:.2f}</text>')
    return "\n".join([*parts, "</svg>", ""])
