/**
 * Log density of all finish times under an inverse gamma with variance psi * mean^2, less a constant.
 *
 * @param count Number of finishes
 * @param log_ratio Sum over finishes of log(mean / time)
 * @param ratio Sum over finishes of mean / time
 */
real inverse_gamma_log_density(data real count, real log_ratio, real ratio, real psi) {
  real shape = inv(psi) + 2;
  return count * (shape * log(shape - 1) - lgamma(shape)) + shape * log_ratio - (shape - 1) * ratio;
}

/** The same under a gamma, with both sums taken over time / mean. */
real gamma_log_density(data real count, real log_ratio, real ratio, real psi) {
  real shape = inv(psi);
  return count * (shape * log(shape) - lgamma(shape)) + shape * (log_ratio - ratio);
}
