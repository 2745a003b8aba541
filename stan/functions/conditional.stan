/**
 * x = pull / precision + z * scale / sqrt(precision), for raw values z.
 *
 * @param scale The noise, over the noise at which pull and precision were worked out
 */
vector conditional_jacobian(vector z, vector pull, vector precision, real scale) {
  vector[rows(z)] root = sqrt(precision);
  jacobian += rows(z) * log(scale) - sum(log(root));
  return (pull ./ root + scale * z) ./ root;
}

/** The same for members of a normal population around zero: precision = information + (scale / spread)^2. */
vector pooled_jacobian(vector z, vector pull, data vector information, real spread, real scale) {
  vector[rows(z)] precision = information + rep_vector(square(scale / spread), rows(z));
  return conditional_jacobian(z, pull, precision, scale);
}
