// The default model with nothing added for speed. It takes the same data as form.stan, and has the same posterior.
//
// To try a new term, declare its coefficient and prior here, and add it to its equation under form/terms/. Then
// `python -m benchmarks.plain` fits this program with Stan's own warm-up, and prints every scalar.
functions {
  #include functions/vectors.stan
  #include functions/skew_logistic.stan
  #include form/terms/functions.stan
}
data {
  #include form/terms/data.stan
}
parameters {
  #include form/terms/scalars.stan

  // Most racers have few races, so their effects are non-centred.
  vector<multiplier=talent_spread>[racer_count] talent;
  vector<offset=learning, multiplier=learning_spread>[racer_count] learning_rate;
  vector<multiplier=racer_drift_sd>[racer_count] racer_drift;
  vector<multiplier=drift * exp(racer_drift[step_racer])>[step_count] walk_step;
  vector<multiplier=noise_spread>[racer_count] racer_noise;
  vector<multiplier=forfeit_spread>[racer_count] racer_forfeit;
  vector<multiplier=concede_spread>[racer_count] racer_concede;

  // The product is of one spread, or of none in a league without modes.
  vector<multiplier=prod(offset_spread)>[offset_count] mode_offset;
  vector<multiplier=prod(mode_spread)>[mode_count] mode_difficulty;
  vector<multiplier=mode_luck_sd>[mode_count] mode_luck;
  vector<multiplier=mode_noise_sd>[mode_count] mode_noise;
  vector<multiplier=mode_forfeit_sd>[mode_count] mode_forfeit;

  // Several times tell each seed's difficulty, so seeds are centred. These offsets only say where to start.
  vector<offset=first_era_prior[1], multiplier=era_step>[era_count] era_difficulty;
  vector<offset=first_spread_prior[1], multiplier=spread_step>[era_count] log_spread;
  vector<multiplier=setting_sd>[setting_count] setting_effect;
  vector<offset=first_era_prior[1], multiplier=exp(first_spread_prior[1])>[seed_count] seed_difficulty;
}
transformed parameters {
  #include form/terms/skill.stan
}
model {
  #include form/terms/priors.stan
  #include form/terms/seeds.stan
  #include form/terms/likelihood.stan
}
