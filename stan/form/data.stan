// A period is a run of one racer's entries, over which skill is held fixed.
int<lower=1> racer_count, period_count;
array[period_count] int<lower=1, upper=racer_count> period_racer;
vector[period_count] experience, seasoning, novelty, cohort;
vector[period_count] entry_share, period_finishes, period_forfeits;

// Periods x steps, sparse: the root of the clock's advance in each step that the period comes after.
int<lower=1> step_count;
array[step_count] int<lower=1, upper=racer_count> step_racer;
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

// First the forfeits that may be quits or concessions, then the other entries that had a chance to concede.
int<lower=1> entry_count;
array[entry_count] int<lower=1, upper=period_count> entry_period;
array[entry_count] int<lower=1, upper=seed_count> entry_seed;

// Runs are entries with a time: finishes whose times count, then forfeits of known time, then at the winner's time
// those that may be quits or concessions.
int<lower=1> finish_count;
int<lower=0> known_count, unknown_count;
array[finish_count + known_count + unknown_count] int<lower=1> run_period, run_seed;
vector[size(run_period)] log_seconds;
real<lower=0> noise_floor;

// A chance to concede is an entry that was still out when the winner finished. Its kind is its racer, in a duel or not.
int<lower=0> chance_count, kind_count;
array[chance_count] int<lower=1, upper=kind_count> chance_kind;
array[kind_count] int<lower=1, upper=racer_count> kind_racer;
vector[kind_count] kind_duel, concessions;
real<lower=0, upper=1> beaten_share;

// All empty in a league without modes. An offset is a racer's in one mode, and `mode_share` is of finishes.
int<lower=0> mode_count, offset_count;
array[mode_count ? seed_count : 0] int<lower=1, upper=mode_count> seed_mode;
array[mode_count ? size(run_period) : 0] int<lower=1> run_offset, run_mode;
vector[mode_count] mode_seeds, mode_share, mode_entry_share;
// This is 1 for a mode whose races only inform, and 0 for one of the league's own.
vector[mode_count] mode_informs;
