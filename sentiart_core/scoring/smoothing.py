"""NaN-aware smoothing of a series, and the confidence interval of the smoothed curve."""

import numpy as np

from sentiart_core.stats import compute_t_critical_value, divide_or_nan


def _sum_windows(values: np.ndarray, radius: int) -> np.ndarray:
    """Sum each element and its neighbours within `radius`, along the last axis."""
    length = values.shape[-1]
    prefix_sums = np.zeros((*values.shape[:-1], length + 1))
    np.cumsum(values, axis=-1, out=prefix_sums[..., 1:])
    indices = np.arange(length)
    return (
        prefix_sums[..., np.minimum(indices + radius + 1, length)]
        - prefix_sums[..., np.maximum(indices - radius, 0)]
    )


def _convolve_box(values: np.ndarray, window: int) -> np.ndarray:
    # An even window has no centre. Half weights on its two end points avoid shifting peaks.
    sums = _sum_windows(values, window // 2)
    return sums if window % 2 else sums + _sum_windows(values, window // 2 - 1)


def _build_kernel(window: int, kind: str, length: int) -> np.ndarray:
    """The weights of a centred window, up to the distance that a series of `length` spans."""
    sigma = np.sqrt((window**2 - 1) / 12)  # std of the box kernel of the same window
    radius = min(int(4 * sigma) + 1, length - 1)
    distances = np.abs(np.arange(-radius, radius + 1))
    if kind == "gaussian" and window > 1:
        return np.exp(-0.5 * (distances / sigma) ** 2)
    return np.clip((window + 1) / 2 - distances, 0, 1)


def _convolve(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    length, radius = values.shape[-1], len(kernel) // 2
    fft_size = 1 << (length + 2 * radius).bit_length()
    spectrum = np.fft.rfft(values, fft_size) * np.fft.rfft(kernel, fft_size)
    return np.fft.irfft(spectrum, fft_size)[..., radius : radius + length]


def _convolve_gaussian(values: np.ndarray, window: int) -> np.ndarray:
    return _convolve(values, _build_kernel(window, "gaussian", values.shape[-1]))


_KERNELS = {"moving": _convolve_box, "gaussian": _convolve_gaussian}


def smooth_series(values: np.ndarray, window: int, kind: str = "moving") -> np.ndarray:
    """Smooth along the last axis. The window is truncated at the edges; NaN stays NaN."""
    values = np.asarray(values, np.float64)
    if window == 1:
        return values
    known = ~np.isnan(values)
    convolve = _KERNELS[kind]
    weights = known if not known.all() else np.ones(values.shape[-1])
    means = divide_or_nan(
        convolve(np.where(known, values, 0), window), convolve(weights * 1.0, window)
    )
    return np.where(known, means, np.nan)


def compute_margins_of_error(
    variance: np.ndarray,
    covariance: np.ndarray,
    degrees_of_freedom: np.ndarray,
    window: int,
    kind: str = "moving",
) -> np.ndarray:
    """Half the width of each smoothed point's 95% interval.

    `variance` is that of each unsmoothed point, and NaN where the point is missing.
    `covariance[i]` is that of points i and i + 1; points further apart are independent.
    """
    known, kernel = ~np.isnan(variance), _build_kernel(window, kind, len(variance))
    variance = np.where(known, variance, 0)
    independent = np.maximum(_convolve(variance, kernel**2), 0)
    shared = _convolve(np.append(covariance, 0), kernel * np.append(0, kernel[:-1]))
    # The Welch–Satterthwaite equation
    freedom = divide_or_nan(independent**2, _convolve(variance**2 / degrees_of_freedom, kernel**4))
    critical_value = compute_t_critical_value(np.fmax(freedom, 1))
    std = np.sqrt(np.maximum(independent + 2 * shared, 0))
    margin = divide_or_nan(critical_value * std, _convolve(known * 1.0, kernel))
    return np.where(known, margin, np.nan)
