// Given the skills, each is standardised with those after it integrated out: eras and settings together, then each
// mode's difficulty, then each seed's luck.
{
  #include form/terms/cells.stan
  vector[seed_count] finishers = csr_matrix_times_vector(seed_count, cell_count, finishers_value, finishers_column,
                                                         finishers_start, cell_skill);
  vector[rows(baseline_pull)] seen = baseline_pull
                                     + csr_matrix_times_vector(rows(baseline_pull), seed_count, by_baseline_value,
                                                               by_baseline_column, by_baseline_start, finishers);
  vector[baseline_count] baseline = baseline_by_pull * seen + baseline_root * z_baseline;
  era_difficulty = baseline[1 : era_count];
  setting_effect = baseline[era_count + 1 : baseline_count];
  vector[seed_count] expected = era_difficulty[seed_era];
  if (setting_count) {
    expected += csr_matrix_times_vector(seed_count, setting_count, setting_value, setting_column, setting_start,
                                        setting_effect);
  }

  vector[era_count + mode_count] spreads = spread_guess + spread_root * z_spread;
  log_spread = spreads[1 : era_count];
  vector[era_count] era_pooling = square(relative_noise) * exp(-2 * log_spread);
  vector[seed_count] pooling = luck_weight .* era_pooling[seed_era];
  vector[seed_count] stretched = z_seed;
  if (mode_count) {
    vector[mode_count] mode_pull = seen[baseline_count + 1 : rows(baseline_pull)] - mode_by_baseline * baseline;
    mode_difficulty = pooled_jacobian(z_mode, mode_pull, mode_information, mode_spread[1], 1);
    mode_luck = spreads[era_count + 1 : era_count + mode_count];
    mode_noise = mode_noise_root * z_mode_noise;
    mode_forfeit = mode_forfeit_root * z_mode_forfeit + mode_forfeit_response * forfeit_when_informing;
    expected += mode_difficulty[seed_mode];
    vector[mode_count] log_factor = centred(mode_noise, mode_share);
    vector[mode_count] factor = exp(log_factor);
    stretched = z_seed .* factor[seed_mode];
    jacobian += dot_product(mode_seeds, log_factor);
    vector[mode_count] mode_pooling = exp(2 * (log_factor - mode_luck));
    pooling .*= mode_pooling[seed_mode];
  }

  vector[seed_count] pull = luck_pull + finishers - luck_information .* expected;
  vector[seed_count] precision = luck_information + pooling;
  seed_difficulty = expected + conditional_jacobian(stretched, pull, precision, relative_noise);
}
