"""Decide whether a star's period is one cycle or two.

An eclipsing binary has two minima an orbit. Pulsators rise faster than they fade; eclipses are
symmetric, sharper at minimum than at maximum, and often of unequal depth. docs/periods.md says
which stars the thresholds were set on.
"""

from starsieve.period.shape import Shape

CONTACT_CYCLES = (0.11, 0.27)  # days: half the orbit of most W UMa stars
LONGEST_CYCLE = 60.0  # days: beyond it, unequal cycles are a red giant's irregularity
SIGNIFICANT = 3.0


def is_half_the_period(shape: Shape) -> bool:
    cycle = 1 / shape.frequency
    if cycle > LONGEST_CYCLE or 4 * cycle > shape.series.span:
        return False
    if shape.secondary_minimum > SIGNIFICANT:  # the cycle holds both eclipses already
        return False

    # The second harmonic in phase with the first sharpens the minimum; out of phase it tilts it.
    sharpness, tilt, error = shape.ratios[1].real, shape.ratios[1].imag, shape.ratio_error
    sure_tilt = max(abs(tilt) - error, 0.0)
    if sharpness - 2 * error > 0.2 and sure_tilt < 0.45 * sharpness:
        return True
    if CONTACT_CYCLES[1] < cycle < 1 and sharpness - error > 0.15 and sure_tilt < 0.3 * sharpness:
        return True
    if shape.alternation > 1.5 * SIGNIFICANT and sharpness > max(0.3, sure_tilt):
        return True
    if shape.alternation > SIGNIFICANT and sharpness > 0.02 and sure_tilt < 0.1:
        return True
    if shape.alternation > 2 * SIGNIFICANT and abs(shape.ratios[1]) < 0.1:  # ellipsoidal
        return True
    if CONTACT_CYCLES[0] < cycle < CONTACT_CYCLES[1] and sharpness > 0.04:
        # Binaries are common at these periods, so weaker signs may add up.
        signs = min(sharpness / error, 6) + min(max(shape.alternation, 0), 5)
        return bool(signs + 18 * min(tilt, 0) > 3.3)
    return False
