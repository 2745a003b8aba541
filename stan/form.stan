// The default model, as seedrank fits it. The files under form/terms/ state the model, and form/plain.stan is the place
// to try a new term. Those under form/coordinates/ only make it quick to sample, and leave the posterior as it is.
functions {
  #include functions/vectors.stan
  #include functions/skew_logistic.stan
  #include form/terms/functions.stan
  #include functions/conditional.stan
  #include functions/bend.stan
}
data {
  #include form/terms/data.stan
  #include form/coordinates/data.stan
}
parameters {
  #include form/terms/scalars.stan
  #include form/coordinates/raw.stan
}
transformed parameters {
  vector[racer_count] racer_noise, racer_forfeit, racer_concede;
  #include form/coordinates/habits.stan

  vector[racer_count] talent, learning_rate, racer_drift;
  vector[step_count] walk_step;
  vector[offset_count] mode_offset;
  #include form/coordinates/skills.stan

  #include form/terms/skill.stan

  vector[era_count] era_difficulty, log_spread;
  vector[setting_count] setting_effect;
  vector[mode_count] mode_difficulty, mode_luck, mode_noise, mode_forfeit;
  vector[seed_count] seed_difficulty;
  #include form/coordinates/seeds.stan
  vector[era_count] seed_spread = exp(log_spread);
}
model {
  #include form/terms/priors.stan
  #include form/terms/seeds.stan
  #include form/terms/likelihood.stan
}
