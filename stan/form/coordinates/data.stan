// A normal approximation of the posterior, from models/form/coordinates/. docs/reference/coordinates.md derives its use.
// A block's `information` is the precision that the data give it, and its `pull` is that times the value they point to.

// skills.stan
int<lower=1> shift_count;
vector[shift_count + 2] along_learning, along_cohort;
matrix[shift_count + 2, shift_count] along_shift;
vector[step_count + 2 * racer_count + offset_count] effect_pull;
matrix[rows(effect_pull), shift_count + 2] effect_response;
vector[shift_count] shift_centre;
matrix[shift_count, shift_count + 2] shift_by_shared;
matrix[shift_count, step_count] shift_by_step;
matrix[shift_count, racer_count] shift_by_learning, shift_by_talent;
matrix[shift_count, offset_count] shift_by_offset;
vector[racer_count] drift_pull, drift_information, drift_bend;
vector[step_count] step_information, learning_by_step, talent_by_step;
vector[racer_count] learning_information, learning_within, talent_information, talent_by_learning;
array[racer_count + 1] int racer_steps;
array[step_count] int steps;
array[step_count + 1] int rotation_start;
array[rotation_start[step_count + 1] - 1] int rotation_column;
vector[size(rotation_column)] rotation_value;
vector[offset_count] offset_information, learning_by_offset, talent_by_offset;
array[racer_count + 1] int racer_offsets;
array[offset_count] int offsets;
array[offset_count + 1] int offset_rotation_start;
array[offset_rotation_start[offset_count + 1] - 1] int offset_rotation_column;
vector[size(offset_rotation_column)] offset_rotation_value;
array[offset_count + 1] int offset_by_step_start;
array[offset_by_step_start[offset_count + 1] - 1] int offset_by_step_column;
vector[size(offset_by_step_column)] offset_by_step_value;

// habits.stan
real<lower=0> reference_sigma;
vector[racer_count] finish_share, noise_guess, noise_information;
vector[racer_count] forfeit_pull, concede_pull, forfeit_information, concede_information, forfeit_by_concede;
// Each racer's mean of what a coefficient multiplies.
vector[racer_count] racer_edge, weakness_means, hardness_means, duel_means;
matrix[racer_count, covariate_count] covariate_means;

// seeds.stan
array[seed_count + 1] int finishers_start;
array[finishers_start[seed_count + 1] - 1] int finishers_column;
vector[size(finishers_column)] finishers_value;
int baseline_count; // The baselines are the eras, and then the settings.
vector[baseline_count + mode_count] baseline_pull;
array[rows(baseline_pull) + 1] int by_baseline_start;
array[by_baseline_start[rows(baseline_pull) + 1] - 1] int by_baseline_column;
vector[size(by_baseline_column)] by_baseline_value;
matrix[baseline_count, rows(baseline_pull)] baseline_by_pull;
matrix[baseline_count, baseline_count] baseline_root;
matrix[mode_count, baseline_count] mode_by_baseline;
vector[mode_count] mode_information;
matrix[mode_count, mode_count] mode_noise_root, mode_forfeit_root;
matrix[mode_count, any_inform] mode_forfeit_response;
vector[era_count + mode_count] spread_guess;
matrix[era_count + mode_count, era_count + mode_count] spread_root;
vector[seed_count] luck_pull, luck_information, luck_weight;
