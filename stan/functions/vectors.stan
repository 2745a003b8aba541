/** factor * values. Written so, the product stays one array for autodiff, and not an object per element. */
vector scaled(real factor, data vector values) {
  return rep_vector(factor, rows(values)) .* values;
}

/** log(1 + x) on SIMD. With a literal 1, stanc would rewrite it to log1p, which is several times slower. */
vector log_one_plus(vector x) {
  return log(cosh(0.0) + x);
}
