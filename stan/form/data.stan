// A period is a run of one racer's entries, over which skill is held fixed.
int<lower=1> racer_count, period_count;
array[period_count] int<lower=1, upper=racer_count> period_racer;
vector[period_count] experience, seasoning, novelty, cohort;
vector[period_count] entry_share, period_finishes, period_forfeits;

// Periods x steps, sparse: the root of the clock's advance in each step that the period comes after.
int<lower=1> step_count;
array[period_count + 1] int walk_start;
array[walk_start[period_count + 1] - 1] int walk_column;
vector[size(walk_column)] walk_value;

int<lower=1> seed_count, era_count;
array[seed_count] int<lower=1, upper=era_count> seed_era;
vector[seed_count] seed_field, seed_forfeits;
vector[era_count] era_seeds;

// Seeds x (eras, then settings), sparse: 1 where the seed has it.
int<lower=era_count> baseline_count;
array[seed_count + 1] int baseline_start;
array[baseline_start[seed_count + 1] - 1] int baseline_column;
vector[size(baseline_column)] baseline_value;

int<lower=1> entry_count;
array[entry_count] int<lower=1, upper=period_count> entry_period;
array[entry_count] int<lower=1, upper=seed_count> entry_seed;

// Finishes whose times count.
int<lower=1> finish_count;
array[finish_count] int<lower=1, upper=period_count> finish_period;
array[finish_count] int<lower=1, upper=seed_count> finish_seed;
vector[finish_count] log_seconds;
real<lower=0> noise_floor;
