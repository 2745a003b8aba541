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

// Modes
if (mode_count) {
  mode_spread ~ lognormal(mode_spread_prior[1], mode_spread_prior[2]);
  offset_spread ~ lognormal(offset_spread_prior[1], offset_spread_prior[2]);
  forfeit_when_informing ~ normal(forfeit_when_informing_prior[1], forfeit_when_informing_prior[2]);
  mode_difficulty ~ normal(0, mode_spread[1]);
  mode_offset ~ normal(0, offset_spread[1]);
  mode_luck ~ normal(0, mode_luck_sd);
  mode_noise ~ normal(0, mode_noise_sd);
  mode_forfeit ~ normal(mode_informs * forfeit_when_informing, mode_forfeit_sd);
}

// Times
noise ~ lognormal(noise_prior[1], noise_prior[2]);
noise_spread ~ lognormal(noise_spread_prior[1], noise_spread_prior[2]);
noise_by_skill ~ normal(noise_by_skill_prior[1], noise_by_skill_prior[2]);
noise_skew ~ normal(noise_skew_prior[1], noise_skew_prior[2]);
racer_noise ~ normal(0, noise_spread);

// Quits
forfeit_log_odds ~ normal(forfeit_log_odds_prior[1], forfeit_log_odds_prior[2]);
forfeit_spread ~ lognormal(forfeit_spread_prior[1], forfeit_spread_prior[2]);
forfeit_by_weakness ~ lognormal(forfeit_by_weakness_prior[1], forfeit_by_weakness_prior[2]);
forfeit_by_seed ~ lognormal(forfeit_by_seed_prior[1], forfeit_by_seed_prior[2]);
forfeit_by ~ normal(forfeit_by_prior[1], forfeit_by_prior[2]);
racer_forfeit ~ normal(0, forfeit_spread);

// Concessions
concede_log_odds ~ normal(concede_log_odds_prior[1], concede_log_odds_prior[2]);
concede_spread ~ lognormal(concede_spread_prior[1], concede_spread_prior[2]);
concede_in_duel ~ normal(concede_in_duel_prior[1], concede_in_duel_prior[2]);
racer_concede ~ normal(0, concede_spread);
