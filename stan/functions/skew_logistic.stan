// The type I generalised logistic, whose CDF is inv_logit(x)^a, moved to mean 0 and sd 1.

/** The shape a. Near zero the density would have a corner, on which tied times could pile up. */
real logistic_shape(real skew) {
  return 0.25 + 0.75 * exp(skew);
}

real logistic_mean(real a) {
  return digamma(a) - digamma(1);
}

real logistic_sd(real a) {
  return sqrt(trigamma(a) + trigamma(1));
}

/** Summed over z. The density of x is a * exp(-x) / (1 + exp(-x))^(a + 1). */
real skew_logistic_log_density(vector z, real skew) {
  real a = logistic_shape(skew);
  real width = logistic_sd(a);
  vector[rows(z)] minus_x = fma(-width, z, -logistic_mean(a));
  return rows(z) * log(a * width) + sum(minus_x) - (a + 1) * sum(log_one_plus(exp(minus_x)));
}

/** One minus the CDF. */
vector skew_logistic_survival(vector z, real skew) {
  real a = logistic_shape(skew);
  return -expm1(-a * log1p_exp(fma(-logistic_sd(a), z, -logistic_mean(a))));
}
