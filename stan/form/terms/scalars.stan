// models/form/priors.py lists these in the same order.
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

// Each is absent from a league that it cannot apply to.
array[mode_count > 0] real<lower=0> mode_spread, offset_spread;
vector[any_inform] forfeit_when_informing;

real forfeit_log_odds;
real<lower=0> forfeit_spread;
real<lower=0> forfeit_by_weakness; // It is positive, so that a forfeit is never evidence of skill.
real<lower=0> forfeit_by_seed; // Otherwise a race that nobody finished could be hard or easy, and nothing between.
vector[covariate_count] forfeit_by;

real concede_log_odds;
real<lower=0> concede_spread;
real concede_in_duel;
