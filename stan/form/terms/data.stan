// A period is a run of one racer's entries, over which skill is held fixed.
int<lower=1> racer_count, period_count;
array[period_count] int<lower=1, upper=racer_count> period_racer;
vector[period_count] experience, cohort;
// Each period's share of all entries, and its number of finishes whose times count.
vector[period_count] entry_share, period_finishes;

// Periods x steps, sparse: the root of the clock's advance in each step that the period comes after.
int<lower=1> step_count;
array[step_count] int<lower=1, upper=racer_count> step_racer;
array[period_count + 1] int walk_start;
array[walk_start[period_count + 1] - 1] int walk_column;
vector[size(walk_column)] walk_value;

int<lower=1> seed_count, era_count;
array[seed_count] int<lower=1, upper=era_count> seed_era;
vector[era_count] era_seeds;

// Seeds x settings, sparse: 1 where the seed has the setting.
int<lower=0> setting_count;
array[seed_count + 1] int setting_start;
array[setting_start[seed_count + 1] - 1] int setting_column;
vector[size(setting_column)] setting_value;

// A league without modes has no modes or offsets at all. An offset is a racer's in one mode.
int<lower=0> mode_count, offset_count;
array[mode_count ? seed_count : 0] int<lower=1, upper=mode_count> seed_mode;
// Each mode's number of seeds, its share of the finishes whose times count, and its share of all entries.
vector[mode_count] mode_seeds, mode_share, mode_entry_share;
// This has one column if any races only inform. It is 1 for their modes, and 0 for the league's own.
int<lower=0, upper=1> any_inform;
matrix[mode_count, any_inform] mode_informs;

// A cell is a period in one mode. Without modes, the cells are the periods.
int<lower=1> cell_count;
array[mode_count ? cell_count : 0] int<lower=1> cell_period, cell_offset, cell_mode;

// An entry's kind is its racer, in a duel or not. `kind_duel` is centred over entries.
int<lower=1> kind_count;
array[kind_count] int<lower=1, upper=racer_count> kind_racer;
vector[kind_count] kind_duel;

int<lower=1> entry_count, covariate_count;
array[entry_count] int<lower=1> entry_period, entry_cell, entry_seed, entry_kind;
// The log of the time t of a finish or a forfeit. For a forfeit at an unknown time, it is that of the winner's time w.
vector[entry_count] log_seconds;
// The columns are centred over entries, and models/form/covariates.py defines them.
matrix[entry_count, covariate_count] covariates;
real<lower=0> noise_floor;
real<lower=0, upper=1> beaten_share;

// Each entry is in one of the first six lists, which are the rows of the likelihood. The last has the finishes whose
// times count.
int<lower=0> wins_count, behind_count, early_count, late_count, unknown_count, other_count, timed_count;
array[wins_count] int wins;
array[behind_count] int behind;
array[early_count] int early;
array[late_count] int late;
array[unknown_count] int unknown;
array[other_count] int other;
array[timed_count] int timed;

// Each prior's mean and standard deviation: of the log, where the parameter is positive.
array[2] real talent_spread_prior, talent_by_cohort_prior, learning_prior, learning_spread_prior, drift_prior,
              first_era_prior, first_spread_prior, seed_skew_prior, mode_spread_prior, offset_spread_prior,
              noise_prior, noise_spread_prior, noise_by_skill_prior, noise_skew_prior,
              forfeit_log_odds_prior, forfeit_spread_prior, forfeit_by_weakness_prior, forfeit_by_seed_prior,
              forfeit_when_informing_prior, concede_log_odds_prior, concede_spread_prior, concede_in_duel_prior;
array[2] vector[covariate_count] forfeit_by_prior;
real<lower=0> era_step, spread_step, setting_sd, mode_luck_sd, mode_noise_sd, mode_forfeit_sd, racer_drift_sd;
