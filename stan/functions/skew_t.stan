/**
 * Log density of the skew t of Jones and Faddy (2003), summed over z. It is shifted to a median near zero and scaled
 * to about unit width there.
 *
 * @param tail Larger is nearer normal: the two tails' degrees of freedom add up to 4 + 2 * tail
 * @param skew Positive makes the right tail the heavier
 */
real skew_t_log_density(vector z, real tail, real skew) {
  real left = 1 + tail * inv_logit(skew);
  real right = 1 + tail * inv_logit(-skew);
  real median = sinh(0.5 * log((left - 1.0 / 3) / (right - 1.0 / 3)));
  real width = (1 + square(median)) / sqrt(tail + 3);
  vector[rows(z)] x = fma(width, z, median);
  vector[rows(z)] root = sqrt(fma(x, x, 1));
  return (left - right) * sum(log(x + root)) - (tail + 3) * sum(log(root))
         + rows(z) * (log(width) - (tail + 1) * log2() - lbeta(left, right));
}

/** How far the log scale must move for the same values to fit as well under `tail` as under a tail of 5. */
real scale_shift(real tail) {
  return 1.5 * (log1p(1.0 / 7) - log1p(inv(tail + 2)));
}

/** The skew that is about as lopsided under `tail` as `skew` is under a tail of 5. */
real skew_jacobian(real skew, real tail) {
  real gain = sqrt((tail + 8) / 13);
  jacobian += log(gain);
  return gain * skew;
}
