// A normal approximation of the posterior, from models/form/coordinates.py. A block's `information` is the precision
// that the data give it, and its `pull` is that times the value which they point to.

// skills.stan
int<lower=1> shift_count;
vector[shift_count + 2] along_learning, along_cohort;
matrix[shift_count + 2, shift_count] along_shift;
vector[step_count + 2 * racer_count] effect_pull;
matrix[step_count + 2 * racer_count, shift_count + 2] effect_response;
vector[shift_count] shift_centre;
matrix[shift_count, shift_count + 2] shift_by_shared;
matrix[shift_count, step_count] shift_by_step;
matrix[shift_count, racer_count] shift_by_learning, shift_by_talent;
vector[step_count] step_information, learning_by_step, talent_by_step;
vector[racer_count] learning_information, talent_information, talent_by_learning;
array[racer_count + 1] int racer_steps;
array[step_count] int steps;
array[step_count + 1] int rotation_start;
array[rotation_start[step_count + 1] - 1] int rotation_column;
vector[size(rotation_column)] rotation_value;

// habits.stan
real<lower=0> reference_sigma;
vector[racer_count] finish_share, edge_guess;
vector[racer_count] noise_guess, noise_information, forfeit_guess, forfeit_information;
vector[racer_count] racer_seasoning, racer_novelty, racer_cohort;

// seeds.stan
array[seed_count + 1] int finishers_start;
array[finishers_start[seed_count + 1] - 1] int finishers_column;
vector[size(finishers_column)] finishers_value;
array[baseline_count + 1] int by_baseline_start;
array[by_baseline_start[baseline_count + 1] - 1] int by_baseline_column;
vector[size(by_baseline_column)] by_baseline_value;
vector[baseline_count] baseline_pull;
matrix[baseline_count, baseline_count] baseline_root, baseline_root_transposed;
vector[era_count] spread_guess;
matrix[era_count, era_count] spread_root;
vector[seed_count] luck_pull, luck_information, luck_weight;
