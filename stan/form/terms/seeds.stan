// hardness = seed_difficulty - era_difficulty - mode_difficulty
vector[seed_count] hardness = seed_difficulty - era_difficulty[seed_era];
if (mode_count) {
  hardness -= mode_difficulty[seed_mode];
}

// luck = hardness - the sum of the seed's setting_effect values
vector[seed_count] luck = hardness;
if (setting_count) {
  luck -= csr_matrix_times_vector(seed_count, setting_count, setting_value, setting_column, setting_start,
                                  setting_effect);
}

// luck = seed_spread * exp(mode_luck) * SkewLogistic(seed_skew)
vector[era_count] inverse_spread = exp(-log_spread);
vector[seed_count] standard_luck = luck .* inverse_spread[seed_era];
if (mode_count) {
  vector[mode_count] inverse_factor = exp(-mode_luck);
  standard_luck .*= inverse_factor[seed_mode];
  target += -dot_product(mode_seeds, mode_luck);
}
target += skew_logistic_log_density(standard_luck, seed_skew) - dot_product(era_seeds, log_spread);
