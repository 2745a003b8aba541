// Eras and settings are standardised together, given the skills and with luck integrated out. Then each seed's luck is.
{
  vector[seed_count] finishers = csr_matrix_times_vector(seed_count, period_count, finishers_value, finishers_column,
                                                         finishers_start, period_skill);
  vector[baseline_count] seen = baseline_pull + csr_matrix_times_vector(baseline_count, seed_count, by_baseline_value,
                                                                        by_baseline_column, by_baseline_start, finishers);
  baseline = baseline_root * (baseline_root_transposed * seen + z_baseline);

  vector[seed_count] expected = csr_matrix_times_vector(seed_count, baseline_count, baseline_value, baseline_column,
                                                        baseline_start, baseline);
  vector[seed_count] pull = luck_pull + finishers - luck_information .* expected;
  log_spread = spread_guess + spread_root * z_spread;
  vector[era_count] pooling = square(relative_noise) * exp(-2 * log_spread);
  vector[seed_count] precision = luck_information + luck_weight .* pooling[seed_era];
  seed_difficulty = expected + conditional_jacobian(z_seed, pull, precision, relative_noise);
}
