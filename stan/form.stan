// Skill that moves with experience and time, heavy-tailed log times, and forfeits tied to skill. See docs/form.md.
// The model block is the model. Everything before it maps near-standard-normal raw values to its parameters.
functions {
  #include functions/bend.stan
  #include functions/pooling.stan
  #include functions/skew_t.stan
}
data {
  #include data/careers.stan
  #include data/form_coordinates.stan
}
transformed data {
  vector[period_count] entry_share = period_entries / sum(period_entries);
  vector[period_count] seasoning = stage[ : , 1];
  vector[period_count] period_share = period_entries ./ racer_entries[period_racer];
  array[period_count] int periods = linspaced_int_array(period_count, 1, period_count);
  matrix[racer_count, 4] racer_stage = rep_matrix(0, racer_count, 4);
  for (period in 1 : period_count) {
    racer_stage[period_racer[period]] += period_share[period] * stage[period];
  }
  vector[racer_count] racer_seasoning = racer_stage[ : , 1];
  vector[period_count] experience_weight = period_weight .* experience;
  vector[racer_count] noise_share = noise_information / sum(noise_information);
}
parameters {
  vector[24] z_scalar;
  vector[trend_count] z_trend;
  vector[baseline_count] z_baseline;
  vector[era_count] z_seed_spread;
  vector[period_count] z_drift;
  vector[racer_count] z_learning;
  vector[racer_count] z_talent;
  vector[racer_count] z_noise;
  vector[racer_count] z_forfeit;
  vector[seed_count] z_seed;
}
transformed parameters {
  vector[24] scalars = scalar_centre + scalar_spread .* z_scalar;
  // The data fix a distribution's width and lopsidedness far better than its tail, so scale and skew follow the tail.
  scalars[5] += scale_shift(exp(scalars[10]));
  scalars[11] = skew_jacobian(scalars[11], exp(scalars[10]));
  scalars[13] = skew_jacobian(scalars[13], exp(scalars[12]));
  real talent_spread = exp(scalars[1]);
  real talent_skew = scalars[2];
  real learning_spread = exp(scalars[3]);
  real drift = exp(scalars[4]);
  real noise = exp(scalars[5]);
  real noise_spread = exp(scalars[6]);
  real noise_by_skill = scalars[7];
  real noise_by_experience = scalars[8];
  real noise_by_seed = scalars[9];
  real noise_tail = exp(scalars[10]);
  real noise_skew = scalars[11];
  real seed_tail = exp(scalars[12]);
  real seed_skew = scalars[13];
  real seed_spread_by_field = scalars[14];
  real separation_by_seed = scalars[15];
  real forfeit_log_odds = scalars[16];
  real forfeit_spread = exp(scalars[17]);
  real forfeit_by_weakness = exp(scalars[18]);
  real forfeit_by_seed = scalars[19];
  real forfeit_by_field = scalars[20];
  real forfeit_by_experience = scalars[21];
  real forfeit_by_cohort = scalars[22];
  real forfeit_when_new = scalars[23];
  real forfeit_when_new_by_cohort = scalars[24];
  vector[4] forfeit_by_stage = scalars[21 : 24];

  // Four parameters, and then the tide: a shift of all skills and seeds at a date, which times alone cannot see.
  vector[trend_count] trends = trend_centre + trend_root * z_trend;
  real learning = trends[1];
  real talent_by_cohort = trends[2];
  real talent_by_debut_field = trends[3];
  real learning_by_talent = trends[4];

  vector[era_count] seed_spread;
  vector[era_count] era_difficulty;
  vector[baseline_count - era_count] setting_effect;
  vector[racer_count] talent;
  vector[racer_count] learning_rate;
  vector[racer_count] racer_noise;
  vector[racer_count] racer_forfeit;
  vector[period_count] period_skill;
  vector[seed_count] seed_difficulty;
  real field_skill; // the mean skill over all entries

  real log_prior; // of what the model block cannot see: steps of the drift, and seeds around their baselines
  {
    real steady_log_noise = log(noise) - scale_shift(noise_tail);
    real log_sharpness = 2 * (log(noise_guess) - steady_log_noise);
    real talent_lean = lean_of(talent_skew);
    vector[period_count] step_pull = drift * (drift_pull - drift_response * trends);
    vector[period_count] step_precision = 1 + times(square(drift), drift_information);
    vector[period_count] standard_drift = conditional_jacobian(z_drift, step_pull, step_precision);
    vector[racer_count] start = times(talent_by_cohort, cohort) + times(talent_by_debut_field, debut_field);
    vector[period_count] given = start[period_racer]
                                 + drift * csr_matrix_times_vector(period_count, period_count, drift_basis,
                                                                   drift_column, first_drift, standard_drift);
    vector[period_count] seen = skill_guess + tide * trends;

    // Each racer's talent with their learning rate integrated out, then that rate given their talent.
    vector[period_count] unexplained = seen - given - times(learning, experience);
    vector[racer_count] sharpness = exp(log_sharpness - times(2 * noise_by_skill, edge_guess));
    vector[racer_count] level_pull = sharpness .* csr_matrix_times_vector(racer_count, period_count, period_weight,
                                                                          periods, first_period, unexplained);
    vector[racer_count] slope_pull = sharpness .* csr_matrix_times_vector(racer_count, period_count, experience_weight,
                                                                          periods, first_period, unexplained);
    real pooling = inv_square(learning_spread);
    vector[racer_count] slope_precision = sharpness .* racer_moments[3] + pooling;
    vector[racer_count] coupling = sharpness .* racer_moments[2] - learning_by_talent * pooling;
    vector[racer_count] share = coupling ./ slope_precision;
    vector[racer_count] local_spread = talent_spread + times(talent_spread * talent_lean, talent_side);
    vector[racer_count] level_precision = sharpness .* racer_moments[1] + 1 ./ square(local_spread)
                                          + square(learning_by_talent) * pooling - share .* coupling;
    // A racer whom the data hardly know has the population's skew.
    vector[racer_count] lean = times(talent_lean, talent_prior_share);
    vector[racer_count] half = 0.5 * z_talent;
    vector[racer_count] skewed = 2 * bend_jacobian(half, lean);
    talent = conditional_jacobian(skewed, level_pull - share .* slope_pull, level_precision);
    vector[racer_count] own_slope = conditional_jacobian(z_learning, slope_pull - coupling .* talent, slope_precision);
    learning_rate = learning + own_slope;
    period_skill = given + talent[period_racer] + learning_rate[period_racer] .* experience;
    field_skill = dot_product(entry_share, period_skill);
    // The tide is no part of the model, so it gets a proper density given the skills, which integrates to one.
    jacobian += -0.5 * dot_self(tide_pin * (period_skill - seen));

    vector[racer_count] edge = csr_matrix_times_vector(racer_count, period_count, period_share, periods, first_period,
                                                       period_skill) - field_skill;
    vector[racer_count] expected_noise = steady_log_noise + noise_by_skill * edge
                                         + times(noise_by_experience, racer_seasoning);
    // The guesses share an error of some 5%. It is taken out where racers differ by less, or it would rule them all.
    vector[racer_count] noise_gap = log_noise_guess - expected_noise;
    real shared_gap = dot_product(noise_share, noise_gap) / (1 + square(noise_spread / 0.05));
    vector[racer_count] noise_pull = noise_information .* (noise_gap - shared_gap);
    vector[racer_count] noise_precision = rep_vector(inv_square(noise_spread), racer_count) + noise_information;
    racer_noise = conditional_jacobian(z_noise, noise_pull, noise_precision);
    vector[racer_count] expected_odds = forfeit_log_odds - forfeit_by_weakness * edge
                                        + racer_stage * forfeit_by_stage;
    vector[racer_count] forfeit_pull = forfeit_information .* (forfeit_guess - expected_odds);
    vector[racer_count] forfeit_precision = rep_vector(inv_square(forfeit_spread), racer_count) + forfeit_information;
    racer_forfeit = conditional_jacobian(z_forfeit, forfeit_pull, forfeit_precision);

    vector[era_count] spread_change = spread_root * z_seed_spread;
    vector[era_count] log_spread = spread_centre + spread_change + scale_shift(seed_tail);
    vector[baseline_count] log_stretch = baseline_stretch * spread_change;
    vector[baseline_count] baseline = baseline_centre + baseline_response * z_trend
                                      + exp(log_stretch) .* (baseline_root * z_baseline);
    jacobian += sum(log_stretch);
    seed_spread = exp(log_spread);
    era_difficulty = baseline[1 : era_count];
    setting_effect = baseline[era_count + 1 : baseline_count];

    vector[seed_count] expected = csr_matrix_times_vector(seed_count, baseline_count, baseline_ones, baseline_column,
                                                          first_baseline, baseline);
    vector[seed_count] log_width = log_spread[seed_era] + times(seed_spread_by_field, seed_field);
    vector[seed_count] inverse_width = exp(-log_width);
    vector[seed_count] finishers = csr_matrix_times_vector(seed_count, period_count, finish_share, finish_period,
                                                           first_finish, period_skill);
    vector[seed_count] evidence = seed_weight .* exp(log_sharpness - times(2 * noise_by_seed, hardness_guess));
    vector[seed_count] seen_luck = seed_log_seconds + finishers - expected
                                   + separation_by_seed * (hardness_guess .* (finishers - field_skill));
    vector[seed_count] luck_precision = evidence
                                        + times(exp(2 * scale_shift(seed_tail)), luck_weight) .* square(inverse_width);
    vector[seed_count] luck = conditional_jacobian(z_seed, evidence .* seen_luck, luck_precision);
    seed_difficulty = expected + luck;
    log_prior = skew_t_log_density(luck .* inverse_width, seed_tail, seed_skew) - sum(log_width)
                - 0.5 * dot_self(standard_drift);
  }
}
model {
  scalars ~ normal(scalar_prior[1], scalar_prior[2]);
  trends[1 : 4] ~ normal(trend_prior[1], trend_prior[2]);
  era_difficulty[1] ~ normal(first_era_prior[1], first_era_prior[2]);
  target += normal_lupdf(log(seed_spread[1]) | first_spread_prior[1], first_spread_prior[2]);
  if (era_count > 1) {
    era_difficulty[2 : ] ~ student_t(era_step_freedom, era_difficulty[ : era_count - 1], era_step);
    target += normal_lupdf(log(seed_spread[2 : ]) | log(seed_spread[ : era_count - 1]), spread_step);
  }
  setting_effect ~ normal(0, setting_sd);
  target += log_prior;

  target += skewed_log_density(talent, talent_spread, lean_of(talent_skew));
  target += pooled_log_density(learning_rate - learning - learning_by_talent * talent, learning_spread);
  target += pooled_log_density(racer_noise, noise_spread);
  target += pooled_log_density(racer_forfeit, forfeit_spread);

  // Every term belongs to a period or to a seed, which leaves few operations per entry.
  vector[period_count] edge = period_skill - field_skill;
  vector[seed_count] hardness = seed_difficulty - era_difficulty[seed_era];

  vector[period_count] log_noise = log(noise) + racer_noise[period_racer] + noise_by_skill * edge
                                   + times(noise_by_experience, seasoning);
  vector[period_count] inverse_noise = exp(-log_noise);
  vector[seed_count] calm = exp(-noise_by_seed * hardness);
  vector[seed_count] calm_par = calm .* (field_skill - seed_difficulty);
  vector[seed_count] calm_separation = exp((separation_by_seed - noise_by_seed) * hardness);
  vector[finish_count] calm_expected = fma(calm_separation[finish_seed], edge[finish_period], calm_par[finish_seed]);
  vector[finish_count] residual = fma(calm[finish_seed], log_seconds, calm_expected) .* inverse_noise[finish_period];
  target += skew_t_log_density(residual, noise_tail, noise_skew) - dot_product(period_finishes, log_noise)
            - noise_by_seed * dot_product(seed_finishes, hardness);

  vector[racer_count] habit = forfeit_log_odds + racer_forfeit;
  vector[period_count] own_log_odds = habit[period_racer] - forfeit_by_weakness * edge + stage * forfeit_by_stage;
  vector[seed_count] seed_log_odds = forfeit_by_seed * hardness + times(forfeit_by_field, seed_field);
  vector[period_count] own_odds = exp(own_log_odds);
  vector[seed_count] seed_odds = exp(seed_log_odds);
  // As in softplus, a literal 1 would be rewritten to the slower log1p.
  target += dot_product(period_entries - period_finishes, own_log_odds) + dot_product(seed_forfeits, seed_log_odds)
            - sum(log(cosh(0.0) + own_odds[entry_period] .* seed_odds[entry_seed]));
}
