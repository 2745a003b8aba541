// The default model, in log seconds. docs/form.md describes it in the same order.
// The files under form/coordinates/ map raw values to the parameters that they name, and leave the posterior as it is.
functions {
  #include functions/vectors.stan
  #include functions/skew_logistic.stan
  #include functions/conditional.stan
}
data {
  #include form/data.stan
  #include form/coordinates/data.stan

  // Each prior's mean and standard deviation: of the log, where the parameter is positive.
  array[2] real talent_spread_prior, talent_by_cohort_prior, learning_prior, learning_spread_prior, drift_prior,
                noise_prior, noise_spread_prior, noise_by_skill_prior, noise_skew_prior,
                first_era_prior, first_spread_prior, seed_skew_prior, mode_spread_prior, offset_spread_prior,
                forfeit_log_odds_prior, forfeit_spread_prior, forfeit_by_weakness_prior, forfeit_by_seed_prior,
                forfeit_by_field_prior, forfeit_by_experience_prior, forfeit_by_cohort_prior, forfeit_when_new_prior,
                forfeit_when_informing_prior, concede_log_odds_prior, concede_spread_prior, concede_in_duel_prior;
  real<lower=0> era_step, spread_step, setting_sd, mode_luck_sd, mode_noise_sd, mode_forfeit_sd, racer_drift_sd;
}
transformed data {
  int run_count = finish_count + known_count + unknown_count;
}
parameters {
  real<lower=0> talent_spread;
  real talent_by_cohort;
  real learning;
  real<lower=0> learning_spread;
  real<lower=0> drift;

  real seed_skew;

  real<lower=0> noise;
  real<lower=0> noise_spread;
  real noise_by_skill;
  real noise_skew;

  real<lower=0> mode_spread;
  real<lower=0> offset_spread;

  real forfeit_log_odds;
  real<lower=0> forfeit_spread;
  real<lower=0> forfeit_by_weakness; // positive, so that a forfeit is never evidence of skill
  real<lower=0> forfeit_by_seed; // or a race that nobody finished could be hard or easy, and nothing between
  real forfeit_by_field;
  real forfeit_by_experience;
  real forfeit_by_cohort;
  real forfeit_when_new;
  real forfeit_when_informing;

  real concede_log_odds;
  real<lower=0> concede_spread;
  real concede_in_duel;

  #include form/coordinates/raw.stan
}
transformed parameters {
  // Data tell the odds of a forfeit far better than the odds that it is a concession, so those two are the parameters.
  real quit_log_odds = forfeit_log_odds - log1p_exp(concede_log_odds);
  real log_ratio = concede_log_odds - log(beaten_share);
  vector[racer_count] racer_noise, racer_forfeit, racer_concede;
  #include form/coordinates/habits.stan

  vector[racer_count] talent, learning_rate, racer_drift;
  vector[step_count] walk_step;
  vector[offset_count] mode_offset;
  #include form/coordinates/skills.stan

  vector[period_count] period_skill = talent[period_racer] + scaled(talent_by_cohort, cohort)
                                      + learning_rate[period_racer] .* experience
                                      + csr_matrix_times_vector(period_count, step_count, walk_value, walk_column,
                                                                walk_start, walk_step);
  real field_skill = dot_product(entry_share, period_skill);

  vector[baseline_count] baseline;
  vector[era_count] log_spread;
  vector[mode_count] mode_difficulty, mode_luck, mode_noise, mode_forfeit;
  vector[seed_count] seed_difficulty;
  #include form/coordinates/seeds.stan
  vector[era_count] era_difficulty = baseline[1 : era_count];
  vector[baseline_count - era_count] setting_effect = baseline[era_count + 1 : baseline_count];
  vector[era_count] seed_spread = exp(log_spread);
}
model {
  // Skill
  talent_spread ~ lognormal(talent_spread_prior[1], talent_spread_prior[2]);
  talent_by_cohort ~ normal(talent_by_cohort_prior[1], talent_by_cohort_prior[2]);
  learning ~ normal(learning_prior[1], learning_prior[2]);
  learning_spread ~ lognormal(learning_spread_prior[1], learning_spread_prior[2]);
  drift ~ lognormal(drift_prior[1], drift_prior[2]);
  talent ~ normal(0, talent_spread);
  learning_rate ~ normal(learning, learning_spread);
  racer_drift ~ normal(0, racer_drift_sd);
  vector[racer_count] own_drift = drift * exp(racer_drift);
  walk_step ~ normal(0, own_drift[step_racer]);

  // Seeds
  seed_skew ~ normal(seed_skew_prior[1], seed_skew_prior[2]);
  era_difficulty[1] ~ normal(first_era_prior[1], first_era_prior[2]);
  era_difficulty[2 : era_count] ~ logistic(era_difficulty[1 : era_count - 1], era_step);
  log_spread[1] ~ normal(first_spread_prior[1], first_spread_prior[2]);
  log_spread[2 : era_count] ~ normal(log_spread[1 : era_count - 1], spread_step);
  setting_effect ~ normal(0, setting_sd);
  vector[seed_count] usual = csr_matrix_times_vector(seed_count, baseline_count, baseline_value, baseline_column,
                                                     baseline_start, baseline);
  vector[era_count] inverse_spread = exp(-log_spread);
  vector[seed_count] luck_scale = inverse_spread[seed_era];
  vector[seed_count] plain_difficulty = seed_difficulty;

  // Modes
  mode_spread ~ lognormal(mode_spread_prior[1], mode_spread_prior[2]);
  offset_spread ~ lognormal(offset_spread_prior[1], offset_spread_prior[2]);
  if (mode_count) {
    mode_difficulty ~ normal(0, mode_spread);
    mode_luck ~ normal(0, mode_luck_sd);
    mode_noise ~ normal(0, mode_noise_sd);
    mode_offset ~ normal(0, offset_spread);
    plain_difficulty = seed_difficulty - mode_difficulty[seed_mode];
    luck_scale = luck_scale .* exp(-mode_luck[seed_mode]);
    target += -dot_product(mode_seeds, mode_luck);
  }
  target += skew_logistic_log_density((plain_difficulty - usual) .* luck_scale, seed_skew)
            - dot_product(era_seeds, log_spread);

  // Times
  noise ~ lognormal(noise_prior[1], noise_prior[2]);
  noise_spread ~ lognormal(noise_spread_prior[1], noise_spread_prior[2]);
  noise_by_skill ~ normal(noise_by_skill_prior[1], noise_by_skill_prior[2]);
  noise_skew ~ normal(noise_skew_prior[1], noise_skew_prior[2]);
  racer_noise ~ normal(0, noise_spread);
  vector[period_count] edge = period_skill - field_skill;
  vector[racer_count] log_noise = log(noise) + racer_noise;
  vector[period_count] inverse_sigma = inv(noise_floor + exp(log_noise[period_racer] + noise_by_skill * edge));
  vector[run_count] residual = log_seconds - seed_difficulty[run_seed] + period_skill[run_period];
  if (mode_count) {
    // Centred over finishes, so these factors add nothing to the density.
    vector[mode_count] mode_scale = exp(dot_product(mode_share, mode_noise) - mode_noise);
    residual = (residual + mode_offset[run_offset]) .* mode_scale[run_mode];
  }
  vector[run_count] z = residual .* inverse_sigma[run_period];
  target += skew_logistic_log_density(z[1 : finish_count], noise_skew)
            + dot_product(period_finishes, log(inverse_sigma));
  // Whoever forfeited was still out at that time, or if they conceded at an unknown one, at the winner's.
  vector[known_count + unknown_count] still_out = skew_logistic_survival(z[finish_count + 1 : run_count], noise_skew);
  target += sum(log(still_out[1 : known_count]));

  // Quits
  forfeit_log_odds ~ normal(forfeit_log_odds_prior[1], forfeit_log_odds_prior[2]);
  forfeit_spread ~ lognormal(forfeit_spread_prior[1], forfeit_spread_prior[2]);
  forfeit_by_weakness ~ lognormal(forfeit_by_weakness_prior[1], forfeit_by_weakness_prior[2]);
  forfeit_by_seed ~ lognormal(forfeit_by_seed_prior[1], forfeit_by_seed_prior[2]);
  forfeit_by_field ~ normal(forfeit_by_field_prior[1], forfeit_by_field_prior[2]);
  forfeit_by_experience ~ normal(forfeit_by_experience_prior[1], forfeit_by_experience_prior[2]);
  forfeit_by_cohort ~ normal(forfeit_by_cohort_prior[1], forfeit_by_cohort_prior[2]);
  forfeit_when_new ~ normal(forfeit_when_new_prior[1], forfeit_when_new_prior[2]);
  forfeit_when_informing ~ normal(forfeit_when_informing_prior[1], forfeit_when_informing_prior[2]);
  racer_forfeit ~ normal(0, forfeit_spread);
  vector[racer_count] habit = quit_log_odds + racer_forfeit;
  vector[period_count] own_log_odds = habit[period_racer] - forfeit_by_weakness * edge
                                      + scaled(forfeit_by_experience, seasoning) + scaled(forfeit_by_cohort, cohort)
                                      + scaled(forfeit_when_new, novelty);
  vector[seed_count] hardness = plain_difficulty - era_difficulty[seed_era];
  vector[seed_count] seed_log_odds = forfeit_by_seed * hardness + scaled(forfeit_by_field, seed_field);
  if (mode_count) {
    mode_forfeit ~ normal(scaled(forfeit_when_informing, mode_informs), mode_forfeit_sd);
    vector[mode_count] mode_log_odds = mode_forfeit - dot_product(mode_entry_share, mode_forfeit);
    seed_log_odds = seed_log_odds + mode_log_odds[seed_mode];
  }
  // An entry's odds are the product of its period's and its seed's, which saves an exponential for each.
  vector[period_count] own_odds = exp(own_log_odds);
  vector[seed_count] seed_odds = exp(seed_log_odds);
  vector[entry_count] quit_odds = own_odds[entry_period] .* seed_odds[entry_seed];
  target += dot_product(period_forfeits, own_log_odds) + dot_product(seed_forfeits, seed_log_odds)
            - sum(log_one_plus(quit_odds));

  // Concessions
  concede_log_odds ~ normal(concede_log_odds_prior[1], concede_log_odds_prior[2]);
  concede_spread ~ lognormal(concede_spread_prior[1], concede_spread_prior[2]);
  concede_in_duel ~ normal(concede_in_duel_prior[1], concede_in_duel_prior[2]);
  racer_concede ~ normal(0, concede_spread);
  // The odds of conceding are those of quitting times a ratio. Each forfeit's quit_odds / (1 + quit_odds) is above.
  vector[racer_count] readiness = log_ratio + racer_concede;
  vector[kind_count] kind_log_ratio = readiness[kind_racer] + scaled(concede_in_duel, kind_duel);
  vector[kind_count] kind_ratio = exp(kind_log_ratio);
  vector[chance_count] ratio = kind_ratio[chance_kind];
  vector[chance_count] concede_odds = quit_odds[1 : chance_count] .* ratio;
  target += dot_product(concessions, kind_log_ratio)
            - sum(log_one_plus(concede_odds[unknown_count + 1 : chance_count]));
  // A forfeit of unknown time is either: quit + (1 - quit) * concede * still_out.
  target += sum(log_one_plus(ratio[1 : unknown_count] ./ (1 + concede_odds[1 : unknown_count])
                             .* still_out[known_count + 1 : known_count + unknown_count]));
}
